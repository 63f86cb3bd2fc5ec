//! What one run of KLEE is told to do.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::KleeArguments;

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
