//! How coverage grew: over trials, over time and from one iteration to the next.

mod figures;
mod outlook;
mod tally;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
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
use crate::coverage::BranchSet;
use crate::model::{
    AccByOrigin, BranchOrigin, Contributions, FinishedTrial, IterationNumber, TrialId,
};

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
    /// The origins of each entry of `acc`. Null if every branch is KLEE's.
    #[serde(default)]
    #[schema(required)]
    pub acc_by_origin: Option<Vec<AccByOrigin>>,
    /// The branches that no earlier trial or example covered. Null where `acc` is.
    #[schema(required)]
    pub new_branches: Option<Vec<u32>>,
    /// The branches that no other trial covered, nor an example before it. Null without branch sets.
    #[schema(required)]
    pub unique_branches: Option<Vec<u32>>,
}

/// The steps of Acc on the campaign's clock: each moment when it rose, and the latest trial's end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProgressByTime {
    pub seconds: Vec<f64>,
    pub acc: Vec<u32>,
    /// The origins of each entry of `acc`. Null if every branch is KLEE's.
    #[serde(default)]
    #[schema(required)]
    pub acc_by_origin: Option<Vec<AccByOrigin>>,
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
    let snapshot = population.snapshot();
    let none = Contributions::default();
    let others = iteration.map_or(&snapshot.contributions, |_| &none);
    let own_rows = rows_without(population, |trial| &trial.inherited);
    let campaign = TrialSpan {
        trials: &snapshot.trials,
        rows: &own_rows,
    };
    let own = iteration.map_or(campaign, |number| campaign.slice(campaign.span_of(number)));
    // Beside other runs, the trials have the branches that they covered first.
    let of_others = others.added();
    let first_rows = (!of_others.is_empty()).then(|| rows_without(population, |_| &of_others));
    let part = TrialSpan {
        rows: first_rows.as_deref().unwrap_or(own.rows),
        ..own
    };
    let trials = part.trials;

    let is_known = of_others.is_empty() || part.known_rows().is_some();
    let acc = part.acc_curve().filter(|_| is_known);
    let novelty = part.known_rows().map(|rows| Novelty::of(rows.iter()));
    let had_seeds = trials.iter().any(|trial| trial.seed.is_some());
    let outlook = novelty
        .as_ref()
        .and_then(|it| Outlook::estimate(it, had_seeds));
    let (new_branches, unique_branches) = match novelty {
        Some(novelty) => (Some(novelty.new_branches), Some(novelty.unique_branches)),
        // An import without branch sets may still state how its Acc grew.
        None => (acc.as_deref().map(increments), None),
    };
    let iterations = trials
        .iter()
        .map(|trial| trial.iteration)
        .dedup()
        .map(|number| IterationProgress::of(own, number, new_branches.as_deref()))
        .collect();
    let total = acc.as_deref().map(|acc| others.acc(final_acc(acc)));
    let with_others = |acc: Vec<u32>| {
        let steps = (1..).zip(acc);
        columns_of(
            steps
                .map(|(k, klee)| others.acc_after_trials(k, klee))
                .collect(),
        )
    };
    let (acc, acc_by_origin) = acc.map(with_others).unzip();
    Progress {
        figures: Figures::with_acc(trials, total),
        by_trial: ProgressByTrial {
            id: trials.iter().map(|trial| trial.id).collect(),
            coverage: trials.iter().map(|trial| trial.coverage).collect(),
            acc,
            acc_by_origin: acc_by_origin.flatten(),
            new_branches,
            unique_branches,
        },
        by_time: is_known.then(|| ProgressByTime::of(part, others)).flatten(),
        iterations,
        outlook,
    }
}

/// Each trial's row, less some of its branches.
fn rows_without<'a>(
    population: &'a Population,
    dropped: impl Fn(&'a FinishedTrial) -> &'a BranchSet,
) -> Cow<'a, [FixedBitSet]> {
    let mut rows = Cow::from(&population.incidence.rows[..]);
    let nothing = BranchSet::new();
    let mut mask = (&nothing, FixedBitSet::new());
    for (position, trial) in population.snapshot().trials.iter().enumerate() {
        let dropped = dropped(trial);
        if !dropped.is_empty() {
            if !std::ptr::eq(mask.0, dropped) {
                mask = (dropped, population.incidence.columns.row(dropped));
            }
            rows.to_mut()[position].difference_with(&mask.1);
        }
    }
    rows
}

/// Acc, and its origins unless they are KLEE alone.
fn columns_of(curve: Vec<AccByOrigin>) -> (Vec<u32>, Option<Vec<AccByOrigin>>) {
    let totals = curve.iter().map(|acc| acc.total()).collect();
    let is_mixed = curve.last().is_some_and(|acc| acc.is_mixed());
    (totals, is_mixed.then_some(curve))
}

impl IterationProgress {
    fn of(whole: TrialSpan, number: IterationNumber, new_branches: Option<&[u32]>) -> Self {
        let span = whole.span_of(number);
        let part = whole.slice(span.clone());
        let coverage = || part.trials.iter().map(|trial| trial.own_coverage());
        let ends = part.trials.iter().filter_map(|trial| trial.finished_after);
        let acc = part.acc_curve();
        let total = acc.as_deref().map(final_acc).map(AccByOrigin::of_klee);
        Self {
            number,
            offset: span.start as u32,
            figures: Figures::with_acc(part.trials, total),
            mean_coverage: coverage().map(f64::from).sum::<f64>() / span.len() as f64,
            best_coverage: coverage().max().unwrap_or(0),
            acc,
            new_branches: new_branches.map(|new| new[span].iter().sum()),
            finished_after: ends.reduce(f64::max),
        }
    }
}

impl ProgressByTime {
    fn of(part: TrialSpan, others: &Contributions) -> Option<Self> {
        let ends = part.trials.iter().map(|trial| trial.finished_after);
        let ends = ends.collect::<Option<Vec<_>>>()?;
        let order = (0..ends.len()).sorted_by(|&a, &b| ends[a].total_cmp(&ends[b]));
        let order = order.collect_vec();
        let acc = match part.known_rows() {
            Some(rows) => running_acc(order.iter().map(|&trial| &rows[trial])),
            // A stated Acc is in the order of the trials, so they must have finished in that order.
            None => part.acc_curve().filter(|_| order.is_sorted())?,
        };
        let of_trials = increments(&acc).into_iter().enumerate();
        let of_trials = of_trials
            .filter(|&(k, rise)| k == 0 || k + 1 == acc.len() || rise > 0)
            .map(|(k, rise)| (ends[order[k]], BranchOrigin::Klee, rise));
        // As with trials, the last to use a worker shows how far the curve goes.
        let last = others
            .iter()
            .enumerate()
            .filter(|(_, it)| it.run.seconds > 0.0)
            .last()
            .map(|(k, _)| k);
        let of_others = others
            .iter()
            .enumerate()
            .filter(|(k, it)| Some(*k) == last || !it.added.is_empty());
        let of_others = of_others.map(|(_, it)| (it.run.finished_after, it.origin, it.added.len()));
        let mut reached = AccByOrigin::default();
        let (seconds, curve) = of_others
            .merge_by(of_trials, |a, b| a.0 <= b.0)
            .map(|(moment, origin, rise)| {
                reached.add(origin, rise);
                (moment, reached)
            })
            .unzip();
        let (acc, acc_by_origin) = columns_of(curve);
        Some(Self {
            seconds,
            acc,
            acc_by_origin,
        })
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
