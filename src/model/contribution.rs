//! What the runs that are no trials have added to a campaign.

use std::sync::Arc;

use super::{AccByOrigin, BranchOrigin, FinishedOther};
use crate::coverage::BranchSet;

/// A finished run that is no trial, at its place among the trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Contribution {
    pub origin: BranchOrigin,
    pub run: Arc<FinishedOther>,
    /// Those of its branches that no earlier run had covered.
    pub added: BranchSet,
    /// How many trials had finished before it.
    pub after_trials: usize,
}

/// A campaign's contributions, in the order they finished.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contributions(
    /// Each with the sum of what it and those before it added.
    Vec<(Arc<Contribution>, AccByOrigin)>,
);

impl Contributions {
    pub fn push(&mut self, contribution: Contribution) {
        let mut sum = self.acc(0);
        sum.add(contribution.origin, contribution.added.len());
        self.0.push((Arc::new(contribution), sum));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Contribution> + Clone {
        self.0.iter().map(|(run, _)| run.as_ref())
    }

    pub fn has_mutation(&self) -> bool {
        self.iter().any(|it| it.origin == BranchOrigin::Mutation)
    }

    /// The branches that no trial covered first.
    pub fn added(&self) -> BranchSet {
        BranchSet::union_of(self.iter().map(|it| &it.added))
    }

    /// Acc with all of them, given the trials' part.
    pub fn acc(&self, of_trials: u32) -> AccByOrigin {
        self.acc_after_trials(usize::MAX, of_trials)
    }

    /// Acc just before the trial after the first `trials` finished, given the trials' part.
    pub fn acc_after_trials(&self, trials: usize, of_trials: u32) -> AccByOrigin {
        let before = &self.0[..self
            .0
            .partition_point(|(run, _)| run.after_trials <= trials)];
        let mut acc = before.last().map(|(_, sum)| *sum).unwrap_or_default();
        acc.add(BranchOrigin::Klee, of_trials);
        acc
    }
}
