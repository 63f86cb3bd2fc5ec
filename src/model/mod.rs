//! The records that every other module shares. Nothing here does I/O.

mod account;
mod contribution;
mod cost;
mod dead_end;
mod error_class;
mod example;
mod ids;
pub mod ktest;
mod modes;
mod origin;
mod outcome;
mod path_loss;
mod proposal;
pub mod reach;
mod replayed_target;
mod result;
mod run;
mod study;
mod test_input;
mod trial;
mod window;
mod world;

pub use account::TrialAccount;
pub use contribution::{Contribution, Contributions};
pub use cost::{AssumptionCheck, Cost, CostPlace, CostProfile, LineCost};
pub use dead_end::{DeadEnd, DeadEndCause};
pub use error_class::ErrorClass;
pub use example::{ExampleFacts, ExampleOutcome, MeasuredExample};
pub use ids::{BugId, IterationNumber, TestId, TrialId};
pub use modes::{Protection, ReplayMode, SandboxChoice};
pub use origin::{AccByOrigin, BranchOrigin};
pub use outcome::{Outcome, OutcomeKind};
pub use path_loss::PathLoss;
pub use proposal::Proposal;
pub use replayed_target::ReplayedTarget;
pub use result::{
    BugReport, EngineStats, ForkSite, KeptTest, Measurement, MutationStats, ReplayCounts,
    ReplaySample, RunEnd, RunResult, RunningExecutable, SolverStats, TimeSplit,
};
pub use run::{FinishedOther, FinishedRun, RunKind};
pub use study::{RunMachine, StudySlot};
pub use test_input::{InputFile, InputFileKind, SymbolicObject, TestInput, TestInputError};
pub use trial::{FinishedTrial, SeedOrigin, TestRecord};
pub use window::{InputPart, SymbolicWindow, WindowPlan, WindowedInput};
pub use world::{ProgramNameError, World, WorldFile};
