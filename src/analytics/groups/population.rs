//! A campaign's trials, indexed once so that every question about a group is a pass over bits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ParameterColumn;
use super::members::Members;
use crate::analytics::incidence::Incidence;
use crate::analytics::novelty::Novelty;
use crate::analytics::{NoBranchSets, Snapshot};
use crate::coverage::{BranchId, BranchSet};
use crate::model::{AccByOrigin, FinishedTrial, IterationNumber, TrialId};

/// All the trials of a campaign, from which groups are drawn.
#[derive(Debug)]
pub struct Population {
    snapshot: Snapshot,
    /// A trial without a branch set has an empty row.
    pub(in crate::analytics) incidence: Incidence,
    /// For each column of `incidence`, the trials that covered its branch.
    holders: Vec<FixedBitSet>,
    without_sets: Members,
    /// Most of the cost of an index, and only comparisons need them.
    parameters: OnceLock<Vec<ParameterColumn>>,
    /// By the exemplars of a clustering.
    pub(super) assignments: Mutex<HashMap<Vec<TrialId>, Assignment>>,
}

/// What a group of trials achieved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GroupFigures {
    pub size: u32,
    pub n_failed: u32,
    /// The least, mean and greatest coverage of a trial. Null for an empty group.
    #[schema(required)]
    pub min: Option<u32>,
    #[schema(required)]
    pub mean: Option<f64>,
    #[schema(required)]
    pub max: Option<u32>,
    /// The branches that any member covered. Null without branch sets.
    #[schema(required)]
    pub acc: Option<u32>,
    /// Who in the campaign covered them first. Null where `acc` is.
    #[serde(default)]
    #[schema(required)]
    pub acc_by_origin: Option<AccByOrigin>,
}

