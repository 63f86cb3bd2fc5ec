//! How a campaign's tests are replayed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::ReplayMode;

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
