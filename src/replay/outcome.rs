//! What became of a test: how its run ended, and what it covered.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

use crate::coverage::BranchSet;

/// What became of one test.
#[derive(Debug, Serialize, Deserialize)]
pub struct Replay {
    pub ending: ReplayEnding,
    pub counters: ReplayCounters,
    /// The end of the target's standard output and error. Only `replay_one` asks for it.
    pub output: Vec<u8>,
    /// The last line of that, shortened and safe to print. Every replay has it.
    pub last_line: String,
    /// How many lines of each route it passed. Only a session that follows routes has any.
    pub steps: Vec<usize>,
    /// For a crash, the frames within the binary, innermost first, as offsets into it.
    pub(super) stack: Vec<u64>,
    /// The same counters as gcov reads them. Only `cross_check` asks for it.
    pub(super) by_gcov: Option<BranchSet>,
}

impl Replay {
    pub(super) fn ended(ending: ReplayEnding) -> Self {
        Self {
            ending,
            counters: ReplayCounters::Missing,
            output: Vec::new(),
            last_line: String::new(),
            steps: Vec::new(),
            stack: Vec::new(),
            by_gcov: None,
        }
    }
}

/// How the target's run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReplayEnding {
    Exited(i32),
    /// It died by a signal that means a fault in it.
    Crashed(i32),
    /// It died by another signal, as a program that sends signals or sets alarms may.
    Signalled(i32),
    Stopped(ReplayCap),
    /// It killed or froze the process that ran it, twice in a row.
    KilledItsParent,
    /// The test file is unusable, for this reason.
    NotRun(String),
}

/// A limit on one replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReplayCap {
    Time,
    Memory,
    Output,
    Files,
    Processes,
}

/// What the target's counters say.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ReplayCounters {
    Read(BranchSet),
    Missing,
    Corrupt(String),
}

impl ReplayCounters {
    /// A test whose counters could not be read has covered nothing.
    pub fn into_branches(self) -> BranchSet {
        match self {
            Self::Read(branches) => branches,
            Self::Missing | Self::Corrupt(_) => BranchSet::new(),
        }
    }
}

impl ReplayEnding {
    pub(super) fn by_status(status: ExitStatus) -> Self {
        match status.signal() {
            Some(signal) => Self::by_signal(signal),
            None => Self::Exited(status.code().unwrap_or_default()),
        }
    }

    pub(super) fn by_signal(number: i32) -> Self {
        use Signal::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXFSZ};
        match Signal::try_from(number) {
            Ok(SIGABRT | SIGBUS | SIGFPE | SIGILL | SIGSEGV | SIGTRAP) => Self::Crashed(number),
            Ok(SIGXFSZ) => Self::Stopped(ReplayCap::Files),
            _ => Self::Signalled(number),
        }
    }
}

pub(super) fn signal_name(number: i32) -> String {
    Signal::try_from(number).map_or_else(|_| format!("signal {number}"), |name| name.to_string())
}

impl fmt::Display for ReplayEnding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Crashed(signal) => write!(f, "crashed with {}", signal_name(*signal)),
            Self::Signalled(signal) => write!(f, "ended by {}", signal_name(*signal)),
            Self::Stopped(ReplayCap::Time) => f.write_str("stopped at the cap on time"),
            Self::Stopped(ReplayCap::Memory) => f.write_str("stopped at the cap on memory"),
            Self::Stopped(ReplayCap::Output) => f.write_str("stopped at the cap on output"),
            Self::Stopped(ReplayCap::Files) => f.write_str("stopped at the cap on files"),
            Self::Stopped(ReplayCap::Processes) => f.write_str("stopped at the cap on processes"),
            Self::KilledItsParent => f.write_str("killed its parent"),
            Self::NotRun(reason) => write!(f, "not run: {reason}"),
        }
    }
}
