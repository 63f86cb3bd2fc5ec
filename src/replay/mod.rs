//! Running KLEE's tests on the gcov binary.
//!
//! A [`Session`] starts one sandbox with a *replayer* in it, a kleetune process that takes the
//! tests in turn: it makes a test's files, runs the target under caps, reads the counters and
//! writes one [`Replay`] back. What a test does is part of its `Replay`. An error means that the
//! machine failed.

mod crash;
mod files;
mod hurry;
mod inputs;
mod klee_replay;
mod preload;
mod replayer;
mod run;
mod session;
mod spec;

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

pub use crash::CrashLocator;
pub use klee_replay::{LAUNCHER_VERB, run_launcher};
pub use replayer::{REPLAYER_VERB, run_replayer};
pub use session::{Purpose, Session};
pub use spec::ReplaySpec;

use crate::coverage::BranchSet;
use crate::sandbox::{SandboxError, SandboxSpec};

/// What became of one test.
#[derive(Debug, Serialize, Deserialize)]
pub struct Replay {
    pub ending: Ending,
    pub counters: Counters,
    /// Whether a regular file stood in for a terminal or a pipe.
    pub approximated: bool,
    /// The end of the target's standard output and error. Only [`replay_one`] asks for it.
    pub output: Vec<u8>,
    /// For a crash, the frames within the binary, innermost first, as offsets into it.
    stack: Vec<u64>,
    /// The same counters as gcov reads them. Only [`cross_check`] asks for it.
    by_gcov: Option<BranchSet>,
}

impl Replay {
    fn ended(ending: Ending) -> Self {
        Self {
            ending,
            counters: Counters::Missing,
            approximated: false,
            output: Vec::new(),
            stack: Vec::new(),
            by_gcov: None,
        }
    }
}

/// How the target's run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    /// It died by a signal that means a fault in it.
    Crashed(i32),
    /// It died by another signal, as a program that sends signals or sets alarms may.
    Signalled(i32),
    Stopped(Cap),
    /// It needs klee-replay, and the trial has no more time for that.
    PassedOver,
    /// It killed or froze the process that ran it, twice in a row.
    KilledItsParent,
    /// The test file is unusable, for this reason.
    NotRun(String),
}

/// A limit on one replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cap {
    Time,
    Memory,
    Output,
    Files,
    Processes,
}

/// What the target's counters say.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Counters {
    Read(BranchSet),
    Missing,
    Corrupt(String),
}

impl Counters {
    /// A test whose counters could not be read has covered nothing.
    pub fn into_branches(self) -> BranchSet {
        match self {
            Self::Read(branches) => branches,
            Self::Missing | Self::Corrupt(_) => BranchSet::new(),
        }
    }
}

impl Ending {
    fn by_signal(number: i32) -> Self {
        use Signal::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXFSZ};
        match Signal::try_from(number) {
            Ok(SIGABRT | SIGBUS | SIGFPE | SIGILL | SIGSEGV | SIGTRAP) => Self::Crashed(number),
            Ok(SIGXFSZ) => Self::Stopped(Cap::Files),
            _ => Self::Signalled(number),
        }
    }
}

fn signal_name(number: i32) -> String {
    Signal::try_from(number).map_or_else(|_| format!("signal {number}"), |name| name.to_string())
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Crashed(signal) => write!(f, "crashed with {}", signal_name(*signal)),
            Self::Signalled(signal) => write!(f, "ended by {}", signal_name(*signal)),
            Self::Stopped(Cap::Time) => f.write_str("stopped at the cap on time"),
            Self::Stopped(Cap::Memory) => f.write_str("stopped at the cap on memory"),
            Self::Stopped(Cap::Output) => f.write_str("stopped at the cap on output"),
            Self::Stopped(Cap::Files) => f.write_str("stopped at the cap on files"),
            Self::Stopped(Cap::Processes) => f.write_str("stopped at the cap on processes"),
            Self::PassedOver => f.write_str("passed over for lack of time"),
            Self::KilledItsParent => f.write_str("killed its parent"),
            Self::NotRun(reason) => write!(f, "not run: {reason}"),
        }
    }
}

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
    Replayer(String),
}

impl ReplayError {
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Path {
            path: path.to_owned(),
            cause,
        }
    }
}

/// Replays one test file, and keeps what the target printed. `scratch` is a folder to work under.
pub fn replay_one(
    spec: &ReplaySpec,
    sandbox: &SandboxSpec,
    test: &Path,
    scratch: &Path,
) -> Result<Replay, ReplayError> {
    let tests = [test.to_owned()];
    Session::new(spec, sandbox, Purpose::Show, &tests, scratch)?.replay_next()
}

/// A test on which kleetune's reader and gcov disagree.
#[derive(Debug)]
pub struct Difference {
    pub test: PathBuf,
    pub only_kleetune: BranchSet,
    pub only_gcov: BranchSet,
}

/// The result of [`cross_check`].
#[derive(Debug, Default)]
pub struct CrossCheck {
    /// The tests that left counters. With none, nothing was checked.
    pub compared: u32,
    pub differences: Vec<Difference>,
}

/// Replays each test once, and has both kleetune and gcov read the counters.
pub fn cross_check(
    spec: &ReplaySpec,
    sandbox: &SandboxSpec,
    tests: &[PathBuf],
    scratch: &Path,
) -> Result<CrossCheck, ReplayError> {
    let mut session = Session::new(spec, sandbox, Purpose::CrossCheck, tests, scratch)?;
    let mut check = CrossCheck::default();
    for test in tests {
        let replay = session.replay_next()?;
        let Some(by_gcov) = replay.by_gcov else {
            continue;
        };
        let ours = replay.counters.into_branches();
        check.compared += 1;
        if ours != by_gcov {
            check.differences.push(Difference {
                test: test.clone(),
                only_kleetune: &ours - &by_gcov,
                only_gcov: &by_gcov - &ours,
            });
        }
    }
    Ok(check)
}
