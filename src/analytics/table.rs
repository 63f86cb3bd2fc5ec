//! The trials as columns, compact enough for a browser to hold tens of thousands.
//!
//! A trial's figures change as others finish and its values never do, so they come apart: a live
//! table asks again for the figures, and for the values of the newest trials alone.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Snapshot;
use super::circumstances::is_inactive;
use super::groups::{Members, Population};
use crate::model::{IterationNumber, OutcomeKind, TrialId};
use crate::space::{Kind, Value};

/// Columns with one entry for each finished trial, in the order of their ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TrialTable {
    pub id: Vec<TrialId>,
    pub iteration: Vec<IterationNumber>,
    pub coverage: Vec<u32>,
    /// The branches that it covered and no earlier trial did. Null without branch sets.
    #[schema(required)]
    pub new_branches: Option<Vec<u32>>,
    /// The branches that it covered and no other trial did. Null without branch sets.
    #[schema(required)]
    pub unique_branches: Option<Vec<u32>>,
    /// Its outcome's position in `outcomes`.
    pub outcome: Vec<u32>,
    pub outcomes: Vec<OutcomeKind>,
    /// The trials of the defaults, which open the iterations.
    pub baselines: Vec<TrialId>,
}

/// The configurations of some trials, in the order of their ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ValueTable {
    pub id: Vec<TrialId>,
    /// In the order of the space.
    pub parameters: Vec<ValueColumn>,
}

/// What each trial set one parameter to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ValueColumn {
    pub name: String,
    pub kind: Kind,
    /// The different values, in the order of their first use.
    pub values: Vec<Value>,
    /// For each trial, its value's position in `values`.
    pub codes: Vec<u32>,
    /// The trials that fail its conditions. They have no value, whatever their codes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inactive: Vec<TrialId>,
}

impl TrialTable {
    /// Branches are new or unique among the trials of `scope`, whatever other trials covered.
    pub fn new(population: &Population, scope: &Members) -> Self {
        let trials = population.trials(scope).collect_vec();
        let (new_branches, unique_branches) = population
            .novelty(scope)
            .ok()
            .map(|novelty| (novelty.new_branches, novelty.unique_branches))
            .unzip();
        let (outcomes, outcome) = dictionary(trials.iter().map(|trial| trial.outcome.kind()));
        let baselines = trials.iter().filter(|trial| trial.baseline);
        Self {
            id: population.ids(scope),
            iteration: trials.iter().map(|trial| trial.iteration).collect(),
            coverage: trials.iter().map(|trial| trial.coverage).collect(),
            new_branches,
            unique_branches,
            outcome,
            outcomes,
            baselines: baselines.map(|trial| trial.id).collect(),
        }
    }
}

impl ValueTable {
    /// Of the trials from `first` on.
    pub fn new(snapshot: &Snapshot, first: TrialId) -> Self {
        let trials = &snapshot.trials[snapshot.trials.partition_point(|trial| trial.id < first)..];
        let columns = snapshot.space.parameters.par_iter().map(|parameter| {
            let configurations = trials.iter().map(|trial| &trial.configuration);
            let (values, codes) = dictionary(configurations.map(|c| c.get(&parameter.name)));
            ValueColumn {
                name: parameter.name.clone(),
                kind: parameter.kind,
                values: values.into_iter().cloned().collect(),
                codes,
                inactive: trials
                    .iter()
                    .filter(|it| is_inactive(parameter, it))
                    .map(|it| it.id)
                    .collect(),
            }
        });
        Self {
            id: trials.iter().map(|trial| trial.id).collect(),
            parameters: columns.collect(),
        }
    }
}

/// The different items, and each item's position among them.
fn dictionary<T: Eq + Hash>(items: impl Iterator<Item = T>) -> (Vec<T>, Vec<u32>) {
    let mut distinct = IndexSet::new();
    let codes = items.map(|item| distinct.insert_full(item).0 as u32);
    let codes = codes.collect();
    (distinct.into_iter().collect(), codes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analytics::fixtures::{configured, parameter, snapshot, trials_covering};
    use crate::model::FinishedTrial;

    fn table(trials: Vec<FinishedTrial>, iteration: Option<u32>) -> TrialTable {
        let population = Population::new(&snapshot(trials));
        let scope = population.scope(iteration.map(IterationNumber));
        TrialTable::new(&population, &scope)
    }

    fn four_trials() -> Vec<FinishedTrial> {
        trials_covering(&[&[1, 2, 3], &[], &[2, 3, 4, 5], &[3, 5, 6]])
    }

    #[test]
    fn a_branch_is_new_to_its_first_trial_and_unique_to_its_only_one() {
        let table = table(four_trials(), None);

        assert_eq!(table.coverage, [3, 0, 4, 3]);
        assert_eq!(table.new_branches.unwrap(), [3, 0, 2, 1]);
        assert_eq!(table.unique_branches.unwrap(), [1, 0, 1, 1]);
    }

    #[test]
    fn an_iteration_is_judged_without_the_trials_of_others() {
        let mut trials = four_trials();
        for trial in &mut trials[2..] {
            trial.iteration = IterationNumber(2);
        }

        let table = table(trials, Some(2));

        assert_eq!(table.id, [TrialId(3), TrialId(4)]);
        assert_eq!(table.new_branches.unwrap(), [4, 1]);
        assert_eq!(table.unique_branches.unwrap(), [2, 1]);
    }

    #[test]
    fn a_trial_without_its_branch_set_leaves_new_and_unique_unknown() {
        let mut trials = four_trials();
        trials[0].branches = None;

        let table = table(trials, None);

        assert_eq!((table.new_branches, table.unique_branches), (None, None));
        assert_eq!(table.coverage, [3, 0, 4, 3]);
    }

    #[test]
    fn values_are_listed_once_and_only_for_the_trials_asked_for() {
        let values = ["dfs", "bfs", "unset", "bfs"].map(Value::guess).to_vec();
        let search = parameter("search", Kind::Categorical);
        let snapshot = configured(four_trials(), vec![(search, values)]);

        let table = ValueTable::new(&snapshot, TrialId(2));

        assert_eq!(table.id, [2, 3, 4].map(TrialId));
        let search = &table.parameters[0];
        assert_eq!(search.values, [Value::Text("bfs".into()), Value::Unset]);
        assert_eq!(search.codes, [0, 1, 0]);
    }
}
