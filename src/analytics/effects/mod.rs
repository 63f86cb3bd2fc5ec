//! Which parameters matter, and what each of their values does.

mod objective;
#[cfg(test)]
mod tests;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Snapshot;
use super::bins::{Bin, ObservedValues, columns};
use super::circumstances::Circumstances;
use super::failures::{FailureRate, Failures};
use super::model::{Explanation, explain};
pub use super::model::{ModelFit, ModelVerdict};
use super::stats::{Moments, Proportion, first_greatest, welch};
use crate::space::{Condition, Kind, Value};
pub use objective::{Objective, ObjectiveUnavailable};

const HISTOGRAM_BARS: u32 = 16;
/// A value with fewer trials is not tested against another.
pub(super) const FEWEST_TRIALS_TO_COMPARE: u32 = 8;
/// The chance that any value of any parameter is wrongly said to beat its default.
const SIGNIFICANCE: f64 = 0.01;

/// The parameters' effects on one objective.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Effects {
    pub objective: Objective,
    /// The objectives that these trials can be scored by.
    pub available_objectives: Vec<Objective>,
    pub trials: u32,
    /// The objective's mean over all trials, from which effects are measured.
    pub mean: f64,
    /// The objective's standard deviation, among trials in equal circumstances.
    pub deviation: f64,
    /// What the trials' lengths, seeds and times explain. It is taken out before any value is
    /// credited. Null if there is no model, or for an import that does not record them.
    #[serde(default)]
    #[schema(required)]
    pub circumstances: Option<CircumstanceShare>,
    pub model: ModelFit,
    /// Bar `i` of every histogram counts the coverages from `i * histogram_step` up to the next bar.
    pub histogram_step: u32,
    /// The most important first.
    pub parameters: Vec<ParameterEffect>,
}

/// The part of the differences between trials that no configuration made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CircumstanceShare {
    /// Of the objective's variance, from 0 to 1.
    pub share: f64,
    /// The same in a plain sentence.
    pub summary: String,
}

impl CircumstanceShare {
    fn between(raw: Moments, levelled: Moments) -> Option<Self> {
        let share = (1.0 - levelled.variance()? / raw.variance()?).max(0.0);
        let summary = format!(
            "The trials' lengths, seeds and times explain {:.0}% of the variation. Effects are of the rest.",
            100.0 * share
        );
        Some(Self { share, summary })
    }
}

/// What one parameter does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ParameterEffect {
    pub name: String,
    pub kind: Kind,
    pub description: String,
    /// The value in the baseline trial.
    pub default: Value,
    /// Whether the space no longer tunes it.
    pub excluded: bool,
    /// Mean |SHAP|, in the objective's unit. Zero if there is no model.
    pub importance: f64,
    /// The values or ranges that were tried, in their order. A list counts for each of its items.
    pub values: Vec<ValueEffect>,
    /// For a repeated parameter, the same figures by how many times it was given.
    pub repeats: Vec<ValueEffect>,
    /// The position in `values` of the one that beats the default by most, if any beats it.
    #[schema(required)]
    pub best_value: Option<usize>,
    /// The position in `values` of the one that fails most surely, of those that are part of a
    /// failure pattern.
    #[schema(required)]
    pub failing_value: Option<usize>,
}

/// What the trials with one value, or with a range of them, did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ValueEffect {
    /// Such as `bfs`, `unset` or `100..250`.
    pub label: String,
    /// What these trials share. Null for a count of repeats, and for the rest of very many values.
    #[schema(required)]
    pub condition: Option<Condition>,
    /// Whether the space still offers `typical`.
    pub offered: bool,
    /// The value, or the range's median: what to give `refine default`. Null without a `condition`.
    pub typical: Value,
    pub trials: u32,
    pub failures: FailureRate,
    pub mean_coverage: f64,
    /// Trials by coverage, whatever the objective. Failed trials are in the first bar.
    pub histogram: Vec<u32>,
    /// Mean SHAP: what the value adds to the mean trial. Null if there is no model.
    #[schema(required)]
    pub effect: Option<f64>,
    /// The effect less the default's. Null also if no trial had the default.
    #[schema(required)]
    pub from_default: Option<f64>,
    /// Null if there is no model.
    #[schema(required)]
    pub adjusted: Option<AdjustedMean>,
    pub is_default: bool,
    /// Whether the model is usable, and the value's lead over the default is too large for chance.
    pub beats_default: bool,
}

