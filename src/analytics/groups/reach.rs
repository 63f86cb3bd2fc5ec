//! What would add most to a group, and how few trials or tests reach all that it does.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Population;
use super::members::Members;
use crate::analytics::NoBranchSets;
use crate::coverage::{BranchSet, greedy_cover};
use crate::model::{TestId, TrialId};

/// A trial that covers branches which a group lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Complement {
    pub trial: TrialId,
    pub coverage: u32,
    /// The branches that it alone would add to the group.
    pub gain: u32,
}

/// One trial of a smallest set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TrialPick {
    pub trial: TrialId,
    /// The branches that it adds to the earlier picks.
    pub gain: u32,
    /// Acc of the picks up to this one.
    pub acc: u32,
}

/// One test of a smallest set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TestPick {
    pub test: TestId,
    pub trial: TrialId,
    /// The branches that it adds to the earlier picks.
    pub gain: u32,
    /// Acc of the picks up to this one.
    pub acc: u32,
}

impl Population {
    /// Up to `limit` trials of `scope` that would add most to the group, each on its own.
    pub fn complements(
        &self,
        group: &Members,
        scope: &Members,
        limit: usize,
    ) -> Result<Vec<Complement>, NoBranchSets> {
        let covered = self.covered(group)?;
        Ok(scope
            .without(group)
            .positions()
            .map(|at| Complement {
                trial: self.trial(at).id,
                coverage: self.trial(at).coverage,
                gain: self.incidence.rows[at].difference_count(&covered) as u32,
            })
            .filter(|complement| complement.gain > 0)
            .k_smallest_by_key(limit, |found| (Reverse(found.gain), found.trial))
            .collect())
    }

    /// Few members that together reach the group's Acc, picked greedily.
    pub fn fewest_trials(&self, group: &Members) -> Result<Vec<TrialPick>, NoBranchSets> {
        self.require_sets(group)?;
        let sets = self
            .trials(group)
            .filter_map(|trial| Some((trial.id, trial.branches.as_ref()?)));
        let picks = picks(sets).map(|(trial, gain, acc)| TrialPick { trial, gain, acc });
        Ok(picks.collect())
    }

    pub(in crate::analytics) fn is_member(&self, trial: TrialId, group: &Members) -> bool {
        self.position(trial).is_some_and(|at| group.0.contains(at))
    }
}

/// Few tests that together reach what all of these do, picked greedily.
pub fn fewest_tests(tests: &[(TestId, TrialId, BranchSet)]) -> Vec<TestPick> {
    let sets = tests
        .iter()
        .map(|(test, trial, set)| ((*test, *trial), set));
    picks(sets)
        .map(|((test, trial), gain, acc)| TestPick {
            test,
            trial,
            gain,
            acc,
        })
        .collect()
}

/// The owners of a greedy cover's sets, each with its gain and the Acc so far.
fn picks<'a, Owner: Copy>(
    sets: impl Iterator<Item = (Owner, &'a BranchSet)>,
) -> impl Iterator<Item = (Owner, u32, u32)> {
    let (owners, sets): (Vec<_>, Vec<_>) = sets.unzip();
    greedy_cover(sets).into_iter().scan(0, move |acc, pick| {
        *acc += pick.gain;
        Some((owners[pick.index], pick.gain, *acc))
    })
}
