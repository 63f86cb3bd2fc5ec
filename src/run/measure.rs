//! What the tests of one KLEE output folder reach, and which of them are worth keeping.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::coverage::{BranchSet, greedy_cover};
use crate::model::{BugReport, KeptTest, Measurement, ReplayCounts, ReplaySample};
use crate::replay::{
    CrashLocator, Replay, ReplayCounters, ReplayEnding, ReplayError, ReplayPurpose, ReplaySession,
    ReplaySpec, read_ktest, tests_in,
};
use crate::sandbox::SandboxSpec;

/// The function in which an SV-COMP task calls `abort` to rule an input out.
pub const ASSUMPTION: &str = "assume_abort_if_not";

/// Past this many tests, those that add nothing to the others are let go, so memory is bounded.
const BATCH: usize = 2048;

/// Replays every test in `klee_output`, in one sandbox. `scratch` is a folder to work under, and
/// `klee_reports` are KLEE's own findings by the test's file name. The tests named in `wanted` are
/// kept whatever they cover.
///
/// An error means that the machine failed. Whatever a test does is counted in the result.
pub fn measure(
    spec: &ReplaySpec,
    sandbox: &SandboxSpec,
    klee_output: &Path,
    scratch: &Path,
    klee_reports: BTreeMap<String, BugReport>,
    wanted: &[String],
) -> Result<Measurement, ReplayError> {
    let tests = tests_in(klee_output).map_err(ReplayError::at(klee_output))?;
    measure_tests(spec, sandbox, &tests, scratch, klee_reports, |test, _| {
        wanted.contains(&name_of(test))
    })
}

/// [`measure`] for a list of tests, showing each replay to `is_wanted` as it ends.
pub fn measure_tests(
    spec: &ReplaySpec,
    sandbox: &SandboxSpec,
    tests: &[PathBuf],
    scratch: &Path,
    mut klee_reports: BTreeMap<String, BugReport>,
    mut is_wanted: impl FnMut(&Path, &Replay) -> bool,
) -> Result<Measurement, ReplayError> {
    let mut session = ReplaySession::new(spec, sandbox, ReplayPurpose::Measure, scratch)?;
    let mut crashes = CrashLocator::new(&spec.binary, session.meter().sources());
    let mut replays = ReplayCounts::default();
    let mut selection = TestSelection::default();
    let mut first_replay = None;

    for (test, replay) in tests.iter().zip(session.replay_all(tests)) {
        let replay = replay?;
        let is_wanted = is_wanted(test, &replay);
        replays.count(&replay);
        first_replay.get_or_insert_with(|| ReplaySample {
            ending: replay.ending.to_string(),
            last_line: replay.last_line.clone(),
        });
        let bug = match klee_reports.remove(&name_of(test)) {
            Some(report) => Some(BugReport {
                reproduces: matches!(replay.ending, ReplayEnding::Crashed(_)),
                ..report
            }),
            None => crashes.report_if_new(&replay),
        };
        let bug = bug.filter(|bug| bug.function != ASSUMPTION);
        let branches = replay.counters.into_branches();
        // A test that cannot be run shows nothing, and must not become a seed.
        if !matches!(replay.ending, ReplayEnding::NotRun(_)) {
            selection.offer(CandidateTest {
                test,
                branches,
                bug,
                is_wanted,
            });
        }
    }

    let kept = selection
        .finish()
        .into_iter()
        .map(CandidateTest::into_kept)
        .collect::<Result<Vec<_>, _>>()?;
    Ok(Measurement {
        coverage: BranchSet::union_of(kept.iter().map(|test| &test.branches)),
        replays,
        kept,
        first_replay,
    })
}

pub(super) fn name_of(test: &Path) -> String {
    test.file_name().unwrap_or_default().display().to_string()
}

impl ReplayCounts {
    /// Counts one more test, under at most one kind of trouble.
    pub fn count(&mut self, replay: &Replay) {
        self.tests += 1;
        match (&replay.ending, &replay.counters) {
            (ReplayEnding::Crashed(_) | ReplayEnding::Signalled(_), _) => self.crashed += 1,
            (ReplayEnding::Stopped(_), _) => self.timed_out += 1,
            (ReplayEnding::NotRun(_), _) | (_, ReplayCounters::Corrupt(_)) => self.unreadable += 1,
            (_, ReplayCounters::Missing) => self.no_counters += 1,
            (_, ReplayCounters::Read(_)) => {}
        }
    }
}

struct CandidateTest<'a> {
    test: &'a Path,
    branches: BranchSet,
    bug: Option<BugReport>,
    is_wanted: bool,
}

impl CandidateTest<'_> {
    fn into_kept(self) -> Result<KeptTest, ReplayError> {
        let bytes = read_ktest(self.test).map_err(io::Error::other);
        Ok(KeptTest {
            name: name_of(self.test),
            ktest: bytes.map_err(ReplayError::at(self.test))?,
            branches: self.branches,
            bug: self.bug,
        })
    }
}

/// The tests that may yet be kept.
#[derive(Default)]
struct TestSelection<'a> {
    candidates: Vec<CandidateTest<'a>>,
    offered: usize,
}

impl<'a> TestSelection<'a> {
    fn offer(&mut self, candidate: CandidateTest<'a>) {
        self.candidates.push(candidate);
        self.offered += 1;
        if self.offered.is_multiple_of(BATCH) {
            self.candidates = cover_then_bugs(std::mem::take(&mut self.candidates));
        }
    }

    fn finish(self) -> Vec<CandidateTest<'a>> {
        cover_then_bugs(self.candidates)
    }
}

fn cover_then_bugs(candidates: Vec<CandidateTest>) -> Vec<CandidateTest> {
    let picks = greedy_cover(candidates.iter().map(|candidate| &candidate.branches));
    let mut rest: Vec<_> = candidates.into_iter().map(Some).collect();
    let mut kept: Vec<_> = picks
        .iter()
        .filter_map(|pick| rest[pick.index].take())
        .collect();
    kept.extend(
        rest.into_iter()
            .flatten()
            .filter(|it| it.bug.is_some() || it.is_wanted),
    );
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::BranchId;

    #[test]
    fn a_long_run_holds_few_tests_and_loses_no_branch_and_no_bug() {
        let bug = BugReport {
            kind: "ptr".into(),
            file: String::new(),
            line: 0,
            function: String::new(),
            message: String::new(),
            reproduces: false,
        };
        let mut selection = TestSelection::default();
        for number in 0..3 * BATCH as u32 {
            selection.offer(CandidateTest {
                test: Path::new(""),
                branches: BranchSet::from_iter([BranchId(number / 1024)]),
                bug: (number == 7).then(|| bug.clone()),
                is_wanted: false,
            });
            assert!(selection.candidates.len() < BATCH + 7);
        }

        let kept = selection.finish();

        let bugs: Vec<bool> = kept.iter().map(|it| it.bug.is_some()).collect();
        assert_eq!(bugs, [false, false, false, false, false, false, true]);
        assert_eq!(
            BranchSet::union_of(kept.iter().map(|it| &it.branches)).len(),
            6
        );
    }
}
