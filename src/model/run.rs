//! A run: one stored, scheduled and recovered piece of work that yields tests.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BranchOrigin, FinishedTrial, IterationNumber, MutationStats};
use crate::coverage::BranchSet;

/// What filled a run with tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    /// KLEE, on one configuration.
    Trial,
    /// The user's examples that were added together.
    Examples,
    /// Random changes to the campaign's tests.
    Mutation,
    /// A part of a search for lines.
    Reach,
    /// One test of a single run, at the time when it was written.
    Single(BranchOrigin),
}

impl RunKind {
    pub fn origin(self) -> BranchOrigin {
        match self {
            Self::Trial | Self::Reach => BranchOrigin::Klee,
            Self::Examples => BranchOrigin::Examples,
            Self::Mutation => BranchOrigin::Mutation,
            Self::Single(origin) => origin,
        }
    }
}

/// The part of a stored run that is worth holding in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum FinishedRun {
    Trial(Arc<FinishedTrial>),
    Other(Arc<FinishedOther>),
}

/// A finished run that is no trial.
#[derive(Clone, Debug, PartialEq)]
pub struct FinishedOther {
    pub kind: RunKind,
    pub iteration: IterationNumber,
    pub branches: BranchSet,
    /// The campaign's clock.
    pub finished_after: f64,
    /// The worker's time. Examples take none.
    pub seconds: f64,
    pub mutation: Option<MutationStats>,
}
