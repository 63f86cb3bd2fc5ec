//! What one run of a search has found.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::coverage::BranchSet;
use crate::model::{PathLoss, TestId, WindowPlan};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReachFinding {
    /// For each goal that a replay came further toward than any before, the test that came furthest.
    pub arrivals: Vec<RouteArrival>,
    /// Absent if KLEE did not run.
    pub exploration: Option<Exploration>,
    pub leads: Vec<WindowLead>,
}

/// A test, and the bytes of it that are to be symbolic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeedWindow {
    pub seed: TestId,
    pub plan: WindowPlan,
}

/// A window through which a probe took these branches, which no test had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowLead {
    pub window: SeedWindow,
    pub branches: BranchSet,
}

/// How much of a goal's route a native replay has passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteArrival {
    pub goal: usize,
    pub steps: usize,
    pub test: ArrivingTest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArrivingTest {
    /// One that the campaign has.
    Stored(TestId),
    /// One of the run's own, by the name of its file.
    Written(String),
}

impl ReachFinding {
    /// The names of the run's tests that must be kept, whatever they cover.
    pub fn witnesses(&self) -> Vec<String> {
        let names = self
            .arrivals
            .iter()
            .filter_map(|arrival| match &arrival.test {
                ArrivingTest::Stored(_) => None,
                ArrivingTest::Written(name) => Some(name.clone()),
            });
        names.collect()
    }
}

/// What KLEE made of one goal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exploration {
    /// Present if a path passed the whole route.
    pub witness: Option<Witness>,
    /// Whether more time would have shown it more.
    pub is_cut_short: bool,
    /// Why there may be paths that it did not see.
    pub hindrances: Vec<ReachHindrance>,
    /// How many different instructions it ran.
    pub instructions: u64,
    /// If so, `instructions` is from its last sample, and it may have run more.
    pub was_killed: bool,
}

/// A path that KLEE took to the goal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// The parameters, variables and objects, for a path from a function.
    pub values: Vec<NamedValue>,
    pub needs_failed_allocation: bool,
}

/// As in `list->next->size` and `12`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct NamedValue {
    pub name: String,
    pub value: String,
}

/// What keeps a goal from being called reached, or infeasible.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
pub enum ReachHindrance {
    #[display("paths were lost to {_0}")]
    Lost(PathLoss),
    /// A function or a variable whose every behaviour KLEE does not try.
    #[display("a path on the way there depends on {_0}, of which KLEE tries only some outcomes")]
    Unexplored(String),
    /// A native run may go on where KLEE stops.
    #[display("paths ended at a fault at {place} ({message})")]
    Fault { place: String, message: String },
    #[display("a run failed: {_0}")]
    Failure(String),
    #[display("KLEE came there, but the native replay of its test did not")]
    Unconfirmed,
    #[display("KLEE comes there if an allocation fails, which no test can bring about")]
    FailedAllocation,
}
