//! A tool that kleetune does not steer, such as another tuner or a fuzzer, as a generator.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::watching::{CoreCap, MemoryCap, read_some};
use super::{Generated, Generator, Interruption, StopRequests, Surroundings};
use crate::klee::{KleeLog, reports};
use crate::model::ktest::KTest;
use crate::model::{BugReport, InputFile, Outcome, Protection, TestInput, TimeSplit};
use crate::replay::read_ktest;
use crate::sandbox::{self, Launch, SandboxSpec, Stopwatch};
use crate::settings::OutsideCommand;

/// In the arguments for a raw input, the file that holds it.
const INPUT_FILE: &str = "@@";
const INPUT_NAME: &str = "A";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutsideSpec {
    pub tool: OutsideCommand,
    pub bitcode: PathBuf,
    /// The target's own, which come before the tool's.
    pub args: Vec<String>,
    pub time: Duration,
    /// For each of `before` and `after`.
    pub preparation_limit: Duration,
    pub grace: Duration,
    pub memory_bytes: u64,
    pub seed: u64,
}

impl Generator for OutsideSpec {
    fn generate(&self, surroundings: &Surroundings) -> Result<Generated, Interruption> {
        let folders = &surroundings.folders;
        fs::create_dir_all(&folders.working)?;
        let mut log = KleeLog::default();
        let mut times = TimeSplit::default();
        let mut outcome = self.prepare(self.tool.before.as_deref(), surroundings, &mut log)?;
        folders.mark_start()?;
        if outcome == Outcome::Finished {
            let clock = Stopwatch::start();
            outcome = match self.run(&self.tool.command, self.time, surroundings, &mut log)? {
                Outcome::KilledAtDeadline => Outcome::Finished,
                outcome => outcome,
            };
            times.exploring = clock.elapsed().min(self.time).as_secs_f64();
            let after = self.prepare(self.tool.after.as_deref(), surroundings, &mut log)?;
            if outcome == Outcome::Finished {
                outcome = after;
            }
        }
        fs::write(&folders.log, log.kept())?;
        let reports = self.collect_tests(surroundings)?;
        if outcome == Outcome::Finished && folders.tests.read_dir()?.next().is_none() {
            outcome = Outcome::NoTests;
        }
        Ok(Generated {
            command: self.filled_in(&self.tool.command, surroundings),
            log_tail: log.last_lines(),
            reports,
            ..Generated::plain(outcome, times)
        })
    }

    fn salvage(
        &self,
        surroundings: &Surroundings,
        after: Duration,
    ) -> Result<Generated, Interruption> {
        let times = TimeSplit {
            exploring: after.min(self.time).as_secs_f64(),
            ..TimeSplit::default()
        };
        Ok(Generated {
            reports: self.collect_tests(surroundings)?,
            ..Generated::plain(Outcome::OutOfMemory, times)
        })
    }

    fn time_limit(&self) -> Duration {
        self.time + 2 * self.preparation_limit + 3 * self.grace
    }

    fn memory_limit(&self) -> u64 {
        self.memory_bytes
    }
}

impl OutsideSpec {
    fn prepare(
        &self,
        command: Option<&[String]>,
        surroundings: &Surroundings,
        log: &mut KleeLog,
    ) -> Result<Outcome, Interruption> {
        command.map_or(Ok(Outcome::Finished), |command| {
            self.run(command, self.preparation_limit, surroundings, log)
        })
    }

    /// A command that is still running after `limit` gets SIGINT, and is killed after the grace time.
    fn run(
        &self,
        command: &[String],
        limit: Duration,
        surroundings: &Surroundings,
        log: &mut KleeLog,
    ) -> Result<Outcome, Interruption> {
        let Surroundings {
            folders, target, ..
        } = surroundings;
        let (mut printed, output) = io::pipe()?;
        let launch = Launch {
            command: self
                .filled_in(command, surroundings)
                .into_iter()
                .map_into()
                .collect(),
            environment: sandbox::target_environment(&target.world),
            preload: None,
            directory: folders.working.clone(),
            writable: folders.working.clone(),
            readable: vec![
                self.tool.folder.clone(),
                self.bitcode.clone(),
                target.binary.clone(),
            ],
            output: output.into(),
        };
        let mut confinement = SandboxSpec::clone(surroundings.sandbox);
        if !self.tool.is_sandboxed {
            confinement.protection = Protection::None;
        }
        let mut tool = sandbox::spawn(&confinement, launch)?;
        let (clock, mut memory) = (Stopwatch::start(), MemoryCap::new(self.memory_bytes));
        let (mut cores, mut is_overdue) = (CoreCap::new(), false);
        let outcome = loop {
            read_some(&mut printed, StopRequests::CHECK_INTERVAL, log)?;
            surroundings.stop.check()?;
            // Its tests' times would count the freeze.
            if clock.frozen() > limit / 100 {
                return Err(Interruption::Frozen(clock.frozen()));
            }
            cores.enforce(clock.elapsed());
            match tool.wait_timeout(Duration::ZERO)? {
                Some(_) if is_overdue => break Outcome::KilledAtDeadline,
                Some(status) if status.success() => break Outcome::Finished,
                Some(status) => {
                    let message = format!("{} ended with {status}", command[0]);
                    break Outcome::Error { message };
                }
                None if memory.is_exceeded() => break Outcome::OutOfMemory,
                None if clock.elapsed() > limit + self.grace => break Outcome::KilledAtDeadline,
                None if clock.elapsed() > limit && !is_overdue => {
                    tool.send(Signal::INT);
                    is_overdue = true;
                }
                None => {}
            }
        };
        drop(tool);
        while read_some(&mut printed, Duration::ZERO, log)? > 0 {}
        Ok(outcome)
    }

