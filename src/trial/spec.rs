//! What a trial process is told to do.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Protection;
use crate::settings::ReplayMode;

/// Everything one trial needs. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialSpec {
    pub klee: KleeSpec,
    pub replay: ReplaySpec,
    pub sandbox: SandboxSpec,
}

/// One run of KLEE.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KleeSpec {
    /// KLEE itself, or a wrapper with its arguments.
    pub command: Vec<String>,
    pub bitcode: PathBuf,
    pub arguments: KleeArguments,
    /// A `.ktest` file to start from.
    pub seed: Option<PathBuf>,
    /// KLEE's `--max-time`.
    pub time: Duration,
    /// Halts KLEE this long after its first fork, or sooner once it has stopped finding anything.
    pub exploring: Option<Duration>,
    /// How long KLEE may take to link and optimise before `time` starts to count.
    pub startup_limit: Duration,
    /// How long KLEE may take to halt and write its tests before it is killed.
    pub grace: Duration,
    /// The cap on the resident memory of KLEE and its children.
    pub memory_bytes: u64,
}

/// A configuration as KLEE reads it, less the options that the trial process sets itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KleeArguments {
    /// The words before the bitcode, each `--name=value`.
    pub options: Vec<String>,
    /// The words after it: the target's concrete arguments and `--sym-*` inputs.
    pub program: Vec<String>,
}

/// How tests are replayed and measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplaySpec {
    /// The target, built with `--coverage`.
    pub binary: PathBuf,
    /// The build's notes, parsed once for the campaign and saved.
    pub meter: PathBuf,
    pub mode: ReplayMode,
    /// klee-replay or a wrapper with its arguments, where it is installed.
    pub klee_replay: Option<Vec<String>>,
    /// The cap on one replay.
    pub timeout: Duration,
    /// Whether to give up on slow tests once they have cost a moment. They count as timed out.
    pub hurried: bool,
    /// Files copied into the working folder of KLEE and of every replay.
    pub files: Vec<PathBuf>,
    /// Variables added to the target's fixed environment, under KLEE and in every replay.
    pub environment: BTreeMap<String, String>,
}

/// The protection around KLEE and the replays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SandboxSpec {
    pub protection: Protection,
    /// Files and folders that the target must not read. The trial's own folder may lie in one.
    pub hidden: Vec<PathBuf>,
}
