//! What the trials with a remedy found, beside those that had it turned off.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::costs::AssumptionTally;
use crate::coverage::BranchSet;
use crate::model::{FinishedTrial, TrialId};
use crate::space::Value;

/// Trials from before the remedy was added are on neither side, since they had more left to find.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RemedyResult {
    pub on: RemedyYield,
    pub off: RemedyYield,
}

/// The sums of some trials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RemedyYield {
    pub trials: u32,
    pub seconds: f64,
    /// The branches that one of them was the first to cover.
    pub new_branches: u32,
    /// The bugs that one of them was the first to show.
    pub new_bugs: u32,
}

/// `trials` are in the order they finished, and `first_bugs` counts the bugs that each was first with.
/// `covered` has the branches that other runs, such as the examples, were first with.
pub fn remedy_result<'a>(
    parameter: &str,
    trials: impl Iterator<Item = &'a FinishedTrial>,
    mut covered: BranchSet,
    first_bugs: &HashMap<TrialId, usize>,
) -> RemedyResult {
    let mut result = RemedyResult::default();
    for trial in trials {
        let known = covered.len();
        if let Some(branches) = &trial.branches {
            covered |= branches;
        }
        let side = match trial.configuration.get(parameter) {
            Value::Bool(true) => &mut result.on,
            Value::Bool(false) => &mut result.off,
            _ => continue,
        };
        side.trials += 1;
        side.seconds += trial.seconds.unwrap_or(0.0);
        side.new_branches += covered.len() - known;
        side.new_bugs += first_bugs.get(&trial.id).map_or(0, |count| *count as u32);
    }
    result
}

/// What is amiss with an assumption, in all of the trials that came to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AssumptionFinding {
    AlwaysTrue { trials: u32 },
    AlwaysFalse { trials: u32 },
}

impl AssumptionFinding {
    pub fn of(AssumptionTally { trials, seen }: AssumptionTally) -> Option<Self> {
        match (seen.held, seen.failed) {
            (false, _) => Some(Self::AlwaysFalse { trials }),
            (true, false) => Some(Self::AlwaysTrue { trials }),
            (true, true) => None,
        }
    }
}

impl fmt::Display for AssumptionFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, trials, so) = match *self {
            Self::AlwaysTrue { trials } => ("true", trials, "it rules out no input"),
            Self::AlwaysFalse { trials } => ("false", trials, "it ended all their paths"),
        };
        let plural = if trials == 1 { "" } else { "s" };
        write!(
            f,
            "It was always {what} in {trials} trial{plural}, so {so}."
        )
    }
}