impl Population {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self::with_incidence(snapshot, Incidence::of)
    }

    /// The same as [`Self::new`] for a later snapshot, without unpacking the old trials' sets again.
    pub fn grown(&self, snapshot: &Snapshot) -> Self {
        let known_row = |at: usize| {
            let old = self.position(snapshot.trials[at].id)?;
            Arc::ptr_eq(&self.snapshot.trials[old], &snapshot.trials[at])
                .then(|| &self.incidence.rows[old])
        };
        Self::with_incidence(snapshot, |sets| {
            Incidence::reusing(sets, self.incidence.columns.clone(), known_row)
        })
    }

    fn with_incidence(
        snapshot: &Snapshot,
        incidence_of: impl FnOnce(&[&BranchSet]) -> Incidence,
    ) -> Self {
        let trials = &snapshot.trials;
        let nothing = BranchSet::new();
        let sets = trials
            .iter()
            .map(|trial| trial.branches.as_ref().unwrap_or(&nothing))
            .collect_vec();
        let incidence = incidence_of(&sets);
        let without_sets = trials.iter().positions(|trial| trial.branches.is_none());
        Self {
            snapshot: snapshot.clone(),
            holders: incidence.transposed(),
            incidence,
            without_sets: Members::at(without_sets, trials.len()),
            parameters: OnceLock::new(),
            assignments: Mutex::default(),
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The trials of one iteration, or of all.
    pub fn scope(&self, iteration: Option<IterationNumber>) -> Members {
        let trials = &self.snapshot.trials;
        let within = |number| iteration.is_none_or(|wanted| number == wanted);
        self.members_at(trials.iter().positions(|trial| within(trial.iteration)))
    }

    pub fn trials<'a>(&'a self, members: &'a Members) -> impl Iterator<Item = &'a FinishedTrial> {
        members.positions().map(|position| self.trial(position))
    }

    pub fn ids(&self, members: &Members) -> Vec<TrialId> {
        self.trials(members).map(|trial| trial.id).collect()
    }

    pub fn figures(&self, members: &Members) -> GroupFigures {
        let coverage = self.trials(members).map(|t| t.coverage).collect_vec();
        let total: f64 = coverage.iter().copied().map(f64::from).sum();
        let acc = self.covered(members).ok().map(|it| self.origins_of(&it));
        GroupFigures {
            size: members.count(),
            n_failed: self.trials(members).filter(|trial| trial.failed()).count() as u32,
            min: coverage.iter().copied().min(),
            mean: (!coverage.is_empty()).then(|| total / coverage.len() as f64),
            max: coverage.iter().copied().max(),
            acc: acc.map(AccByOrigin::total),
            acc_by_origin: acc,
        }
    }

    fn origins_of(&self, covered: &FixedBitSet) -> AccByOrigin {
        let mut acc = AccByOrigin::default();
        for run in self
            .snapshot
            .contributions
            .iter()
            .filter(|it| !it.added.is_empty())
        {
            let added = self.incidence.columns.row(&run.added);
            acc.add(run.origin, covered.intersection_count(&added) as u32);
        }
        acc.klee += covered.count_ones(..) as u32 - acc.total();
        acc
    }

    pub(super) fn trial(&self, position: usize) -> &FinishedTrial {
        &self.snapshot.trials[position]
    }

    pub(super) fn position(&self, trial: TrialId) -> Option<usize> {
        let trials = &self.snapshot.trials;
        trials.binary_search_by_key(&trial, |trial| trial.id).ok()
    }

    pub(super) fn members_at(&self, positions: impl IntoIterator<Item = usize>) -> Members {
        Members::at(positions, self.snapshot.trials.len())
    }

    pub(in crate::analytics) fn parameters(&self) -> &[ParameterColumn] {
        if let Some(columns) = self.parameters.get() {
            return columns;
        }
        // Outside the cell: a thread that waits for rayon takes other work, which may lead back here.
        let columns = self
            .snapshot
            .space
            .parameters
            .par_iter()
            .map(|parameter| ParameterColumn::new(&self.snapshot, parameter))
            .collect();
        self.parameters.get_or_init(|| columns)
    }

    pub(in crate::analytics) fn require_sets(&self, members: &Members) -> Result<(), NoBranchSets> {
        match members.count_shared(&self.without_sets) {
            0 => Ok(()),
            _ => Err(NoBranchSets),
        }
    }

    /// The columns of the branches that any member covered.
    pub(in crate::analytics) fn covered(
        &self,
        members: &Members,
    ) -> Result<FixedBitSet, NoBranchSets> {
        self.require_sets(members)?;
        let mut covered = self.incidence.columns.empty_row();
        for position in members.positions() {
            covered.union_with(&self.incidence.rows[position]);
        }
        Ok(covered)
    }

    /// What each member covered first, or alone, among the members.
    pub(in crate::analytics) fn novelty(&self, members: &Members) -> Result<Novelty, NoBranchSets> {
        self.require_sets(members)?;
        let rows = members.positions().map(|at| &self.incidence.rows[at]);
        Ok(Novelty::of(rows.collect_vec().into_iter()))
    }

    /// The branches that any trial of the campaign covered, in the order of their ids.
    pub(in crate::analytics) fn covered_branches(&self) -> Vec<BranchId> {
        let branches = self.incidence.columns.branches();
        branches.iter().copied().sorted().collect()
    }

    /// How many members covered the branch.
    pub(in crate::analytics) fn hits(&self, branch: BranchId, members: &Members) -> u32 {
        self.holders_of(branch)
            .map_or(0, |holders| holders.intersection_count(&members.0) as u32)
    }

    /// The trials that covered any of the branches.
    pub(in crate::analytics) fn covering(
        &self,
        branches: impl IntoIterator<Item = BranchId>,
    ) -> Members {
        let mut members = self.members_at([]);
        for holders in branches.into_iter().filter_map(|id| self.holders_of(id)) {
            members.0.union_with(holders);
        }
        members
    }

    fn holders_of(&self, branch: BranchId) -> Option<&FixedBitSet> {
        Some(&self.holders[self.incidence.columns.position(branch)?])
    }
}

/// Each trial's nearest exemplar, or none if it covered nothing.
pub(super) type Assignment = Arc<[Option<TrialId>]>;