/// The objective's mean over some trials, less what the model credits to their other parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AdjustedMean {
    pub mean: f64,
    pub standard_error: f64,
}

pub fn effects(snapshot: &Snapshot, objective: Objective) -> Result<Effects, ObjectiveUnavailable> {
    let mut scores = objective.scores(snapshot)?;
    let raw = Moments::from_iter(scores.iter().copied());
    let circumstances = Circumstances::of(&snapshot.trials);
    if let Some(circumstances) = &circumstances {
        scores = circumstances.levelled(&scores);
    }
    let columns = columns(snapshot);
    let (model, explanation) = explain(&columns, circumstances.as_ref(), &scores, snapshot.seed);
    let scores = Moments::from_iter(scores);
    let best = snapshot
        .trials
        .iter()
        .map(|trial| trial.own_coverage())
        .max();
    let summariser = BinSummariser {
        snapshot,
        explanation: explanation.as_ref(),
        mean: raw.mean(),
        histogram_step: best.unwrap_or(0) / HISTOGRAM_BARS + 1,
    };
    let mut parameters: Vec<ParameterEffect> = columns
        .par_iter()
        .enumerate()
        .map(|(position, column)| summariser.parameter(position, column))
        .collect();
    parameters.sort_by(|a, b| b.importance.total_cmp(&a.importance));

    let mut effects = Effects {
        objective,
        available_objectives: Objective::available_for(snapshot),
        trials: scores.count(),
        mean: raw.mean(),
        deviation: scores.variance().map_or(0.0, f64::sqrt),
        circumstances: circumstances
            .and(explanation.as_ref())
            .and_then(|_| CircumstanceShare::between(raw, scores)),
        model,
        histogram_step: summariser.histogram_step,
        parameters,
    };
    if effects.model.verdict == ModelVerdict::Usable {
        effects.mark_values_that_beat_their_default();
    }
    Ok(effects)
}

impl Effects {
    /// Fills in each parameter's `failing_value`, from the failures of the same trials.
    pub fn with_failing_values(mut self, failures: &Failures) -> Self {
        for parameter in &mut self.parameters {
            let patterns = failures.patterns.iter();
            let blamed = patterns.filter_map(|pattern| pattern.combination.0.get(&parameter.name));
            parameter.failing_value = first_greatest(&parameter.values, |value| {
                let is_blamed = value.condition.is_some()
                    && blamed.clone().any(|it| it.matches(&value.typical));
                is_blamed.then_some(value.failures.low)
            });
        }
        self
    }

    /// Why the trials' scores cannot tell one value from another, if they cannot.
    pub fn inconclusive(&self) -> Option<String> {
        /// A weak model of fewer trials than this for each parameter may only lack data.
        const TRIALS_PER_PARAMETER: usize = 20;
        let (trials, objective) = (self.trials, self.objective);
        let is_few = (trials as usize) < TRIALS_PER_PARAMETER * self.parameters.len();
        match (self.model.verdict, is_few) {
            (ModelVerdict::Usable, _) => None,
            (ModelVerdict::TooFewTrials, _) | (ModelVerdict::TooWeak, true) => Some(format!(
                "There are too few trials ({trials}) to say which values raise {objective}."
            )),
            (ModelVerdict::TooWeak | ModelVerdict::NoVariation, _) => Some(format!(
                "Over {trials} trials, the choice of values made no clear difference to {objective}."
            )),
        }
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&ParameterEffect> {
        self.parameters.iter().find(|known| known.name == name)
    }

    /// How many values there are to test against a default, for Bonferroni's correction.
    pub(super) fn comparisons(&self) -> usize {
        let parameters = self.parameters.iter();
        parameters
            .map(|parameter| (parameter.values.len() + parameter.repeats.len()).saturating_sub(1))
            .sum()
    }

    fn mark_values_that_beat_their_default(&mut self) {
        let comparisons = self.comparisons();
        for parameter in &mut self.parameters {
            for values in [&mut parameter.values, &mut parameter.repeats] {
                let defaults: Vec<_> = values.iter().filter(|v| v.is_default).cloned().collect();
                for value in values {
                    let beats = |default| value.lead_over(default, comparisons).is_some();
                    value.beats_default = !defaults.is_empty() && defaults.iter().all(beats);
                }
            }
            parameter.best_value = best_value(&parameter.values);
        }
    }
}

fn best_value(values: &[ValueEffect]) -> Option<usize> {
    first_greatest(values, |value| {
        value.from_default.filter(|_| value.beats_default)
    })
}

/// A difference between two values that chance does not explain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    pub size: f64,
    pub adjusted_p: f64,
}

