//! Who first covered a branch: KLEE, or a run of another kind.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::coverage::BranchSet;

/// What made a test. A branch has the origin of the first run to finish that covered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BranchOrigin {
    Klee,
    Examples,
    Mutation,
}

impl BranchOrigin {
    pub const ALL: [Self; 3] = [Self::Klee, Self::Examples, Self::Mutation];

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

/// A finished run that is no trial, at its place among the trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Contribution {
    pub origin: BranchOrigin,
    pub branches: BranchSet,
    /// Those of them that no earlier run had covered.
    pub added: BranchSet,
    /// How many trials had finished before it.
    pub after_trials: usize,
    /// The campaign's clock.
    pub finished_after: f64,
}

/// A campaign's contributions, in the order they finished.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contributions(Vec<Arc<Contribution>>);

impl Contributions {
    pub fn push(&mut self, contribution: Contribution) {
        self.0.push(Arc::new(contribution));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Contribution> + Clone {
        self.0.iter().map(Arc::as_ref)
    }

    /// The branches that are not KLEE's.
    pub fn added(&self) -> BranchSet {
        BranchSet::union_of(self.iter().map(|it| &it.added))
    }

    /// Acc with all of them, given KLEE's part.
    pub fn acc(&self, klee: u32) -> AccByOrigin {
        self.acc_after_trials(usize::MAX, klee)
    }

    /// Acc just before the trial after the first `trials` finished, given KLEE's part.
    pub fn acc_after_trials(&self, trials: usize, klee: u32) -> AccByOrigin {
        let mut acc = AccByOrigin::of_klee(klee);
        for run in self.iter().take_while(|it| it.after_trials <= trials) {
            acc.add(run.origin, run.added.len());
        }
        acc
    }
}
