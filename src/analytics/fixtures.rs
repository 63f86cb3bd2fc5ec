//! Small campaigns for the tests of the analyses.

use std::sync::Arc;

use super::Snapshot;
use crate::coverage::{BranchId, BranchSet};
use crate::trial::{FinishedTrial, IterationNumber, Outcome, TrialId};

pub fn set(branches: impl IntoIterator<Item = u32>) -> BranchSet {
    branches.into_iter().map(BranchId).collect()
}

/// One trial of the first iteration for each set, numbered from 1.
pub fn trials(sets: impl IntoIterator<Item = BranchSet>) -> Vec<FinishedTrial> {
    (1..)
        .zip(sets)
        .map(|(id, branches)| FinishedTrial {
            id: TrialId(id),
            iteration: IterationNumber(1),
            baseline: false,
            configuration: Default::default(),
            outcome: Outcome::Unknown,
            coverage: branches.len(),
            branches: Some(branches),
            stated_acc: None,
            seed: None,
            finished_after: None,
            seconds: None,
        })
        .collect()
}

pub fn trials_covering(sets: &[&[u32]]) -> Vec<FinishedTrial> {
    trials(sets.iter().map(|ids| set(ids.iter().copied())))
}

pub fn snapshot(trials: Vec<FinishedTrial>) -> Snapshot {
    Snapshot {
        space: Arc::default(),
        trials: trials.into_iter().map(Arc::new).collect(),
        branches: Arc::default(),
        seed: 1,
    }
}
