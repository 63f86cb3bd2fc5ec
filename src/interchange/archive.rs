//! A campaign's results, apart from the store.

use std::sync::Arc;

use itertools::Itertools;

use crate::analytics::Snapshot;
use crate::coverage::{BranchSet, BranchTable, CoverageScope};
use crate::model::{AccByOrigin, Contributions, FinishedTrial};
use crate::space::{Edit, Parameter, Space};

/// What an import reads and an export writes.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    /// The space of the last iteration.
    pub space: Space,
    /// The spaces of the iterations before it, from the first.
    pub earlier_spaces: Vec<Space>,
    /// The edits that wait for the next iteration.
    pub draft: Vec<Edit>,
    /// In the order of their ids.
    pub trials: Vec<FinishedTrial>,
    /// The runs that are no trials. No import has any.
    pub contributions: Contributions,
    /// Empty if it is unknown where the branches are.
    pub branches: BranchTable,
    /// The source files that its figures count.
    pub scope: CoverageScope,
    /// The campaign's seed.
    pub seed: u64,
}

/// An archive, and what its reader wants the user to know.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    pub archive: Archive,
    pub notices: Vec<String>,
}

impl Archive {
    /// The seed of a campaign whose files name none.
    pub const DEFAULT_SEED: u64 = 1;
    /// The file of a branch that a trial covered and the branches file left out.
    pub(super) const UNKNOWN_FILE: &str = "(unknown)";

    /// Each iteration's space, from the first.
    pub fn spaces(&self) -> impl DoubleEndedIterator<Item = &Space> + Clone {
        self.earlier_spaces.iter().chain([&self.space])
    }

    /// Acc after each trial: the union of the sets as long as every trial has one, and else as stated.
    pub(super) fn accumulated(&self) -> Vec<Option<AccByOrigin>> {
        let of_others = self.contributions.added();
        let mut union = Some(BranchSet::new());
        let acc_after = |(count, trial): (usize, &FinishedTrial)| {
            match (&mut union, &trial.branches) {
                (Some(union), Some(branches)) => *union |= branches,
                _ => union = None,
            }
            let stated = trial.stated_acc.filter(|_| of_others.is_empty());
            let klee = union.as_ref().map(|it| it.count_beyond(&of_others));
            Some(self.contributions.acc_after_trials(count, klee.or(stated)?))
        };
        (1..).zip(&self.trials).map(acc_after).collect()
    }

    /// The origins of its Acc, unless every branch is KLEE's.
    pub(super) fn mixed_origins(&self) -> Option<AccByOrigin> {
        let acc = match self.accumulated().pop() {
            Some(last) => last?,
            None => self.contributions.acc(0),
        };
        acc.is_mixed().then_some(acc)
    }

    /// The name of every parameter that any iteration or trial had.
    pub(super) fn parameter_names(&self) -> impl Iterator<Item = &str> {
        let in_spaces = newest_parameters(self.spaces()).map(|parameter| parameter.name.as_str());
        let in_trials = self
            .trials
            .iter()
            .flat_map(|trial| trial.configuration.iter());
        in_spaces.chain(in_trials.map(|(name, _)| name)).unique()
    }
}

impl From<Archive> for Snapshot {
    fn from(archive: Archive) -> Self {
        Self {
            space: Arc::new(archive.space),
            trials: archive.trials.into_iter().map(Arc::new).collect(),
            contributions: archive.contributions,
            branches: Arc::new(archive.branches),
            seed: archive.seed,
        }
    }
}

pub(super) fn newest_parameters<'a>(
    spaces: impl DoubleEndedIterator<Item = &'a Space>,
) -> impl Iterator<Item = &'a Parameter> {
    let parameters = spaces.rev().flat_map(|space| &space.parameters);
    parameters.unique_by(|parameter| &parameter.name)
}
