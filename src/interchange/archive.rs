//! A campaign's results, apart from the store.

use std::sync::Arc;

use crate::analytics::Snapshot;
use crate::coverage::BranchTable;
use crate::space::Space;
use crate::trial::FinishedTrial;

/// What an import reads and an export writes.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    /// The space of the last iteration.
    pub space: Space,
    /// The spaces of the iterations before it, from the first.
    pub earlier_spaces: Vec<Space>,
    /// In the order of their ids.
    pub trials: Vec<FinishedTrial>,
    /// Empty if it is unknown where the branches are.
    pub branches: BranchTable,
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
    pub(super) const DEFAULT_SEED: u64 = 1;

    /// Each iteration's space, from the first.
    pub fn spaces(&self) -> impl DoubleEndedIterator<Item = &Space> + Clone {
        self.earlier_spaces.iter().chain([&self.space])
    }
}

impl From<Archive> for Snapshot {
    fn from(archive: Archive) -> Self {
        Self {
            space: Arc::new(archive.space),
            trials: archive.trials.into_iter().map(Arc::new).collect(),
            branches: Arc::new(archive.branches),
            seed: archive.seed,
        }
    }
}
