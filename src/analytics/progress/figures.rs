//! The four numbers that sum up a run of trials.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::coverage::BranchSet;
use crate::model::{AccByOrigin, FinishedTrial};

/// The trials of `Acc_30`.
pub(super) const FIRST_TRIALS: usize = 30;

/// The headline numbers of a campaign or of one iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Figures {
    pub trials: u32,
    /// The branches that any test covered. An iteration counts its trials alone, without what their
    /// seeds had from examples. Null for an import that does not say.
    #[schema(required)]
    pub acc: Option<u32>,
    /// Who covered them first. Null where `acc` is.
    #[serde(default)]
    #[schema(required)]
    pub acc_by_origin: Option<AccByOrigin>,
    /// Acc of the first 30 trials alone, or of all while there are fewer.
    #[schema(required)]
    pub acc_30: Option<u32>,
    /// The trials that covered nothing.
    pub n_failed: u32,
}

/// The figures of trials in the order of their ids.
pub fn figures(trials: &[Arc<FinishedTrial>]) -> Figures {
    Figures::with_acc(trials, acc(trials).map(AccByOrigin::of_klee))
}

impl Figures {
    pub(super) fn with_acc(trials: &[Arc<FinishedTrial>], acc_of_all: Option<AccByOrigin>) -> Self {
        Self {
            trials: trials.len() as u32,
            acc: acc_of_all.map(AccByOrigin::total),
            acc_by_origin: acc_of_all,
            acc_30: acc(&trials[..trials.len().min(FIRST_TRIALS)]),
            n_failed: trials.iter().filter(|trial| trial.failed()).count() as u32,
        }
    }
}

fn acc(trials: &[Arc<FinishedTrial>]) -> Option<u32> {
    let sets: Option<Vec<_>> = trials.iter().map(|trial| trial.own_branches()).collect();
    match sets {
        Some(sets) => Some(BranchSet::union_of(sets.iter().map(|set| &**set)).len()),
        None => stated_acc(trials.last()?, trials.len()),
    }
}

/// A stated Acc counts every earlier trial, so it is these trials' only if none is missing.
pub(super) fn stated_acc(last: &FinishedTrial, trials: usize) -> Option<u32> {
    last.stated_acc.filter(|_| last.id.0 as usize == trials)
}
