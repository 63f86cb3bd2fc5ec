//! One trial, from its spec to its result.

mod arguments;
mod disk;
mod folder;
mod interruption;
pub mod klee;
pub mod ktest;
pub mod measure;
mod outcome;
mod process;
mod record;
pub mod recording;
pub mod replay;
mod result;
pub mod sandbox;
mod spec;

pub use disk::free_disk_bytes;
pub use folder::{TRIAL_VERB, TrialFolder};
pub use outcome::{Outcome, OutcomeKind};
pub use process::run_trial;
pub use record::{FinishedTrial, IterationNumber, SeedOrigin, TestId, TestRecord, TrialId};
pub use result::{
    BugReport, EngineStats, ForkSite, KeptTest, Measurement, Protection, ReplayCounts, TimeSplit,
    TrialEnd, TrialResult,
};
pub use spec::{KleeArguments, KleeSpec, ReplaySpec, SandboxSpec, TrialSpec};
