//! What places in the target's code cost KLEE.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What KLEE spent and lost. A figure of zero is left out.
///
/// KLEE reports an incident once for each instruction and trial, so a line's counts of them are
/// lower bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Cost {
    /// The time in the solver itself, without KLEE's caches in front of it.
    #[serde(skip_serializing_if = "is_zero")]
    pub solver_seconds: f64,
    #[serde(skip_serializing_if = "is_zero")]
    pub forks: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub instructions: u64,
    /// Queries that the solver did not answer in time.
    #[serde(skip_serializing_if = "is_zero")]
    pub timeouts: u64,
    /// States that ended by a time-out, a failed call or another limit of KLEE.
    #[serde(skip_serializing_if = "is_zero")]
    pub states_lost: u64,
    /// Symbolic values that KLEE made concrete.
    #[serde(skip_serializing_if = "is_zero")]
    pub concretized: u64,
    /// Calls outside the bitcode that failed or were refused.
    #[serde(skip_serializing_if = "is_zero")]
    pub failed_calls: u64,
}

fn is_zero<T: Default + PartialEq>(figure: &T) -> bool {
    *figure == T::default()
}

impl Cost {
    /// Whether KLEE gave up a path or a value.
    pub fn has_incident(&self) -> bool {
        self.states_lost > 0 || self.concretized > 0
    }

    /// The largest of its shares in the solver's time, the forks and the instructions of `total`.
    pub fn largest_share(&self, total: &Self) -> f64 {
        let shares = [
            self.solver_seconds / total.solver_seconds,
            self.forks as f64 / total.forks as f64,
            self.instructions as f64 / total.instructions as f64,
        ];
        shares.into_iter().fold(0.0, f64::max)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.solver_seconds += other.solver_seconds;
        for (sum, more) in [
            (&mut self.forks, other.forks),
            (&mut self.instructions, other.instructions),
            (&mut self.timeouts, other.timeouts),
            (&mut self.states_lost, other.states_lost),
            (&mut self.concretized, other.concretized),
            (&mut self.failed_calls, other.failed_calls),
        ] {
            *sum = sum.saturating_add(more);
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum += cost);
        sum
    }
}

/// Where a cost arose.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
pub struct CostPlace {
    /// As the branch table names it, or else as KLEE does.
    pub file: String,
    pub function: String,
    /// 0 stands for the function's other lines, each too cheap to list.
    pub line: u32,
    /// The library function, called on that line, in which the cost arose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
}

/// What one line cost in one trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LineCost {
    pub place: CostPlace,
    pub cost: Cost,
}

/// Where one trial's time went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CostProfile {
    /// KLEE's time from its first instruction on.
    pub seconds: f64,
    /// Of the whole trial, with what has no line or is not listed.
    pub total: Cost,
    /// The costliest lines, and those with an incident. No cost is in two of them.
    pub lines: Vec<LineCost>,
    /// Those that some path came to, by the names of their parameters.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub assumptions: BTreeMap<String, AssumptionCheck>,
}

/// What paths found when they came to an assumption.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AssumptionCheck {
    /// It held on some path.
    pub held: bool,
    /// It ended some path.
    pub failed: bool,
}
