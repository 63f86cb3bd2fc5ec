//! All that a search knows of one goal.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{NamedValue, ReachBounds, ReachHindrance};
use crate::model::TestId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GoalStanding {
    /// The most steps of its route that a native replay has passed, and that replay's test.
    pub steps: usize,
    pub test: Option<TestId>,
    pub from_main: BoundsLadder,
    pub from_function: BoundsLadder,
    /// The values that take a path there from the function.
    pub values: Option<Vec<NamedValue>>,
    pub windows: u32,
    pub window_seconds: f64,
    /// That of the nearest seed so far.
    pub distance: Option<u32>,
    /// The time that it has had since a test last came nearer.
    pub idle_seconds: f64,
    pub hindrances: Vec<ReachHindrance>,
    /// Worked out when the search ends.
    pub nearest: Option<NearestApproach>,
}

/// The runs that try to follow every path, each within larger bounds than the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BoundsLadder {
    /// Of the next run. None stands for the smallest.
    pub bounds: Option<ReachBounds>,
    /// The runs within those that had too little time.
    pub timeouts: u32,
    /// Whether the latest of those ran just as much code as the proof.
    pub is_level: bool,
    pub seconds: f64,
    pub is_over: bool,
    /// Whether KLEE has ever come to the goal, after which nothing proves that it cannot be done.
    pub has_witness: bool,
    pub proof: Option<ReachProof>,
}

/// A run that followed every path within its bounds, and did not come to the goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachProof {
    pub bounds: ReachBounds,
    pub instructions: u64,
    /// Whether larger bounds have been tried and opened no further code, or there are none.
    pub is_checked: bool,
}

/// Where the nearest test turns away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NearestApproach {
    pub test: TestId,
    pub file: String,
    pub line: u32,
    /// The fewest decisions from there to the next line that it misses.
    pub decisions: u32,
}
