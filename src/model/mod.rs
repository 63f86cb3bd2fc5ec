//! The records that every other module shares. Nothing here does I/O.

mod ids;
pub mod ktest;
mod modes;
mod outcome;
mod result;
mod test_input;
mod trial;

pub use ids::{IterationNumber, TestId, TrialId};
pub use modes::{Protection, ReplayMode, SandboxChoice};
pub use outcome::{Outcome, OutcomeKind};
pub use result::{
    BugReport, EngineStats, ForkSite, KeptTest, Measurement, ReplayCounts, RunEnd, RunResult,
    TimeSplit,
};
pub use test_input::{InputFile, InputFileKind, SymbolicObject, TestInput};
pub use trial::{FinishedTrial, SeedOrigin, TestRecord};
