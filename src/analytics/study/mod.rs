//! A study's runs, compared for each program and across them.

mod overall;
mod program;
mod run_yield;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use overall::{ArmRank, OverallRatio, StudyOverall};
pub use program::{ArmResult, CorrectedPair, ProgramResult};
pub use run_yield::{CountedRun, RunYield, curve_steps};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StudyReport {
    pub name: String,
    /// The seconds after which the runs are compared. Null if each counts up to its own end.
    #[schema(required)]
    pub at: Option<f64>,
    /// The seconds at which the curves have their points.
    pub steps: Vec<f64>,
    /// The names of all its arms, in the file's order.
    pub arms: Vec<String>,
    /// Those with a run that counts.
    pub programs: Vec<ProgramResult>,
    pub overall: StudyOverall,
    /// Where the comparison was not fair, and what it leaves out.
    pub notices: Vec<String>,
}
