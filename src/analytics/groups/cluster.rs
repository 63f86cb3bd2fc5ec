//! Automatic groups: k-medoids under Jaccard distance.
//!
//! A cluster is known by its medoid, a real trial, so a later trial joins one without a new fit.

use std::cmp::Reverse;
use std::sync::{Arc, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;

use super::members::Members;
use super::population::Assignment;
use super::rule::MOST_CLUSTERS;
use super::{GroupRule, Population};
use crate::analytics::NoBranchSets;
use crate::analytics::distance::{Distance, Ruler, distinct_sample};
use crate::model::TrialId;

const MOST_CLUSTERS_UNASKED: usize = 8;
const SAMPLE: usize = 1000;

/// Why trials cannot be clustered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClusterError {
    #[error("cannot make {0} clusters; ask for 2 to {MOST_CLUSTERS}")]
    Count(usize),
    #[error("{wanted} clusters need as many trials with distinct coverage, and there are {found}")]
    TooFewTrials { wanted: usize, found: usize },
    #[error(transparent)]
    NoBranchSets(#[from] NoBranchSets),
}

impl Population {
    /// One rule for each cluster, the largest first. Failed trials are in none.
    ///
    /// Without a `count`, it is the one from 2 to 8 with the best silhouette.
    pub fn cluster(
        &self,
        scope: &Members,
        count: Option<usize>,
    ) -> Result<Vec<GroupRule>, ClusterError> {
        let wanted = count.unwrap_or(2);
        if !(2..=MOST_CLUSTERS).contains(&wanted) {
            return Err(ClusterError::Count(wanted));
        }
        self.require_sets(scope)?;
        let (ids, sets) = distinct_sample(self.trials(scope), SAMPLE, self.snapshot().seed);
        let found = ids.len();
        let table = Ruler::table(&sets, Distance::Jaccard);
        let (_, medoids) = (wanted..=count.unwrap_or(MOST_CLUSTERS_UNASKED).min(found))
            .map(|count| medoids(&table, count))
            .map(|medoids| (silhouette(&table, &medoids), medoids))
            .min_by(|(a, _), (b, _)| b.total_cmp(a))
            .ok_or(ClusterError::TooFewTrials { wanted, found })?;
        let exemplars = partition(&table, &medoids)
            .iter()
            .zip(medoids)
            .sorted_by_key(|(cluster, _)| Reverse(cluster.len()))
            .map(|(_, medoid)| ids[medoid])
            .collect_vec();
        let rule = |&exemplar| GroupRule::Cluster {
            exemplar,
            exemplars: exemplars.clone(),
        };
        Ok(exemplars.iter().map(rule).collect())
    }

    /// The trials within `scope` to which `exemplar` is the nearest of `exemplars`.
    pub(super) fn nearest_to(
        &self,
        exemplar: TrialId,
        exemplars: &[TrialId],
        scope: &Members,
    ) -> Members {
        let nearest = self.assignment(exemplars);
        self.members_at(
            scope
                .positions()
                .filter(|&at| nearest[at] == Some(exemplar)),
        )
    }

    /// Each trial's nearest exemplar. It is remembered, since all clusters of one fit ask for it.
    fn assignment(&self, exemplars: &[TrialId]) -> Assignment {
        let known = || {
            self.assignments
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(assignment) = known().get(exemplars) {
            return Arc::clone(assignment);
        }
        let rows = &self.incidence.rows;
        let positions = exemplars.iter().filter_map(|id| self.position(*id));
        let positions = positions.collect_vec();
        let assignment: Assignment = (0..rows.len())
            .into_par_iter()
            .map(|at| {
                let size = rows[at].count_ones(..) as f32;
                let nearest = cheapest(positions.iter().copied(), |exemplar| {
                    let shared = rows[at].intersection_count(&rows[exemplar]) as f32;
                    let other = self.trial(exemplar).coverage as f32;
                    Distance::Jaccard.dissimilarity(shared, size, other)
                });
                nearest.filter(|_| size > 0.0).map(|at| self.trial(at).id)
            })
            .collect();
        known().insert(exemplars.to_vec(), Arc::clone(&assignment));
        assignment
    }
}

/// Picks medoids greedily, then moves each to the middle of its cluster until none moves.
fn medoids(table: &[Vec<f32>], count: usize) -> Vec<usize> {
    const MOST_ROUNDS: usize = 30;
    let mut medoids = Vec::new();
    let mut gaps = vec![f32::MAX; table.len()];
    for _ in 0..count {
        let candidates = (0..table.len()).filter(|point| !medoids.contains(point));
        let Some(best) = cheapest(candidates, |point| {
            table[point].iter().zip(&gaps).map(|(a, b)| a.min(*b)).sum()
        }) else {
            break;
        };
        for (gap, to_best) in gaps.iter_mut().zip(&table[best]) {
            *gap = gap.min(*to_best);
        }
        medoids.push(best);
    }
    for _ in 0..MOST_ROUNDS {
        let moved = partition(table, &medoids)
            .iter()
            .filter_map(|cluster| {
                cheapest(cluster.iter().copied(), |point| {
                    total(&table[point], cluster)
                })
            })
            .collect_vec();
        if moved == medoids {
            break;
        }
        medoids = moved;
    }
    medoids
}

fn partition(table: &[Vec<f32>], medoids: &[usize]) -> Vec<Vec<usize>> {
    let mut clusters = vec![Vec::new(); medoids.len()];
    for (point, row) in table.iter().enumerate() {
        if let Some(nearest) = cheapest(0..medoids.len(), |cluster| row[medoids[cluster]]) {
            clusters[nearest].push(point);
        }
    }
    clusters
}

/// Rousseeuw's mean silhouette: near 1 if points are far closer to their own cluster than the next.
fn silhouette(table: &[Vec<f32>], medoids: &[usize]) -> f32 {
    let clusters = partition(table, medoids);
    let mut sum = 0.0;
    for own in clusters.iter().filter(|cluster| cluster.len() > 1) {
        for row in own.iter().map(|&point| &table[point]) {
            let within = total(row, own) / (own.len() - 1) as f32;
            let to_next = clusters
                .iter()
                .filter(|other| *other != own)
                .map(|other| total(row, other) / other.len() as f32)
                .fold(f32::MAX, f32::min);
            sum += (to_next - within) / to_next.max(within);
        }
    }
    sum / table.len() as f32
}

fn total(distances: &[f32], points: &[usize]) -> f32 {
    points.iter().map(|&point| distances[point]).sum()
}

/// The earliest among equals.
fn cheapest(choices: impl Iterator<Item = usize>, cost: impl Fn(usize) -> f32) -> Option<usize> {
    choices
        .map(|choice| (cost(choice), choice))
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
        .map(|(_, choice)| choice)
}
