//! Running tests on the gcov binary.
//!
//! A [`ReplaySession`] starts one sandbox with a *replayer* in it, a kleetune process that takes the
//! tests in turn: it makes a test's files, runs the target under caps, reads the counters and
//! writes one [`Replay`] back. What a test does is part of its `Replay`. An error means that the
//! machine failed.

mod crash;
mod cross_check;
mod devices;
mod error;
mod files;
mod fork_server;
mod harness;
mod klee_replay;
mod outcome;
mod preload;
mod probe;
mod prober;
mod protocol;
mod replayer;
mod routes;
mod run;
mod session;
mod spec;
mod stage;
mod test_file;
mod time_used;

pub use crash::CrashLocator;
pub use cross_check::{CrossCheck, GcovDisagreement, cross_check};
pub use error::ReplayError;
pub use harness::{harness_ktest, harness_library_folder};
pub use klee_replay::{LAUNCHER_VERB, argument_zero, run_launcher};
pub use outcome::{Replay, ReplayCap, ReplayCounters, ReplayEnding};
pub use preload::{FIXTURE_SOURCES, KLEE_CLOCK, KLEE_PREPARED};
pub use probe::{BranchPass, Probe};
pub use protocol::ReplayPurpose;
pub use replayer::{REPLAYER_VERB, run_replayer};
pub use routes::NativeRoute;
pub use session::{ReplaySession, replay_one};
pub use spec::{ReplaySpec, ReplaySpecError};
pub use stage::ASAN_OPTIONS;
pub use test_file::{PATCHED_SEED, TestFileError, input_of, read_ktest, tests_in};
