//! What `kleetune measure` prints, gathered test by test.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use crate::coverage::{Branch, BranchId, BranchSet, BranchTable, ScopeSummary};
use crate::model::{BugReport, Measurement, Protection, ReplayCounts};
use crate::replay::{Replay, ReplayCounters, ReplayEnding};

/// How many troubled tests the text lists, unless every test is asked for.
const MOST_LISTED: usize = 20;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    #[serde(flatten)]
    replays: ReplayCounts,
    covered: u32,
    total_branches: usize,
    pub scope: Option<ScopeSummary>,
    sandbox: Protection,
    bugs: Vec<Bug>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reach: Vec<Reach<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_checked: Option<u32>,
    /// The tests that did not exit and leave counters or, with `--each`, all of them.
    listed: Vec<Listed>,
    /// With `--each`, what the numbers of the branches stand for.
    #[serde(skip_serializing_if = "Option::is_none")]
    branches: Option<&'a BranchTable>,
    #[serde(skip)]
    coverage: BranchSet,
}

#[derive(Serialize)]
struct Bug {
    #[serde(flatten)]
    report: BugReport,
    test: String,
}

#[derive(Serialize)]
struct Reach<'a> {
    #[serde(skip)]
    id: BranchId,
    #[serde(flatten)]
    branch: &'a Branch,
    /// The first that takes the branch.
    test: Option<String>,
}

#[derive(Serialize)]
struct Listed {
    test: String,
    ending: String,
    branches: BranchSet,
}

impl<'a> Report<'a> {
    pub fn new(
        table: &'a BranchTable,
        sandbox: Protection,
        reach: &[BranchId],
        each: bool,
    ) -> Self {
        let unreached = |&id| {
            Some(Reach {
                id,
                branch: table.get(id)?,
                test: None,
            })
        };
        Self {
            replays: ReplayCounts::default(),
            covered: 0,
            total_branches: table.len(),
            scope: None,
            sandbox,
            bugs: Vec::new(),
            reach: reach.iter().filter_map(unreached).collect(),
            cross_checked: None,
            listed: Vec::new(),
            branches: each.then_some(table),
            coverage: BranchSet::new(),
        }
    }

    pub fn add_replay(&mut self, test: &Path, replay: &Replay) {
        self.replays.count(replay);
        let test = test.display();
        let none = BranchSet::new();
        let (branches, trouble) = match (&replay.counters, &replay.ending) {
            (ReplayCounters::Read(branches), _) => (branches, String::new()),
            (ReplayCounters::Missing, ReplayEnding::Exited(_)) => {
                (&none, ", but wrote no counters".to_owned())
            }
            (ReplayCounters::Missing, _) => (&none, String::new()),
            (ReplayCounters::Corrupt(reason), _) => (&none, format!("; {reason}")),
        };
        for reach in &mut self.reach {
            if reach.test.is_none() && branches.contains(reach.id) {
                reach.test = Some(test.to_string());
            }
        }
        let is_plain = matches!(replay.ending, ReplayEnding::Exited(_)) && trouble.is_empty();
        if self.branches.is_some() || !is_plain {
            self.listed.push(Listed {
                test: test.to_string(),
                ending: format!("{}{trouble}", replay.ending),
                branches: branches.clone(),
            });
        }
    }

    pub fn add_measurement(&mut self, folder: &Path, measurement: Measurement) {
        self.coverage |= &measurement.coverage;
        self.covered = self.coverage.len();
        for test in measurement.kept {
            let Some(report) = test.bug else { continue };
            let is_same = |Bug { report: known, .. }: &Bug| {
                (&known.kind, &known.file, known.line) == (&report.kind, &report.file, report.line)
            };
            if !self.bugs.iter().any(is_same) {
                let test = folder.join(test.name).display().to_string();
                self.bugs.push(Bug { report, test });
            }
        }
    }

    pub fn write(&self, out: &mut impl Write, json: bool) -> io::Result<()> {
        if json {
            serde_json::to_writer(&mut *out, self)?;
            return writeln!(out);
        }
        self.write_totals(out)?;
        self.write_tests(out)?;
        for Bug { report, test } in &self.bugs {
            let place = report.place();
            let native = if report.reproduces {
                ""
            } else {
                " (no native crash)"
            };
            writeln!(out, "bug: {} at {place}{native}: {test}", report.kind)?;
        }
        for Reach { branch, test, .. } in &self.reach {
            let test = test.as_deref().unwrap_or("not covered");
            writeln!(
                out,
                "{}:{} branch {}: {test}",
                branch.file, branch.line, branch.index
            )?;
        }
        Ok(())
    }

    fn write_totals(&self, out: &mut impl Write) -> io::Result<()> {
        let (counts, covered, total) = (&self.replays, self.covered, self.total_branches);
        let percent = 100.0 * f64::from(covered) / total.max(1) as f64;
        writeln!(
            out,
            "covered  {covered} of {total} branches ({percent:.1}%)"
        )?;
        if let Some(scope) = &self.scope {
            writeln!(out, "scope    {scope}")?;
        }
        write!(out, "tests    {}", counts.tests)?;
        for (count, what) in [
            (counts.crashed, "died by a signal"),
            (counts.timed_out, "stopped at a cap"),
            (counts.no_counters, "wrote no counters"),
            (counts.unreadable, "unreadable"),
        ] {
            if count > 0 {
                write!(out, ", {count} {what}")?;
            }
        }
        writeln!(out)?;
        if let Some(compared) = self.cross_checked {
            writeln!(
                out,
                "gcov     agrees on all {compared} tests that left counters"
            )?;
        }
        Ok(())
    }

    fn write_tests(&self, out: &mut impl Write) -> io::Result<()> {
        let most = self.branches.map_or(MOST_LISTED, |_| usize::MAX);
        for Listed {
            test,
            ending,
            branches,
        } in self.listed.iter().take(most)
        {
            match branches.len() {
                0 => writeln!(out, "{test}: {ending}")?,
                count => writeln!(out, "{test}: {ending}, {count} branches")?,
            }
        }
        match self.listed.len().saturating_sub(most) {
            0 => Ok(()),
            more => writeln!(out, "and {more} more, which --each lists"),
        }
    }
}
