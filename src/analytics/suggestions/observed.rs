//! Suggestions that remove the cause of a symptom.

use itertools::Itertools;

use super::failing::Fault;
use super::{SuggestedAction, SuggestionEvidence, SuggestionInputs, UnpricedSuggestion};
use crate::analytics::symptoms::{SymptomCause, SymptomPattern};
use crate::space::{Combination, Edit, Value};

impl SuggestionInputs<'_> {
    /// At most one for the same parameters, and none that a cure for failures has dealt with.
    pub(super) fn treatments(&self) -> Vec<UnpricedSuggestion> {
        let patterns = self.symptoms.iter();
        let treatments = patterns.filter_map(|pattern| match &pattern.cause {
            SymptomCause::Tuned(combination) => self.treat_tuned(pattern, combination),
            SymptomCause::Fixed(option) => self.treat_fixed(pattern, option),
        });
        treatments
            .unique_by(|it| it.edits.last().map(Edit::to_string))
            .collect()
    }

    fn treat_tuned(
        &self,
        pattern: &SymptomPattern,
        combination: &Combination,
    ) -> Option<UnpricedSuggestion> {
        let trials = self.snapshot.trials.iter();
        let showing = trials.filter(|it| pattern.trials.binary_search(&it.id).is_ok());
        let fault = Fault {
            combination,
            victims: showing.map(|trial| &trial.configuration).collect(),
        };
        let is_cured_as_failure = self.convincing_failures().any(|failing| {
            failing.combination.0.keys().eq(combination.0.keys())
                && fault.mostly(|trial| failing.combination.matches(trial))
        });
        if is_cured_as_failure {
            return None;
        }
        self.cure(&fault, evidence(pattern)?, &pattern.summary)
    }

    fn treat_fixed(&self, pattern: &SymptomPattern, option: &str) -> Option<UnpricedSuggestion> {
        let is_unchanged = self.space.fixed.get(option) == self.snapshot.space.fixed.get(option);
        is_unchanged.then_some(UnpricedSuggestion {
            action: SuggestedAction::Fix,
            parameter: option.to_owned(),
            value: Value::Unset,
            edits: vec![Edit::Fix {
                option: option.to_owned(),
                value: Value::Unset,
            }],
            evidence: evidence(pattern)?,
            reason: pattern.summary.clone(),
        })
    }

    /// Whether a symptom or a failure is blamed on this value alone.
    pub(super) fn is_blamed(&self, parameter: &str, value: &Value) -> bool {
        self.blamed().any(|combination| {
            let condition = combination.0.get(parameter);
            combination.0.len() == 1 && condition.is_some_and(|it| it.matches(value))
        })
    }

    /// The causes of symptoms, and the patterns of failure.
    pub(super) fn blamed(&self) -> impl Iterator<Item = &Combination> {
        let causes = self.symptoms.iter().filter_map(|it| match &it.cause {
            SymptomCause::Tuned(combination) => Some(combination),
            SymptomCause::Fixed(_) => None,
        });
        causes.chain(self.failures.patterns.iter().map(|it| &it.combination))
    }
}

fn evidence(pattern: &SymptomPattern) -> Option<SuggestionEvidence> {
    Some(SuggestionEvidence::Observed {
        symptom: pattern.symptom.clone(),
        showing: pattern.matching.hits,
        trials: pattern.matching.total,
        others_showing: pattern.others.hits,
        other_trials: pattern.others.total,
        example_trial: *pattern.trials.last()?,
    })
}
