//! Who first covered a branch: KLEE, or a run of another kind.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What made a test. A branch has the origin of the first run to finish that covered it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum BranchOrigin {
    Klee,
    Examples,
    Mutation,
}

impl BranchOrigin {
    pub const ALL: [Self; 3] = [Self::Klee, Self::Examples, Self::Mutation];

    /// What one of its tests is called.
    pub fn test_noun(self) -> &'static str {
        match self {
            Self::Klee => "test",
            Self::Examples => "example",
            Self::Mutation => "mutant",
        }
    }

    /// As JSON spells it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Klee => "klee",
            Self::Examples => "examples",
            Self::Mutation => "mutation",
        }
    }
}

impl fmt::Display for BranchOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Klee => "KLEE",
            other => other.key(),
        })
    }
}

/// Acc, split by who covered each branch first. The three add up to Acc.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AccByOrigin {
    pub klee: u32,
    pub examples: u32,
    pub mutation: u32,
}

impl AccByOrigin {
    pub fn of_klee(klee: u32) -> Self {
        Self {
            klee,
            ..Self::default()
        }
    }

    pub fn of(self, origin: BranchOrigin) -> u32 {
        match origin {
            BranchOrigin::Klee => self.klee,
            BranchOrigin::Examples => self.examples,
            BranchOrigin::Mutation => self.mutation,
        }
    }

    pub fn add(&mut self, origin: BranchOrigin, branches: u32) {
        *match origin {
            BranchOrigin::Klee => &mut self.klee,
            BranchOrigin::Examples => &mut self.examples,
            BranchOrigin::Mutation => &mut self.mutation,
        } += branches;
    }

    pub fn total(self) -> u32 {
        self.klee + self.examples + self.mutation
    }

    /// Whether Acc holds more than KLEE's branches, so that it must not be shown without these.
    pub fn is_mixed(self) -> bool {
        self.total() > self.klee
    }
}

/// As in `KLEE 106, examples 794`.
impl fmt::Display for AccByOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origins = BranchOrigin::ALL.into_iter();
        let shown = origins.filter(|it| *it == BranchOrigin::Klee || self.of(*it) > 0);
        let parts = shown.map(|origin| format!("{origin} {}", self.of(origin)));
        write!(f, "{}", parts.format(", "))
    }
}
