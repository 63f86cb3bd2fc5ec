//! Suggestions that rest on the model: adopt a better default, exclude what has no effect.

use itertools::Itertools;

use super::{SuggestedAction, SuggestionEvidence, SuggestionInputs, UnpricedSuggestion};
use crate::analytics::circumstances::chooses_seed;
use crate::analytics::effects::{
    FEWEST_TRIALS_TO_COMPARE, ModelVerdict, ParameterEffect, ValueEffect,
};
use crate::space::{Edit, Parameter, Value};

/// The least gain worth a new default, in standard deviations of the objective.
const SMALLEST_GAIN: f64 = 0.05;
/// The most importance that counts as none, in the same unit.
const NEGLIGIBLE_IMPORTANCE: f64 = 0.02;
/// With fewer trials, finding no effect says little.
const FEWEST_TRIALS_TO_EXCLUDE: u32 = 100;

impl SuggestionInputs<'_> {
    pub(super) fn better_defaults(&self) -> Vec<UnpricedSuggestion> {
        // A repeated parameter's effects belong to items, and say little about any one list.
        self.tuned()
            .filter(|(parameter, _)| parameter.repeat.is_none())
            .filter_map(|(parameter, effect)| self.better_default(parameter, effect))
            .collect()
    }

    pub(super) fn exclusions(&self) -> Vec<UnpricedSuggestion> {
        self.tuned().rev()
            .filter(|(parameter, effect)| self.has_no_effect(parameter, effect))
            .map(|(parameter, effect)| UnpricedSuggestion {
                action: SuggestedAction::Exclude,
                parameter: parameter.name.clone(),
                value: parameter.default.clone(),
                edits: vec![Edit::Exclude {
                    parameter: parameter.name.clone(),
                    value: None,
                }],
                evidence: SuggestionEvidence::NoEffect {
                    importance: effect.importance,
                    deviation: self.effects.deviation,
                    trials: self.effects.trials,
                },
                reason: format!(
                    "Over {} trials, {} moved {} by {:.1} on average, where trials differ by {:.0}.",
                    self.effects.trials,
                    parameter.name,
                    self.effects.objective,
                    effect.importance,
                    self.effects.deviation
                ),
            })
            .collect()
    }

    /// The parameters still tuned, the most important first; none if the model cannot be trusted.
    fn tuned(&self) -> impl DoubleEndedIterator<Item = (&Parameter, &ParameterEffect)> {
        self.effects
            .parameters
            .iter()
            .filter(|_| self.effects.model.verdict == ModelVerdict::Usable)
            .filter_map(|effect| Some((self.space.parameter(&effect.name)?, effect)))
            .filter(|(parameter, _)| parameter.excluded.is_none())
            .filter(|(parameter, _)| {
                self.effects.circumstances.is_none() || !chooses_seed(&parameter.name)
            })
    }

    fn better_default(
        &self,
        parameter: &Parameter,
        effect: &ParameterEffect,
    ) -> Option<UnpricedSuggestion> {
        let default = effect
            .values
            .iter()
            .find(|value| value.includes(&parameter.default))?;
        let comparisons = self.effects.comparisons();
        let (best, lead) = effect
            .values
            .iter()
            .filter(|value| value.condition.is_some() && parameter.offers(&value.typical))
            .filter(|value| !self.is_blamed(&parameter.name, &value.typical))
            .filter_map(|value| Some((value, value.lead_over(default, comparisons)?)))
            .max_by(|a, b| a.1.size.total_cmp(&b.1.size))
            .filter(|(_, lead)| lead.size >= SMALLEST_GAIN * self.effects.deviation)?;
        Some(UnpricedSuggestion {
            action: SuggestedAction::Default,
            parameter: parameter.name.clone(),
            value: best.typical.clone(),
            edits: vec![Edit::Default {
                parameter: parameter.name.clone(),
                value: best.typical.clone(),
            }],
            evidence: SuggestionEvidence::BeatsDefault {
                default: parameter.default.clone(),
                gain: lead.size,
                trials: best.trials,
                default_trials: default.trials,
                adjusted_p: lead.adjusted_p,
            },
            reason: format!(
                "{}={} ({} trials) raises {} by {:.1} over the default's {} ({} trials).",
                parameter.name,
                best.label,
                best.trials,
                self.effects.objective,
                lead.size,
                default.label,
                default.trials
            ),
        })
    }

    fn has_no_effect(&self, parameter: &Parameter, effect: &ParameterEffect) -> bool {
        let is_well_tried = |value: &&ValueEffect| value.trials >= FEWEST_TRIALS_TO_COMPARE;
        let well_tried = effect.values.iter().filter(is_well_tried).collect_vec();
        // It would be held at its default, so that must be among the values found to be alike.
        let default_is_known = well_tried
            .iter()
            .any(|value| value.includes(&parameter.default));
        let has_choice = well_tried
            .iter()
            .filter(|value| parameter.offers_item(&value.typical));
        // A mean over all trials hides a large effect of a rare value.
        let comparisons = well_tried.len();
        let some_value_leads = || {
            let mut pairs = well_tried.iter().cartesian_product(&well_tried);
            pairs.any(|(a, b)| a.lead_over(b, comparisons).is_some())
        };

        self.effects.trials >= FEWEST_TRIALS_TO_EXCLUDE
            && effect.importance <= NEGLIGIBLE_IMPORTANCE * self.effects.deviation
            && default_is_known
            && has_choice.count() > 1
            && !some_value_leads()
            && !self
                .blamed()
                .any(|combination| combination.0.contains_key(&parameter.name))
    }
}

impl ValueEffect {
    fn includes(&self, value: &Value) -> bool {
        self.condition
            .as_ref()
            .is_some_and(|condition| condition.matches(value))
    }
}