impl ValueEffect {
    /// This value's lead over another, if it is significant among so many comparisons.
    pub(super) fn lead_over(&self, other: &Self, comparisons: usize) -> Option<Lead> {
        let size = self.effect? - other.effect?;
        let test = welch(self.sample()?, other.sample()?)?;
        let adjusted_p = test.p * comparisons as f64;
        (size > 0.0 && test.t > 0.0 && adjusted_p <= SIGNIFICANCE)
            .then_some(Lead { size, adjusted_p })
    }

    fn sample(&self) -> Option<Moments> {
        let adjusted = self.adjusted?;
        let variance = adjusted.standard_error.powi(2) * f64::from(self.trials);
        (self.trials >= FEWEST_TRIALS_TO_COMPARE)
            .then(|| Moments::from_summary(self.trials, adjusted.mean, variance))
    }
}

/// Sums up the trials of each bin.
struct BinSummariser<'a> {
    snapshot: &'a Snapshot,
    explanation: Option<&'a Explanation>,
    mean: f64,
    histogram_step: u32,
}

impl BinSummariser<'_> {
    fn parameter(&self, position: usize, column: &ObservedValues) -> ParameterEffect {
        let parameter = column.parameter;
        let shares = self.explanation.map_or(&[][..], |e| &e.shares[position]);
        let effects_of = |bins: Vec<Bin>| {
            let mut defaults = FixedBitSet::new();
            for bin in bins.iter().filter(|bin| bin.has_default) {
                defaults.union_with(&bin.trials);
            }
            let default_effect = self.effect(position, &defaults);
            let values = bins.into_iter();
            values
                .map(|bin| self.value(position, column, bin, default_effect))
                .collect()
        };
        ParameterEffect {
            name: parameter.name.clone(),
            kind: parameter.kind,
            description: parameter.description.clone(),
            default: parameter.baseline().clone(),
            excluded: parameter.excluded.is_some(),
            importance: Moments::from_iter(shares.iter().map(|share| share.abs())).mean(),
            best_value: None,
            failing_value: None,
            values: effects_of(column.bins()),
            repeats: effects_of(column.repeat_bins()),
        }
    }

    fn value(
        &self,
        position: usize,
        column: &ObservedValues,
        bin: Bin,
        default_effect: Option<f64>,
    ) -> ValueEffect {
        let mut histogram = vec![0; HISTOGRAM_BARS as usize];
        let mut coverage = Moments::default();
        let mut failed = 0;
        for trial in bin.trials.ones().map(|trial| &self.snapshot.trials[trial]) {
            histogram[(trial.own_coverage() / self.histogram_step) as usize] += 1;
            coverage.add(trial.own_coverage().into());
            failed += u32::from(trial.failed());
        }
        let effect = self.effect(position, &bin.trials);
        let parameter = column.parameter;
        ValueEffect {
            label: bin.label,
            condition: bin.condition,
            offered: bin
                .typical
                .as_ref()
                .is_some_and(|value| parameter.offers_item(value) || parameter.admits(value)),
            typical: bin.typical.unwrap_or_default(),
            trials: coverage.count(),
            failures: Proportion::new(failed, coverage.count()).into(),
            mean_coverage: coverage.mean(),
            histogram,
            effect,
            from_default: effect
                .zip(default_effect)
                .map(|(own, default)| own - default),
            adjusted: self.adjusted_mean(position, &bin.trials),
            is_default: bin.has_default,
            beats_default: false,
        }
    }

    fn effect(&self, position: usize, trials: &FixedBitSet) -> Option<f64> {
        let shares = &self.explanation?.shares[position];
        let shares: Moments = trials.ones().map(|trial| shares[trial]).collect();
        (shares.count() > 0).then_some(shares.mean())
    }

    fn adjusted_mean(&self, position: usize, trials: &FixedBitSet) -> Option<AdjustedMean> {
        let explanation = self.explanation?;
        let own_part =
            |trial: usize| explanation.shares[position][trial] + explanation.errors[trial];
        let parts: Moments = trials.ones().map(own_part).collect();
        // A few trials that happen to include no failure look far steadier than they are.
        let variance = parts
            .variance()
            .unwrap_or(0.0)
            .max(explanation.typical_error.powi(2));
        Some(AdjustedMean {
            mean: self.mean + parts.mean(),
            standard_error: (variance / f64::from(parts.count())).sqrt(),
        })
    }
}
