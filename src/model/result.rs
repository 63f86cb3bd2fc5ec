//! What a trial process reports.

use std::collections::BTreeMap;

use super::RunMachine;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::reach::ReachFinding;
use super::{CostProfile, DeadEnd, Outcome};
use crate::coverage::BranchSet;

/// The content of a trial's result file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEnd {
    Finished(Box<RunResult>),
    /// Something other than its configuration cut the trial off, so it runs again.
    Interrupted {
        reason: String,
    },
}

/// A trial that ran to its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub outcome: Outcome,
    /// KLEE's command line, as it is for the plain bitcode.
    pub command: Vec<String>,
    pub times: TimeSplit,
    /// The end of what KLEE printed.
    pub log_tail: String,
    pub stats: Option<EngineStats>,
    #[serde(default)]
    pub mutation: Option<MutationStats>,
    #[serde(default)]
    pub reach: Option<ReachFinding>,
    pub measurement: Measurement,
    /// Absent if KLEE ended before it could be looked at.
    #[serde(default)]
    pub klee: Option<RunningExecutable>,
    #[serde(default)]
    pub machine: Option<RunMachine>,
    /// For a single run, the seconds after its start at which each kept test was written, by its name.
    #[serde(default)]
    pub written_after: BTreeMap<String, f64>,
}

/// A mutation run's own account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MutationStats {
    /// How often it ran the target.
    pub executions: u64,
    /// Why it had no fork server.
    pub slowness: Option<String>,
    /// Covered branches whose tests stop at the largest gaps that it left.
    #[serde(default)]
    pub at_gaps: BranchSet,
}

/// The file that a process was running.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[display("{path} (CRC {checksum:08x})")]
pub struct RunningExecutable {
    pub path: String,
    /// A CRC-32, which is quick enough to take for every trial.
    pub checksum: u32,
}

/// What the tests of one KLEE output folder reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub coverage: BranchSet,
    pub replays: ReplayCounts,
    /// A greedy cover of the tests, then those with a KLEE report and the first of each crash.
    pub kept: Vec<KeptTest>,
    #[serde(default)]
    pub first_replay: Option<ReplaySample>,
}

/// How one replay ended. Where all end alike, it tells why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReplaySample {
    /// As in `exited with status 127`.
    pub ending: String,
    /// The last line that the target printed. It may be empty.
    pub last_line: String,
}

/// What the target did, as the rest of a sentence.
impl fmt::Display for ReplaySample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last_line.as_str() {
            "" => f.write_str(&self.ending),
            line => write!(f, "printed `{line}` and {}", self.ending),
        }
    }
}

/// A test worth storing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptTest {
    /// Its file name in KLEE's output folder.
    pub name: String,
    /// The bytes of that file.
    pub ktest: Vec<u8>,
    pub branches: BranchSet,
    pub bug: Option<BugReport>,
}

/// A fault that one test shows. Reports with the same kind, file and line are one bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BugReport {
    /// KLEE's kind of error (`ptr`, `div`, `assert`), or the signal of a crashing replay.
    pub kind: String,
    /// The first frame in the target's own source. With line 0, an offset in the binary, or empty.
    pub file: String,
    pub line: u32,
    pub function: String,
    pub message: String,
    /// Whether the gcov binary crashes on the test too.
    pub reproduces: bool,
}

impl BugReport {
    pub fn place(&self) -> String {
        match self.line {
            0 if self.file.is_empty() => "an unknown place".to_owned(),
            0 => self.file.clone(),
            line => format!("{}:{line} in {}", self.file, self.function),
        }
    }
}

/// Where a trial's wall time went, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TimeSplit {
    /// KLEE linking and optimising.
    pub startup: f64,
    pub exploring: f64,
    /// KLEE solving for its remaining states and writing their tests.
    pub halting: f64,
    /// Replaying and measuring the tests.
    pub measuring: f64,
}

impl TimeSplit {
    pub fn total(&self) -> f64 {
        self.startup + self.exploring + self.halting + self.measuring
    }
}

/// What became of a trial's tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReplayCounts {
    /// Test files found.
    pub tests: u32,
    /// Replays that died by a signal, and so wrote no counters.
    pub crashed: u32,
    /// Replays stopped at a cap: on time, or on memory, output, files or processes.
    pub timed_out: u32,
    /// Replays that exited without writing counters, as by a raw system call.
    pub no_counters: u32,
    /// Tests skipped because the test file or its counters were corrupt.
    pub unreadable: u32,
    /// Tests whose terminal or pipe became a regular file. Only trials of kleetune 0.1.0 have any.
    #[serde(default)]
    pub approximated: u32,
}

impl ReplayCounts {
    /// Whether there were tests, and all had some trouble.
    pub fn left_no_counters(&self) -> bool {
        let troubled = self.crashed + self.timed_out + self.no_counters + self.unreadable;
        self.tests > 0 && troubled == self.tests
    }
}

/// KLEE's own account of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EngineStats {
    /// The part of KLEE's time spent in the solver, from 0 to 1.
    pub solver_share: f64,
    /// The queries that no cache answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub solver_queries: Option<u64>,
    /// The most states alive at once.
    pub states: u64,
    /// The source lines that forked most, in falling order.
    pub forks: Vec<ForkSite>,
    /// The first few places at which it could not go on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dead_ends: Vec<DeadEnd>,
    /// Absent if KLEE was killed before it wrote its figures by instruction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub costs: Option<CostProfile>,
}

impl EngineStats {
    pub fn solver(&self) -> SolverStats {
        SolverStats {
            share: self.solver_share,
            queries: self.solver_queries,
            states: self.states,
        }
    }
}

/// How hard KLEE's solver worked in a trial.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SolverStats {
    /// Its part of the time in which KLEE explored and halted, from 0 to 1.
    pub share: f64,
    /// The queries that no cache answered. Null for a trial of kleetune 0.1.0.
    #[schema(required)]
    pub queries: Option<u64>,
    /// The most states alive at once.
    pub states: u64,
}

/// A source line and how often KLEE forked there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ForkSite {
    pub file: String,
    pub line: u32,
    pub forks: u64,
}
