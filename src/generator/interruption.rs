//! What cuts a run off through no fault of its spec.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::{Pid, getppid};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::coverage::MeterError;
use crate::klee::MachineFault;
use crate::program::bitcode::BitcodeError;
use crate::replay::ReplayError;
use crate::sandbox::SandboxError;

/// Why a run has no result and must be repeated.
#[derive(Debug, thiserror::Error)]
pub enum Interruption {
    #[error("the trial was told to stop")]
    Signalled,
    #[error("the process that started the trial is gone")]
    Orphaned,
    #[error(
        "the trial was frozen for {} s, as in a suspended job, and KLEE's own timers ran on",
        .0.as_secs()
    )]
    Frozen(Duration),
    #[error("the disk is full; make room where the trials' folders are")]
    DiskFull,
    #[error("KLEE did not start: {last_words}")]
    NotStarted { last_words: String },
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot read the trial's spec: {0}")]
    Spec(io::Error),
    #[error(transparent)]
    Meter(#[from] MeterError),
    #[error(transparent)]
    Bitcode(#[from] BitcodeError),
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

impl From<MachineFault> for Interruption {
    fn from(fault: MachineFault) -> Self {
        match fault {
            MachineFault::DiskFull => Self::DiskFull,
            MachineFault::NotStarted { last_words } => Self::NotStarted { last_words },
        }
    }
}

/// Notices SIGTERM, SIGINT and the death of this process's parent.
pub struct StopRequests {
    signalled: Arc<AtomicBool>,
    /// Polled, since `PR_SET_PDEATHSIG` also fires when only the spawning thread ends.
    parent: Option<Pid>,
}

impl StopRequests {
    /// How long to wait at most between two checks.
    pub const CHECK_INTERVAL: Duration = Duration::from_millis(50);

    pub fn listen() -> io::Result<Self> {
        let signalled = Arc::default();
        for signal in [SIGTERM, SIGINT] {
            signal_hook::flag::register(signal, Arc::clone(&signalled))?;
        }
        let parent = getppid();
        Ok(Self { signalled, parent })
    }

    pub fn check(&self) -> Result<(), Interruption> {
        if self.signalled.load(Ordering::Relaxed) {
            Err(Interruption::Signalled)
        } else if getppid() != self.parent {
            Err(Interruption::Orphaned)
        } else {
            Ok(())
        }
    }
}
