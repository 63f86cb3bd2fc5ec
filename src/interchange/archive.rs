//! A campaign's results, apart from the store.

use std::sync::Arc;

use itertools::Itertools;

use crate::analytics::Snapshot;
use crate::coverage::{BranchTable, CoverageScope};
use crate::model::{Contributions, FinishedTrial};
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
