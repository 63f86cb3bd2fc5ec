//! What cuts a trial off through no fault of its configuration.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::unistd::Pid;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::coverage::MeterError;
use crate::replay::ReplayError;
use crate::sandbox::SandboxError;

/// Why a trial has no result and must run again.
#[derive(Debug, thiserror::Error)]
pub enum Interruption {
    #[error("the trial was told to stop")]
    Signalled,
    #[error("the process that started the trial is gone")]
    Orphaned,
    #[error("the disk is full; make room where the trials' folders are")]
    DiskFull,
    #[error("KLEE did not start: {0}")]
    NotStarted(String),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot read the trial's spec: {0}")]
    Spec(io::Error),
    #[error(transparent)]
    Meter(#[from] MeterError),
    #[error(transparent)]
    Replay(#[from] ReplayError),
    #[error("measuring the tests panicked; please report this as a bug in kleetune")]
    Panicked,
    #[error("cannot use the trial's folder: {0}")]
    Io(io::Error),
}

impl From<io::Error> for Interruption {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Io(error),
        }
    }
}

/// Notices SIGTERM, SIGINT and the death of this process's parent.
pub struct StopRequests {
    signalled: Arc<AtomicBool>,
    /// Polled, since `PR_SET_PDEATHSIG` also fires when only the spawning thread ends.
    parent: Pid,
}

impl StopRequests {
    pub fn listen() -> io::Result<Self> {
        let signalled = Arc::default();
        for signal in [SIGTERM, SIGINT] {
            signal_hook::flag::register(signal, Arc::clone(&signalled))?;
        }
        let parent = Pid::parent();
        Ok(Self { signalled, parent })
    }

    pub fn check(&self) -> Result<(), Interruption> {
        if self.signalled.load(Ordering::Relaxed) {
            Err(Interruption::Signalled)
        } else if Pid::parent() != self.parent {
            Err(Interruption::Orphaned)
        } else {
            Ok(())
        }
    }
}
