//! Suggestions that stop failures: remove a value, narrow a range, forbid a pair.

use std::slice;

use itertools::Itertools;

use super::{SuggestedAction, SuggestionEvidence, SuggestionInputs, UnpricedSuggestion, value_of};
use crate::analytics::bins::ObservedValues;
use crate::analytics::failures::{FailurePattern, contrast};
use crate::analytics::stats::fisher_greater;
use crate::space::{Combination, Condition, Configuration, Domain, Edit, Space, Value};

/// Stricter than for listing a pattern, since a suggestion may be applied with nobody watching.
const SIGNIFICANCE: f64 = 0.005;

/// A combination, and the configurations of the trials that it has spoiled.
pub(super) struct Fault<'a> {
    pub combination: &'a Combination,
    pub victims: Vec<&'a Configuration>,
}

impl Fault<'_> {
    /// Asking for all or none would suggest a range anew whenever a new trial shifted its edge.
    pub fn mostly(&self, holds: impl Fn(&Configuration) -> bool) -> bool {
        2 * self.victims.iter().filter(|trial| holds(trial)).count() > self.victims.len()
    }
}

impl SuggestionInputs<'_> {
    pub(super) fn cures(&self) -> Vec<UnpricedSuggestion> {
        self.convincing_failures()
            .flat_map(|pattern| {
                let evidence = SuggestionEvidence::Fails {
                    combination: pattern.combination.clone(),
                    matching: pattern.matching,
                    others: pattern.others,
                    adjusted_p: pattern.adjusted_p,
                };
                let fault = self.failures_of(&pattern.combination);
                [
                    self.cure(&fault, evidence, &pattern.summary),
                    self.broader_cure(pattern),
                ]
            })
            .flatten()
            .collect()
    }

    pub(super) fn convincing_failures(&self) -> impl Iterator<Item = &FailurePattern> {
        let patterns = self.failures.patterns.iter();
        patterns.filter(|pattern| pattern.adjusted_p <= SIGNIFICANCE)
    }

    fn failures_of<'a>(&'a self, combination: &'a Combination) -> Fault<'a> {
        let failed = self.snapshot.trials.iter().filter(|trial| trial.failed());
        let configurations = failed.map(|trial| &trial.configuration);
        Fault {
            combination,
            victims: configurations
                .filter(|it| combination.matches(it))
                .collect(),
        }
    }

    /// Whether most of the fault's cases can still happen. Of the draft, only the edits
    /// about these very parameters count, so that staging one cure does not hide another.
    fn can_recur(&self, fault: &Fault) -> bool {
        fault.mostly(|trial| {
            offers(self.current, fault.combination, trial)
                && !self.current.forbidden.iter().any(|it| it.matches(trial))
        }) && self.lacks_own_cure(fault)
    }

    /// Whether the drafted space has yet to narrow the one parameter, or to forbid the pair.
    fn lacks_own_cure(&self, fault: &Fault) -> bool {
        let combination = fault.combination;
        let rules = self.space.forbidden.iter();
        let own_rules = rules.filter(|rule| rule.0.keys().eq(combination.0.keys()));
        fault.mostly(|trial| {
            (combination.0.len() > 1 || offers(self.space, combination, trial))
                && !own_rules.clone().any(|rule| rule.matches(trial))
        })
    }

    /// The edit that stops the fault, if it can still happen.
    pub(super) fn cure(
        &self,
        fault: &Fault,
        evidence: SuggestionEvidence,
        reason: &str,
    ) -> Option<UnpricedSuggestion> {
        if !self.can_recur(fault) {
            return None;
        }
        let combination = fault.combination.clone();
        let (name, condition) = fault.combination.0.first_key_value()?;
        let parameter = name.clone();
        let (action, value, edit) = match condition {
            _ if combination.0.len() > 1 => (
                SuggestedAction::Forbid,
                value_of(condition),
                Edit::Forbid { combination },
            ),
            Condition::Is(value) => (
                SuggestedAction::Remove,
                value.clone(),
                Edit::Remove {
                    parameter,
                    value: value.clone(),
                },
            ),
            Condition::Between { min, max } => {
                let (min, max) = self.range_without(name, *min, *max)?;
                (
                    SuggestedAction::Range,
                    value_of(&Condition::Between { min, max }),
                    Edit::Range {
                        parameter,
                        min,
                        max,
                    },
                )
            }
        };
        Some(UnpricedSuggestion {
            action,
            parameter: name.clone(),
            value,
            edits: self.with_sound_baseline(edit, fault.combination)?,
            evidence,
            reason: reason.to_owned(),
        })
    }

    /// Removes a value that fails together with a range, if it also fails more outside that range.
    /// The range is then only where the value does worst, and forbidding it would leave the rest.
    fn broader_cure(&self, pattern: &FailurePattern) -> Option<UnpricedSuggestion> {
        const SIGNIFICANCE_OUTSIDE: f64 = 0.05;
        let (part, range, value) =
            pattern.parts.iter().permutations(2).find_map(|parts| {
                match (&parts[0].condition, &parts[1].condition) {
                    (Condition::Is(value), Condition::Between { .. }) => {
                        Some((parts[0], parts[1], value))
                    }
                    _ => None,
                }
            })?;
        let tests = self.effects.comparisons().max(1) as f64;
        let adjusted_p = fisher_greater(part.matching.into(), part.others.into()) * tests;
        let outside_p = fisher_greater(part.alone.into(), part.others.into());
        if adjusted_p > SIGNIFICANCE || outside_p > SIGNIFICANCE_OUTSIDE {
            return None;
        }
        let combination = Combination([(part.parameter.clone(), part.condition.clone())].into());
        if !self.lacks_own_cure(&self.failures_of(&combination)) {
            return None;
        }
        let edit = Edit::Remove {
            parameter: part.parameter.clone(),
            value: value.clone(),
        };
        Some(UnpricedSuggestion {
            action: SuggestedAction::Remove,
            parameter: part.parameter.clone(),
            value: value.clone(),
            edits: self.with_sound_baseline(edit, &combination)?,
            evidence: SuggestionEvidence::Fails {
                combination,
                matching: part.matching,
                others: part.others,
                adjusted_p,
            },
            reason: format!(
                "{}; it does worst with {}, but {} failed outside that range too.",
                contrast(&part.label(), part.matching, part.others),
                range.label(),
                part.alone
            ),
        })
    }

    /// What is left of a parameter's numbers, up to the nearest one tried, without a failing end.
    fn range_without(&self, name: &str, from: f64, to: f64) -> Option<(f64, f64)> {
        let parameter = self.space.parameter(name)?;
        let (min, max) = match &parameter.domain {
            Domain::Range { min, max, .. } => (*min, *max),
            Domain::Values { values } => values
                .iter()
                .filter_map(Value::as_f64)
                .minmax()
                .into_option()?,
        };
        let tried = ObservedValues::of(self.snapshot, parameter).numbers();
        match tried.iter().rfind(|number| **number < from) {
            Some(below) => Some((min, below.min(max))),
            None => Some((tried.iter().find(|number| **number > to)?.max(min), max)),
        }
    }

    /// The edit, after a new default if the baseline trial would otherwise meet the combination.
    fn with_sound_baseline(&self, edit: Edit, failing: &Combination) -> Option<Vec<Edit>> {
        if self.space.refined(slice::from_ref(&edit)).is_ok() {
            return Some(vec![edit]);
        }
        let best_first = failing
            .0
            .iter()
            .flat_map(|(name, condition)| self.other_defaults(name, condition))
            .sorted_by(|a, b| b.0.total_cmp(&a.0));
        let accepted = best_first.filter_map(|(_, default)| {
            let edits = vec![default, edit.clone()];
            let refined = self.space.refined(&edits).ok()?;
            Some((self.failing_in_baseline(&refined), edits))
        });
        accepted
            .min_by_key(|(failing, _)| *failing)
            .map(|(_, edits)| edits)
    }

    /// The defaults that avoid a condition, each with how well its trials did.
    fn other_defaults(&self, name: &str, condition: &Condition) -> Vec<(f64, Edit)> {
        let (Some(parameter), Some(effect)) =
            (self.space.parameter(name), self.effects.parameter(name))
        else {
            return Vec::new();
        };
        let tried = effect
            .values
            .iter()
            .filter(|value| value.condition.is_some());
        tried
            .filter(|value| !condition.matches(&value.typical))
            .map(|value| {
                let default = match &parameter.default {
                    // A list keeps its length and its harmless items.
                    Value::List(items) if value.typical != Value::Unset => {
                        let swap = |item| {
                            if condition.matches(item) {
                                &value.typical
                            } else {
                                item
                            }
                        };
                        Value::List(items.iter().map(swap).cloned().collect())
                    }
                    _ => value.typical.clone(),
                };
                let edit = Edit::Default {
                    parameter: name.to_owned(),
                    value: default,
                };
                let levelled = value
                    .adjusted
                    .filter(|_| self.effects.circumstances.is_some());
                (levelled.map_or(value.mean_coverage, |it| it.mean), edit)
            })
            .collect()
    }
}

/// Whether the space still offers the values by which a trial met the combination.
fn offers(space: &Space, combination: &Combination, trial: &Configuration) -> bool {
    combination.0.iter().all(|(name, condition)| {
        let value = trial.get(name);
        space.parameter(name).is_some_and(|parameter| {
            let mut culprits = value.items().iter().filter(|item| condition.matches(item));
            parameter.admits(value)
                || (parameter.excluded.is_none()
                    && culprits.any(|item| parameter.offers_item(item)))
        })
    })
}
