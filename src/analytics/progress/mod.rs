//! How coverage grew: over trials, over time and from one iteration to the next.

mod figures;
mod outlook;
mod tally;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub use figures::{Figures, figures};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
pub use outlook::Outlook;
use serde::{Deserialize, Serialize};
pub use tally::Tally;
use utoipa::ToSchema;

use super::groups::Population;
use super::novelty::Novelty;
use crate::model::{FinishedTrial, IterationNumber, TrialId};

/// The growth of coverage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub figures: Figures,
    pub by_trial: ProgressByTrial,
    /// Null for an import that does not say when its trials finished, or what Acc was then.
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

/// The progress of one iteration on its own, or of the whole campaign.
pub fn progress(population: &Population, iteration: Option<IterationNumber>) -> Progress {
    let campaign = TrialSpan {
        trials: &population.snapshot().trials,
        rows: &population.incidence.rows,
    };
    let part = iteration.map_or(campaign, |number| campaign.slice(campaign.span_of(number)));
    let trials = part.trials;

    let acc = part.acc_curve();
    let novelty = part.known_rows().map(|rows| Novelty::of(rows.iter()));
    let outlook = novelty.as_ref().and_then(Outlook::estimate);
    let (new_branches, unique_branches) = match novelty {
        Some(novelty) => (Some(novelty.new_branches), Some(novelty.unique_branches)),
        // An import without branch sets may still state how its Acc grew.
        None => (acc.as_deref().map(increments), None),
    };
    let iterations = trials
        .iter()
        .map(|trial| trial.iteration)
        .dedup()
        .map(|number| IterationProgress::of(part, number, new_branches.as_deref()))
        .collect();
    Progress {
        figures: Figures::with_acc(trials, acc.as_deref().map(final_acc)),
        by_trial: ProgressByTrial {
            id: trials.iter().map(|trial| trial.id).collect(),
            coverage: trials.iter().map(|trial| trial.coverage).collect(),
            acc,
            new_branches,
            unique_branches,
        },
        by_time: ProgressByTime::of(part),
        iterations,
        outlook,
    }
}

impl IterationProgress {
    fn of(whole: TrialSpan, number: IterationNumber, new_branches: Option<&[u32]>) -> Self {
        let span = whole.span_of(number);
        let part = whole.slice(span.clone());
        let coverage = || part.trials.iter().map(|trial| trial.coverage);
        let ends = part.trials.iter().filter_map(|trial| trial.finished_after);
        let acc = part.acc_curve();
        Self {
            number,
            offset: span.start as u32,
            figures: Figures::with_acc(part.trials, acc.as_deref().map(final_acc)),
            mean_coverage: coverage().map(f64::from).sum::<f64>() / span.len() as f64,
            best_coverage: coverage().max().unwrap_or(0),
            acc,
            new_branches: new_branches.map(|new| new[span].iter().sum()),
            finished_after: ends.reduce(f64::max),
        }
    }
}

impl ProgressByTime {
    fn of(part: TrialSpan) -> Option<Self> {
        let ends = part.trials.iter().map(|trial| trial.finished_after);
        let ends = ends.collect::<Option<Vec<_>>>()?;
        let order = (0..ends.len()).sorted_by(|&a, &b| ends[a].total_cmp(&ends[b]));
        let order = order.collect_vec();
        let acc = match part.known_rows() {
            Some(rows) => running_acc(order.iter().map(|&trial| &rows[trial])),
            // A stated Acc is in the order of the trials, so they must have finished in that order.
            None => part.acc_curve().filter(|_| order.is_sorted())?,
        };
        let (seconds, acc) = (0..acc.len())
            .filter(|&k| k == 0 || k + 1 == acc.len() || acc[k] > acc[k - 1])
            .map(|k| (ends[order[k]], acc[k]))
            .unzip();
        Some(Self { seconds, acc })
    }
}

/// Trials that follow each other, and their branches as rows of bits.
#[derive(Clone, Copy)]
struct TrialSpan<'a> {
    trials: &'a [Arc<FinishedTrial>],
    rows: &'a [FixedBitSet],
}

impl<'a> TrialSpan<'a> {
    fn span_of(self, iteration: IterationNumber) -> Range<usize> {
        let start = self.trials.partition_point(|t| t.iteration < iteration);
        start..self.trials.partition_point(|t| t.iteration <= iteration)
    }

    fn slice(self, span: Range<usize>) -> Self {
        Self {
            trials: &self.trials[span.clone()],
            rows: &self.rows[span],
        }
    }

    fn known_rows(self) -> Option<&'a [FixedBitSet]> {
        let all_known = self.trials.iter().all(|trial| trial.branches.is_some());
        all_known.then_some(self.rows)
    }

    /// `Acc_k`, for k from 1.
    fn acc_curve(self) -> Option<Vec<u32>> {
        match self.known_rows() {
            Some(rows) => Some(running_acc(rows.iter())),
            None => (1..=self.trials.len())
                .map(|k| figures::stated_acc(&self.trials[k - 1], k))
                .collect(),
        }
    }
}

fn running_acc<'a>(rows: impl Iterator<Item = &'a FixedBitSet>) -> Vec<u32> {
    let mut covered = FixedBitSet::new();
    rows.map(|row| {
        covered.union_with(row);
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
