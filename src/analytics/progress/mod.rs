//! How coverage grew: over trials, over time and from one iteration to the next.

mod figures;
mod outlook;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use figures::{Figures, figures};
use itertools::Itertools;
pub use outlook::Outlook;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Snapshot;
use super::incidence::Incidence;
use crate::trial::{FinishedTrial, IterationNumber, TrialId};

/// The growth of coverage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub figures: Figures,
    pub by_trial: ProgressByTrial,
    /// Null without branch sets, or if a trial does not say when it finished.
    #[schema(required)]
    pub by_time: Option<ProgressByTime>,
    pub iterations: Vec<IterationProgress>,
    /// Null without branch sets, or with fewer than ten trials.
    #[schema(required)]
    pub outlook: Option<Outlook>,
}

/// Columns with one entry for each trial, in the order trials were proposed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProgressByTrial {
    pub id: Vec<TrialId>,
    pub coverage: Vec<u32>,
    /// `Acc_k`, for k from 1. Null for an import that does not say.
    #[schema(required)]
    pub acc: Option<Vec<u32>>,
    /// The branches that no earlier trial covered. Null where `acc` is.
    #[schema(required)]
    pub new_branches: Option<Vec<u32>>,
    /// The branches that no other trial covered. Null without branch sets.
    #[schema(required)]
    pub unique_branches: Option<Vec<u32>>,
}

/// The steps of Acc on the campaign's clock: each moment when it rose, and the latest trial's end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProgressByTime {
    pub seconds: Vec<f64>,
    pub acc: Vec<u32>,
}

/// One iteration, on its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct IterationProgress {
    pub number: IterationNumber,
    /// Where its trials start in the columns of `by_trial`.
    pub offset: u32,
    pub figures: Figures,
    pub mean_coverage: f64,
    pub best_coverage: u32,
    /// `Acc_k` of its own trials, for k from 1.
    #[schema(required)]
    pub acc: Option<Vec<u32>>,
    /// The branches that no earlier iteration covered.
    #[schema(required)]
    pub new_branches: Option<u32>,
    /// The campaign's clock when its last trial finished.
    #[schema(required)]
    pub finished_after: Option<f64>,
}

pub fn progress(snapshot: &Snapshot) -> Progress {
    let trials = &snapshot.trials[..];
    let incidence = snapshot.branch_sets().ok().map(|sets| Incidence::of(&sets));
    let incidence = incidence.as_ref();

    let acc = acc_curve(trials, incidence, 0..trials.len());
    let new_branches = acc.as_deref().map(increments);
    let rare = incidence.map(RareBranches::of);
    let outlook = rare
        .as_ref()
        .zip(new_branches.as_ref())
        .and_then(|(rare, new)| Outlook::estimate(new, &rare.unique_by_trial, rare.seen_twice));
    let iterations = iteration_spans(trials)
        .map(|span| iteration_progress(trials, incidence, new_branches.as_deref(), span))
        .collect();
    Progress {
        figures: Figures::with_acc(trials, acc.as_deref().map(final_acc)),
        by_trial: ProgressByTrial {
            id: trials.iter().map(|trial| trial.id).collect(),
            coverage: trials.iter().map(|trial| trial.coverage).collect(),
            acc,
            new_branches,
            unique_branches: rare.map(|rare| rare.unique_by_trial),
        },
        by_time: incidence.and_then(|incidence| by_time(trials, incidence)),
        iterations,
        outlook,
    }
}

fn iteration_spans(trials: &[Arc<FinishedTrial>]) -> impl Iterator<Item = Range<usize>> {
    trials
        .chunk_by(|a, b| a.iteration == b.iteration)
        .scan(0, |end, iteration| {
            *end += iteration.len();
            Some(*end - iteration.len()..*end)
        })
}

fn iteration_progress(
    all: &[Arc<FinishedTrial>],
    incidence: Option<&Incidence>,
    new_branches: Option<&[u32]>,
    span: Range<usize>,
) -> IterationProgress {
    let trials = &all[span.clone()];
    let coverage = || trials.iter().map(|trial| trial.coverage);
    let acc = acc_curve(all, incidence, span.clone());
    IterationProgress {
        number: trials[0].iteration,
        offset: span.start as u32,
        figures: Figures::with_acc(trials, acc.as_deref().map(final_acc)),
        mean_coverage: coverage().map(f64::from).sum::<f64>() / trials.len() as f64,
        best_coverage: coverage().max().unwrap_or(0),
        acc,
        new_branches: new_branches.map(|new| new[span].iter().sum()),
        finished_after: trials
            .iter()
            .filter_map(|trial| trial.finished_after)
            .reduce(f64::max),
    }
}

/// `Acc_k` of a span of the trials. `incidence` is that of them all, if they all have sets.
fn acc_curve(
    trials: &[Arc<FinishedTrial>],
    incidence: Option<&Incidence>,
    span: Range<usize>,
) -> Option<Vec<u32>> {
    if let Some(incidence) = incidence {
        return Some(running_acc(incidence, span));
    }
    // An import without sets may have been continued, and its later iterations have them.
    let trials = &trials[span];
    let sets: Option<Vec<_>> = trials.iter().map(|trial| trial.branches.as_ref()).collect();
    match sets {
        Some(sets) => Some(running_acc(&Incidence::of(&sets), 0..sets.len())),
        None => (1..=trials.len())
            .map(|k| figures::stated_acc(&trials[..k]))
            .collect(),
    }
}

fn running_acc(incidence: &Incidence, order: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut covered = incidence.columns.empty_row();
    order
        .map(|trial| {
            covered.union_with(&incidence.rows[trial]);
            covered.count_ones(..) as u32
        })
        .collect()
}

fn final_acc(curve: &[u32]) -> u32 {
    curve.last().copied().unwrap_or(0)
}

fn increments(curve: &[u32]) -> Vec<u32> {
    itertools::chain(&[0], curve)
        .zip(curve)
        .map(|(before, after)| after.saturating_sub(*before))
        .collect()
}

fn by_time(trials: &[Arc<FinishedTrial>], incidence: &Incidence) -> Option<ProgressByTime> {
    let ends: Vec<f64> = trials
        .iter()
        .map(|trial| trial.finished_after)
        .collect::<Option<_>>()?;
    let order = (0..ends.len())
        .sorted_by(|&a, &b| ends[a].total_cmp(&ends[b]))
        .collect_vec();
    let acc = running_acc(incidence, order.iter().copied());
    let (seconds, acc) = (0..acc.len())
        .filter(|&k| k == 0 || k + 1 == acc.len() || acc[k] > acc[k - 1])
        .map(|k| (ends[order[k]], acc[k]))
        .unzip();
    Some(ProgressByTime { seconds, acc })
}

/// The branches that exactly one trial covered, and those that exactly two did.
struct RareBranches {
    unique_by_trial: Vec<u32>,
    seen_twice: u32,
}

impl RareBranches {
    fn of(incidence: &Incidence) -> Self {
        let [mut once, mut twice, mut thrice] = [(); 3].map(|()| incidence.columns.empty_row());
        for row in &incidence.rows {
            thrice |= &twice & row;
            twice |= &once & row;
            once |= row;
        }
        Self {
            unique_by_trial: incidence
                .rows
                .iter()
                .map(|row| row.difference_count(&twice) as u32)
                .collect(),
            seen_twice: twice.difference_count(&thrice) as u32,
        }
    }
}
