//! A finished trial as tuners, analytics and exports see it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ids::TestId;
use super::{IterationNumber, Outcome, TrialId};
use crate::coverage::BranchSet;
use crate::space::Configuration;

/// The part of a stored trial that is worth holding in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct FinishedTrial {
    pub id: TrialId,
    pub iteration: IterationNumber,
    /// Whether it is the trial of the defaults that opens its iteration.
    pub baseline: bool,
    pub configuration: Configuration,
    pub outcome: Outcome,
    /// How many branches it covered.
    pub coverage: u32,
    /// Which ones. Only an import can lack them.
    pub branches: Option<BranchSet>,
    /// Acc up to this trial, as an import without branch sets stated it.
    pub stated_acc: Option<u32>,
    pub seed: Option<SeedOrigin>,
    /// The campaign's clock when the trial finished: seconds of wall time, less pauses.
    pub finished_after: Option<f64>,
    /// The trial's own wall time in seconds.
    pub seconds: Option<f64>,
    /// The seconds that it was given from its first fork on, where the tuner timed it so.
    pub exploring: Option<f64>,
}

impl FinishedTrial {
    /// Whether it counts in `N_failed`.
    pub fn failed(&self) -> bool {
        self.coverage == 0
    }
}

/// The test that seeded a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SeedOrigin {
    pub test: TestId,
    /// The branches that the trial covered and its seed did not.
    pub added: u32,
}

/// A kept test, without its bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct TestRecord {
    pub id: TestId,
    pub trial: TrialId,
    pub branches: BranchSet,
    /// Whether it is the first test of the campaign to show its bug.
    pub found_bug: bool,
}
