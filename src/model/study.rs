//! A study: programs, arms and repeats, with a campaign for each combination.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The place of a run in its study.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct StudySlot {
    pub program: String,
    pub arm: String,
    /// From 1.
    pub repeat: u32,
}

/// Where a run was carried out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct RunMachine {
    pub host: String,
    /// The model's name. Empty where the system gives none.
    pub processor: String,
    /// The version that ran there.
    pub kleetune: String,
}
