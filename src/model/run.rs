//! A run: one stored, scheduled and recovered piece of work that yields tests.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::FinishedTrial;

/// What filled a run with tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    /// KLEE, on one configuration.
    Trial,
}

/// The part of a stored run that is worth holding in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum FinishedRun {
    Trial(Arc<FinishedTrial>),
}
