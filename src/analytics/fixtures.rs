//! Small campaigns for the tests of the analyses.

use std::sync::Arc;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::Snapshot;
use crate::coverage::{BranchId, BranchSet};
use crate::model::{FinishedTrial, IterationNumber, Outcome, TrialId};
use crate::space::{Domain, Kind, Parameter, Space, Value};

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
            inherited: Default::default(),
            time: None,
            seed: None,
            finished_after: None,
            seconds: None,
            exploring: None,
            times: None,
            solver: None,
        })
        .collect()
}

pub fn trials_covering(sets: &[&[u32]]) -> Vec<FinishedTrial> {
    trials(sets.iter().map(|ids| set(ids.iter().copied())))
}

pub fn snapshot(trials: Vec<FinishedTrial>) -> Snapshot {
    Snapshot {
        contributions: Default::default(),
        space: Arc::default(),
        trials: trials.into_iter().map(Arc::new).collect(),
        branches: Arc::default(),
        seed: 1,
    }
}

/// Trials of a few kinds in turn. Each covers a common core and most of its kind's own branches.
pub fn families(kinds: u32, count: u32) -> Vec<FinishedTrial> {
    let mut rng = Pcg64::seed_from_u64(7);
    trials((0..count).map(|trial| {
        let own = 100 * (1 + trial % kinds);
        set((0..30).chain((own..own + 60).filter(|_| rng.random_bool(0.8))))
    }))
}

/// A snapshot whose space has the given parameters, and whose trials have these values of them.
pub fn configured(
    mut trials: Vec<FinishedTrial>,
    columns: Vec<(Parameter, Vec<Value>)>,
) -> Snapshot {
    let mut space = Space::default();
    for (parameter, values) in columns {
        for (trial, value) in trials.iter_mut().zip_eq(values) {
            trial.configuration.set(&parameter.name, value);
        }
        space.parameters.push(parameter);
    }
    Snapshot {
        space: Arc::new(space),
        ..snapshot(trials)
    }
}

pub fn parameter(name: &str, kind: Kind) -> Parameter {
    Parameter::new(name, kind, Domain::Values { values: Vec::new() })
}
