//! Why tests could not be replayed.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::coverage::MeterError;
use crate::sandbox::SandboxError;

/// A failure of the machine or the set-up, never of a test.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot use {}: {cause}", path.display())]
    Path { path: PathBuf, cause: io::Error },
    #[error("replay = \"klee-replay\" needs klee-replay; install it, or set replay = \"direct\"")]
    NoKleeReplay,
    #[error("cannot replay tests: {0}")]
    Meter(#[from] MeterError),
    /// In the words of the replayer, which is another process.
    #[error("cannot replay tests: {0}")]
    ReplayerComplained(String),
    #[error("cannot replay tests: the replayer was killed")]
    ReplayerKilled,
    #[error("cannot replay tests: the replayer ended with {0}")]
    ReplayerEnded(ExitStatus),
}

impl ReplayError {
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Path {
            path: path.to_owned(),
            cause,
        }
    }
}
