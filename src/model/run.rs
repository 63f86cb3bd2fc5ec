//! A run: one stored, scheduled and recovered piece of work that yields tests.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BranchOrigin, FinishedTrial};
use crate::coverage::BranchSet;

/// What filled a run with tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    /// KLEE, on one configuration.
    Trial,
    /// The user's examples that were added together.
    Examples,
}

impl RunKind {
    pub fn origin(self) -> BranchOrigin {
        match self {
            Self::Trial => BranchOrigin::Klee,
            Self::Examples => BranchOrigin::Examples,
        }
    }
}

/// The part of a stored run that is worth holding in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum FinishedRun {
    Trial(Arc<FinishedTrial>),
    Other {
        kind: RunKind,
        branches: BranchSet,
        /// The campaign's clock.
        finished_after: f64,
    },
}