    fn filled_in(&self, command: &[String], surroundings: &Surroundings) -> Vec<String> {
        let path = |path: &Path| path.display().to_string();
        let values = [
            ("bitcode}", path(&self.bitcode)),
            ("binary}", path(&surroundings.target.binary)),
            ("out}", path(&surroundings.folders.working)),
            ("folder}", path(&self.tool.folder)),
            ("seconds}", self.time.as_secs_f64().ceil().to_string()),
            ("seed}", self.seed.to_string()),
        ];
        let after_brace = |part: &str| {
            let mut filled = values
                .iter()
                .filter_map(|(name, value)| Some(value.clone() + part.strip_prefix(name)?));
            filled.next().unwrap_or_else(|| format!("{{{part}"))
        };
        let fill = |word: &String| {
            let mut parts = word.split('{');
            let first = parts.next().unwrap_or_default().to_owned();
            first + &parts.map(after_brace).join("")
        };
        command.iter().map(fill).collect()
    }

    /// Copies the tests that it wrote in time into the folder for them, each with its time.
    fn collect_tests(
        &self,
        surroundings: &Surroundings,
    ) -> Result<BTreeMap<String, BugReport>, Interruption> {
        let folders = &surroundings.folders;
        fs::create_dir_all(&folders.tests)?;
        let deadline = folders.start()? + self.time;
        let pattern = glob::Pattern::new(&self.tool.tests).map_err(io::Error::other)?;
        let options = glob::MatchOptions {
            require_literal_separator: true,
            require_literal_leading_dot: true,
            ..glob::MatchOptions::new()
        };
        let is_test = |path: &Path| {
            let below = path.strip_prefix(&folders.working);
            below.is_ok_and(|it| pattern.matches_path_with(it, options))
        };
        let (mut klee_reports, mut bugs) = (HashMap::new(), BTreeMap::new());
        // Links are not followed, since the target may have made them.
        let entries = WalkDir::new(&folders.working)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let tests = entries.filter(|it| it.file_type().is_file() && is_test(it.path()));
        for (number, test) in tests.enumerate() {
            let written = test.metadata().map_err(io::Error::from)?.modified()?;
            let Some(ktest) = self.as_ktest(test.path()).filter(|_| written <= deadline) else {
                continue;
            };
            let name = format!("test{:06}.ktest", number + 1);
            let copy = folders.tests.join(&name);
            fs::write(&copy, ktest)?;
            File::open(&copy)?.set_modified(written)?;
            let beside = klee_reports
                .entry(test.path().with_file_name(""))
                .or_insert_with_key(|folder| reports::error_reports(folder, surroundings.sources));
            let report = beside.remove(test.file_name().to_string_lossy().as_ref());
            bugs.extend(report.map(|report| (name, report)));
        }
        Ok(bugs)
    }

    /// None for a file that is too large to be a test.
    fn as_ktest(&self, path: &Path) -> Option<Vec<u8>> {
        let bytes = read_ktest(path).ok()?;
        if path.extension().is_some_and(|it| it == "ktest") {
            return Some(bytes);
        }
        let words = self
            .tool
            .args
            .iter()
            .map(|it| it.replace(INPUT_FILE, INPUT_NAME));
        let mut input = TestInput {
            arguments: self.args.iter().cloned().chain(words).map_into().collect(),
            ..TestInput::default()
        };
        if self.tool.args.iter().any(|it| it.contains(INPUT_FILE)) {
            input
                .files
                .insert(INPUT_NAME.into(), InputFile::regular(bytes));
        } else {
            input.stdin = Some(InputFile::regular(bytes));
        }
        Some(KTest::encode(&input).ok()?.to_bytes())
    }
}
