//! One request to reach some lines, with all that has come of it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{GoalStanding, ReachAttempt, ReachGoal, ReachOrder, WindowLead};
use crate::model::TestId;
use crate::space::SeedPart;

/// A search's number in its campaign, from 1.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
pub struct SearchNumber(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct ReachSearch {
    pub number: SearchNumber,
    pub order: ReachOrder,
    pub goals: Vec<ReachGoal>,
    /// One for each goal.
    pub standings: Vec<GoalStanding>,
    pub progress: SearchProgress,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SearchProgress {
    /// The seconds of its time that it has used.
    pub elapsed: f64,
    /// How many runs it has started.
    pub attempts: u32,
    pub under_way: Vec<ReachAttempt>,
    /// Whether it has replayed the campaign's own tests.
    pub has_looked: bool,
    pub parts: Vec<PartYield>,
    /// Of its latest windows, oldest first.
    pub latest_seeds: VecDeque<TestId>,
    pub scouting_seconds: f64,
    /// What scouting has found, and KLEE has yet to follow.
    pub leads: Vec<WindowLead>,
    pub end: Option<SearchEnd>,
}

/// How often a window in this kind of part has led to a test that was kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartYield {
    pub part: SeedPart,
    pub runs: u32,
    pub gains: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SearchEnd {
    /// Every goal is decided, or there is nothing left to try for it.
    Done,
    TimeOver,
    Stopped,
    Failed {
        reason: String,
    },
}

impl ReachSearch {
    pub fn seconds_left(&self) -> f64 {
        (self.order.seconds - self.progress.elapsed).max(0.0)
    }

    pub fn is_reached(&self, goal: usize) -> bool {
        let length = self.goals[goal].route.len();
        length > 0 && self.standings[goal].steps >= length
    }
}
