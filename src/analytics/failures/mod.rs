//! Why trials covered nothing: by cause, and by the values, ranges and pairs that go with it.

mod search;

use rayon::prelude::*;
mod suspect;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::fmt;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Snapshot;
use super::bins::{columns, label, positions};
use super::circumstances::Circumstances;
use super::stats::Proportion;
use crate::model::{FinishedTrial, Outcome, OutcomeKind, TrialId};
use crate::space::{Combination, Condition};
pub(super) use search::{FoundPattern, PatternSearch, failing_among};
pub(super) use suspect::{RangeEnd, Suspect, suspects};

/// No test could convict a condition with fewer trials, and each suspect weakens the others' tests.
const FEWEST_TRIALS: usize = 3;

/// The trials that covered no branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Failures {
    pub overall: FailureRate,
    /// The commonest first.
    pub causes: Vec<FailureCause>,
    /// What goes with failing, the most failures first. None is an echo of the others.
    pub patterns: Vec<FailurePattern>,
    /// The failed trials that match no pattern.
    pub unexplained: u32,
}

/// How many of some trials failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FailureRate {
    pub failed: u32,
    pub trials: u32,
    /// From 0 to 1.
    pub rate: f64,
    /// The lower end of Wilson's 95% interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// The failed trials that ended in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FailureCause {
    pub kind: OutcomeKind,
    pub trials: u32,
    /// The first of them.
    pub example_trial: TrialId,
    pub example: Outcome,
}

/// A value, a range or a pair of them whose trials fail more often than chance explains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FailurePattern {
    /// One condition, or two that hold together.
    pub combination: Combination,
    /// Such as `optimize=true and watchdog=true`.
    pub label: String,
    pub matching: FailureRate,
    pub others: FailureRate,
    /// Fisher's one-sided p, times twice the number of patterns of its size tried, without other patterns' trials.
    pub adjusted_p: f64,
    /// How its failed trials ended, the commonest way first.
    pub causes: Vec<FailureCause>,
    /// For a pair, each of its two conditions.
    pub parts: Vec<FailurePart>,
    /// The counts in a plain sentence.
    pub summary: String,
}

/// One condition of a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FailurePart {
    pub parameter: String,
    pub condition: Condition,
    /// The trials that meet this condition.
    pub matching: FailureRate,
    /// Those of them that do not meet the pair's other condition.
    pub alone: FailureRate,
    /// The trials that do not meet it.
    pub others: FailureRate,
}

pub fn failures(snapshot: &Snapshot) -> Failures {
    let failed = positions(&snapshot.trials, |trial| trial.failed());
    let columns = columns(snapshot);
    let suspects = columns
        .par_iter()
        .flat_map_iter(|column| suspects(column, FEWEST_TRIALS));
    let circumstances = Circumstances::of(&snapshot.trials);
    let findings = PatternSearch::new(suspects.collect(), &failed, circumstances.as_ref()).run();

    let mut unexplained = failed.clone();
    for finding in &findings {
        unexplained.difference_with(&finding.trials);
    }
    let patterns = findings
        .iter()
        .map(|finding| pattern(snapshot, &failed, finding))
        .sorted_by_key(|pattern| Reverse(pattern.matching.failed));
    Failures {
        overall: Proportion::new(failed.count_ones(..) as u32, failed.len() as u32).into(),
        causes: causes(snapshot, &failed),
        patterns: patterns.collect(),
        unexplained: unexplained.count_ones(..) as u32,
    }
}

fn pattern(snapshot: &Snapshot, failed: &FixedBitSet, finding: &FoundPattern) -> FailurePattern {
    let rate = |trials: &FixedBitSet| FailureRate::from(failing_among(trials, failed));
    let rate_outside = |trials: &FixedBitSet| {
        let mut others = trials.clone();
        others.toggle_range(..);
        rate(&others)
    };
    let parts = finding
        .suspects
        .iter()
        .map(|suspect| FailurePart {
            parameter: suspect.column.parameter.name.clone(),
            condition: suspect.condition.clone(),
            matching: rate(&suspect.trials),
            alone: rate(&(&suspect.trials ^ &finding.trials)),
            others: rate_outside(&suspect.trials),
        })
        .sorted_by(|a, b| a.parameter.cmp(&b.parameter))
        .collect_vec();
    let conditions = parts
        .iter()
        .map(|part| (part.parameter.clone(), part.condition.clone()));
    let label = parts.iter().map(FailurePart::label).join(" and ");
    let (matching, others) = (rate(&finding.trials), rate_outside(&finding.trials));
    FailurePattern {
        combination: Combination(conditions.collect()),
        summary: contrast(&label, matching, others) + ".",
        label,
        matching,
        others,
        adjusted_p: finding.adjusted_p,
        causes: causes(snapshot, &(&finding.trials & failed)),
        parts: if parts.len() > 1 { parts } else { Vec::new() },
    }
}

fn causes(snapshot: &Snapshot, failed: &FixedBitSet) -> Vec<FailureCause> {
    let trials = failed.ones().map(|trial| &*snapshot.trials[trial]);
    let cause = |(kind, trials): (OutcomeKind, Vec<&FinishedTrial>)| FailureCause {
        kind,
        trials: trials.len() as u32,
        example_trial: trials[0].id,
        example: trials[0].outcome.clone(),
    };
    let by_kind = trials.into_group_map_by(|trial| trial.outcome.kind());
    let causes = by_kind.into_iter().map(cause);
    causes
        .sorted_by_key(|cause| (Reverse(cause.trials), cause.kind))
        .collect()
}

/// A clause that sets the failures of some trials against those of the rest.
pub(super) fn contrast(label: &str, matching: FailureRate, others: FailureRate) -> String {
    format!("{matching} trials with {label} failed, against {others} others")
}

impl FailurePart {
    pub(super) fn label(&self) -> String {
        format!("{}={}", self.parameter, label(&self.condition))
    }
}

impl From<Proportion> for FailureRate {
    fn from(failing: Proportion) -> Self {
        let [low, high] = failing.wilson_interval();
        Self {
            failed: failing.hits,
            trials: failing.total,
            rate: failing.rate(),
            low,
            high,
        }
    }
}

impl From<FailureRate> for Proportion {
    fn from(rate: FailureRate) -> Self {
        Self::new(rate.failed, rate.trials)
    }
}

impl fmt::Display for FailureRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.failed, self.trials)
    }
}
