//! The input of every analysis.

use std::sync::Arc;

use crate::coverage::{BranchSet, BranchTable};
use crate::model::{Contributions, FinishedTrial};
use crate::space::Space;

/// The finished trials of a campaign, or of one of its iterations, at one moment.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The newest space among the trials' iterations. Older trials may lie outside it.
    pub space: Arc<Space>,
    /// In the order they were proposed, which is that of their ids.
    pub trials: Vec<Arc<FinishedTrial>>,
    /// The runs that are no trials. One iteration has none.
    pub contributions: Contributions,
    /// Empty for an import that does not say where its branches are.
    pub branches: Arc<BranchTable>,
    /// The campaign's seed, from which every random choice derives.
    pub seed: u64,
}

/// An analysis needs to know which branches each trial covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this needs each trial's branch set, and the campaign was imported without them")]
pub struct NoBranchSets;

impl Snapshot {
    /// Each trial's branches, in the order of `trials`.
    pub fn branch_sets(&self) -> Result<Vec<&BranchSet>, NoBranchSets> {
        self.trials
            .iter()
            .map(|trial| trial.branches.as_ref().ok_or(NoBranchSets))
            .collect()
    }
}
