//! The numbers that name a campaign's trials, iterations, tests and bugs.

use derive_more::Display;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A trial's number in its campaign, from 1, in the order trials were proposed.
#[derive(
    Clone,
    Copy,
    Debug,
    Display,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct TrialId(pub u32);

/// An iteration's number in its campaign, from 1.
#[derive(
    Clone,
    Copy,
    Debug,
    Display,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct IterationNumber(pub u32);

/// A kept test's number in its campaign, from 1.
#[derive(
    Clone,
    Copy,
    Debug,
    Display,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct TestId(pub u32);

impl TestId {
    /// What its `.ktest` file is called when it is saved by itself.
    pub fn file_name(self) -> String {
        format!("test{:06}.ktest", self.0)
    }
}

/// A bug's number in its campaign, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Hash, Display)]
pub struct BugId(pub u32);
