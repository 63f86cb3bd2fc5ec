//! What a search is asked, and the runs that it makes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ReachBounds;
use crate::coverage::SourceLocation;
use crate::model::TestId;
use crate::space::SeedPart;

/// What holds for all goals of one search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachOrder {
    pub seconds: f64,
    /// The function that the user wants to start at, in place of `main`.
    pub from: Option<String>,
    /// The least pointer depth.
    pub depth: u32,
    pub has_sarif: bool,
    pub started_at: Timestamp,
}

/// A line, or a warning with its code flow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachGoal {
    /// Its file is named as in the branch table, if it is a source of the target.
    pub place: SourceLocation,
    /// The lines to pass, in this order. The last is the goal's own. Empty if no test can be said to.
    pub route: Vec<SourceLocation>,
    /// The function to start at, under-constrained, by its name in the bitcode.
    pub function: Option<String>,
    pub warning: Option<AnalyserWarning>,
    /// Why KLEE cannot be sent there.
    pub obstacle: Option<String>,
}

/// A result in a SARIF file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AnalyserWarning {
    /// Its place among the file's `runs`, from 0.
    pub run: usize,
    /// And among that run's `results`.
    pub result: usize,
    #[schema(required)]
    pub rule: Option<String>,
    pub message: String,
}

/// One run of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachAttempt {
    /// From 1, in its search.
    pub number: u32,
    pub aim: ReachAim,
}

/// What a run tries. `goal` is a position among the search's goals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReachAim {
    /// Replays the campaign's tests, for all goals.
    Look,
    /// Probes many windows natively, for all goals.
    Scout,
    /// Follows every path within the bounds.
    Exhaust { goal: usize, bounds: ReachBounds },
    /// Makes a few bytes of a test symbolic. `distance` counts the decisions that the test is from the goal.
    Window {
        goal: usize,
        seed: TestId,
        part: SeedPart,
        distance: u32,
    },
}

impl ReachAim {
    pub fn goal(&self) -> Option<usize> {
        match self {
            Self::Look | Self::Scout => None,
            Self::Exhaust { goal, .. } | Self::Window { goal, .. } => Some(*goal),
        }
    }
}
