//! Refinements: the edits that turn one version of a space into the next.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::{Combination, Condition, Domain, Exclusion, Parameter, Space, Value};

/// One edit of the space. `action` is the verb that `kleetune refine` takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Edit {
    /// Stop tuning a parameter, and hold it at `value` or, without that field, at its default.
    Exclude {
        parameter: String,
        #[serde(
            default,
            deserialize_with = "present",
            skip_serializing_if = "Option::is_none"
        )]
        value: Option<Value>,
    },
    /// Tune an excluded parameter again.
    Include { parameter: String },
    /// No later trial uses the value.
    Remove { parameter: String, value: Value },
    /// Offer a new value, or a removed one again.
    Add { parameter: String, value: Value },
    /// Narrow or widen a range, or keep only the listed numbers that lie within it.
    Range {
        parameter: String,
        min: f64,
        max: f64,
    },
    /// Set the value of the baseline trial.
    Default { parameter: String, value: Value },
    /// No later trial meets all of these conditions.
    Forbid { combination: Combination },
    /// Lift a `forbid`.
    Allow { combination: Combination },
    /// Start tuning another option.
    AddParameter { definition: Parameter },
    /// Give an option that is not tuned to every trial, or with null no longer.
    Fix { option: String, value: Value },
    /// Weight the tuner's reward toward a `FILE`, a `FILE:LINE` or a function.
    Focus { place: String },
    /// Lift a `focus`.
    Unfocus { place: String },
}

/// Tells a null, which holds the parameter unset, from a missing field.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Why an edit or a space was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(pub(super) String);

impl Edit {
    /// The arguments that follow `kleetune refine NAME`.
    pub fn words(&self) -> Vec<String> {
        let words = |verb: &str, rest: &[&dyn fmt::Display]| {
            let rest = rest.iter().map(ToString::to_string);
            [verb.to_owned()]
                .into_iter()
                .chain(rest)
                .collect::<Vec<_>>()
        };
        match self {
            Self::Exclude {
                parameter,
                value: None,
            } => words("exclude", &[parameter]),
            Self::Exclude {
                parameter,
                value: Some(value),
            } => words("exclude", &[parameter, value]),
            Self::Include { parameter } => words("include", &[parameter]),
            Self::Remove { parameter, value } => words("remove", &[parameter, value]),
            Self::Add { parameter, value } => words("add", &[parameter, value]),
            Self::Range {
                parameter,
                min,
                max,
            } => words("range", &[parameter, min, max]),
            Self::Default { parameter, value } => words("default", &[parameter, value]),
            Self::Fix { option, value } => words("fix", &[option, value]),
            Self::Focus { place } => words("focus", &[place]),
            Self::Unfocus { place } => words("unfocus", &[place]),
            Self::Forbid { combination } => words("forbid", &[])
                .into_iter()
                .chain(combination.words())
                .collect(),
            Self::Allow { combination } => words("allow", &[])
                .into_iter()
                .chain(combination.words())
                .collect(),
            Self::AddParameter { definition } => {
                words("add-parameter", &[&definition.name, &definition.domain])
            }
        }
    }

    /// The parameters that it names.
    pub fn parameters(&self) -> Vec<&str> {
        match self {
            Self::Exclude { parameter, .. }
            | Self::Include { parameter }
            | Self::Remove { parameter, .. }
            | Self::Add { parameter, .. }
            | Self::Range { parameter, .. }
            | Self::Default { parameter, .. } => vec![parameter],
            Self::Forbid { combination } | Self::Allow { combination } => {
                combination.0.keys().map(String::as_str).collect()
            }
            Self::AddParameter { definition } => vec![&definition.name],
            Self::Fix { .. } | Self::Focus { .. } | Self::Unfocus { .. } => Vec::new(),
        }
    }

    /// Whether this edit sets or reverses the very thing that an earlier one set.
    pub fn overrides(&self, earlier: &Self) -> bool {
        self.subject()
            .is_some_and(|subject| earlier.subject() == Some(subject))
    }

    fn subject(&self) -> Option<String> {
        Some(match self {
            Self::Exclude { parameter, .. } | Self::Include { parameter } => {
                format!("tuning {parameter}")
            }
            Self::Remove { parameter, value } | Self::Add { parameter, value } => {
                format!("{parameter}={value}")
            }
            Self::Range { parameter, .. } => format!("range of {parameter}"),
            Self::Default { parameter, .. } => format!("default of {parameter}"),
            Self::Forbid { combination } | Self::Allow { combination } => {
                format!("rule {combination}")
            }
            Self::Fix { option, .. } => format!("fixed {option}"),
            Self::Focus { place } | Self::Unfocus { place } => format!("focus on {place}"),
            Self::AddParameter { .. } => return None,
        })
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words().join(" "))
    }
}

impl Space {
    /// The space after these edits. It need only be sound once all are applied, so a default can
    /// be removed and replaced in either order.
    pub fn refined<'a>(
        &self,
        edits: impl IntoIterator<Item = &'a Edit>,
    ) -> Result<Self, EditError> {
        let mut space = self.clone();
        for edit in edits {
            space
                .apply(edit)
                .map_err(|cause| EditError(format!("cannot {edit}: {cause}")))?;
        }
        space.validate()?;
        Ok(space)
    }

    pub(super) fn apply(&mut self, edit: &Edit) -> Result<(), String> {
        match edit {
            Edit::Exclude { parameter, value } => {
                self.parameter_mut(parameter)?.exclude(value.as_ref())
            }
            Edit::Include { parameter } => {
                let exclusion = self.parameter_mut(parameter)?.excluded.take();
                exclusion
                    .map(drop)
                    .ok_or_else(|| "it is not excluded".to_owned())
            }
            Edit::Remove { parameter, value } => self.parameter_mut(parameter)?.remove(value),
            Edit::Add { parameter, value } => self.parameter_mut(parameter)?.add(value),
            Edit::Range {
                parameter,
                min,
                max,
            } => self.parameter_mut(parameter)?.set_range(*min, *max),
            Edit::Default { parameter, value } => {
                let parameter = self.parameter_mut(parameter)?;
                parameter.default = parameter.normalise(value)?;
                Ok(())
            }
            Edit::Forbid { combination } => {
                let combination = self.normalise_combination(combination)?;
                if self.forbidden.contains(&combination) {
                    return Err("it is forbidden already".to_owned());
                }
                self.forbidden.push(combination);
                Ok(())
            }
            Edit::Allow { combination } => {
                let combination = self.normalise_combination(combination)?;
                let position = self.forbidden.iter().position(|rule| *rule == combination);
                self.forbidden
                    .remove(position.ok_or("it is not forbidden")?);
                Ok(())
            }
            Edit::Fix { option, value } => self.fix(option, value.clone()),
            Edit::Focus { place } if self.focus.contains(place) => {
                Err("it is in focus already".to_owned())
            }
            Edit::Focus { place } => {
                self.focus.push(place.clone());
                Ok(())
            }
            Edit::Unfocus { place } => {
                let position = self.focus.iter().position(|known| known == place);
                self.focus.remove(position.ok_or("it is not in focus")?);
                Ok(())
            }
            Edit::AddParameter { definition } => {
                if self.parameter(&definition.name).is_some() {
                    return Err("the space has that parameter already".to_owned());
                }
                let mut parameter = definition.clone().normalised()?;
                // A fixed option that becomes a parameter keeps its value in the baseline.
                if let Some(fixed) = self.fixed.remove(&parameter.name)
                    && parameter.default == Value::Unset
                {
                    parameter.default = parameter.normalise(&fixed)?;
                }
                self.parameters.push(parameter);
                Ok(())
            }
        }
    }

    /// Sets a fixed option, or drops it if the value is unset.
    pub fn fix(&mut self, option: &str, value: Value) -> Result<(), String> {
        let option = option.trim_start_matches('-');
        if self.parameter(option).is_some() {
            return Err(format!(
                "{option} is a parameter; exclude it to hold it at one value"
            ));
        }
        if value == Value::Unset || value == Value::UNSET.into() {
            self.fixed
                .remove(option)
                .ok_or_else(|| format!("{option} is not a fixed option"))?;
        } else {
            super::validate::check_option(option, value.items())?;
            self.fixed.insert(option.to_owned(), value);
        }
        Ok(())
    }

    pub(super) fn position_of(&self, name: &str) -> Result<usize, String> {
        let name = name.trim_start_matches('-');
        let names = || {
            self.parameters
                .iter()
                .map(|parameter| parameter.name.as_str())
        };
        names().position(|known| known == name).ok_or_else(|| {
            format!(
                "the space has no parameter {name}{}",
                super::did_you_mean(name, names())
            )
        })
    }

    fn parameter_mut(&mut self, name: &str) -> Result<&mut Parameter, String> {
        let position = self.position_of(name)?;
        Ok(&mut self.parameters[position])
    }

    fn normalise_combination(&self, combination: &Combination) -> Result<Combination, String> {
        if combination.0.is_empty() {
            return Err("a combination needs at least one condition".to_owned());
        }
        let conditions = combination.0.iter().map(|(name, condition)| {
            let parameter = &self.parameters[self.position_of(name)?];
            Ok((
                parameter.name.clone(),
                parameter.normalise_condition(condition)?,
            ))
        });
        conditions.collect::<Result<_, String>>().map(Combination)
    }
}

impl Parameter {
    /// The parameter with its listed values and its default in their own type.
    pub fn normalised(mut self) -> Result<Self, String> {
        if let Domain::Values { values } = &self.domain {
            let untyped = Self::new(&self.name, self.kind, Domain::Values { values: Vec::new() });
            let values: Vec<Value> = values
                .iter()
                .map(|value| untyped.normalise_item(value))
                .collect::<Result<_, _>>()?;
            self.domain = Domain::Values {
                values: itertools::Itertools::unique(values.into_iter()).collect(),
            };
        }
        self.default = self.normalise(&self.default)?;
        Ok(self)
    }

    fn normalise_condition(&self, condition: &Condition) -> Result<Condition, String> {
        match condition {
            Condition::Is(value) => {
                let value = self.normalise_item(value)?;
                let known = self.offers_item(&value) || self.removed.contains(&value);
                if known || self.admits(&value) {
                    Ok(Condition::Is(value))
                } else {
                    Err(self.lacks(&value))
                }
            }
            Condition::Between { .. } if !self.kind.is_numeric() => Err(format!(
                "{} is not a number, so it has no ranges",
                self.name
            )),
            Condition::Between { min, max } if min <= max => Ok(condition.clone()),
            Condition::Between { .. } => Err(format!("the range {condition} is empty")),
        }
    }

    fn lacks(&self, value: &Value) -> String {
        format!(
            "{} has no value {value}; its values are {}",
            self.name, self.domain
        )
    }

    fn exclude(&mut self, value: Option<&Value>) -> Result<(), String> {
        let exclusion = Some(match value {
            Some(value) => Exclusion::Value {
                value: self.normalise(value)?,
            },
            None => Exclusion::Default,
        });
        if self.excluded == exclusion {
            return Err("it is excluded already".to_owned());
        }
        self.excluded = exclusion;
        Ok(())
    }

    fn remove(&mut self, value: &Value) -> Result<(), String> {
        let value = self.normalise_item(value)?;
        if self.removed.contains(&value) {
            return Err("it is removed already".to_owned());
        }
        if !(self.offers_item(&value) || self.admits(&value)) {
            return Err(self.lacks(&value));
        }
        self.take_out(value);
        Ok(())
    }

    /// Takes a value out of the domain, whether or not that leaves the parameter sound.
    pub fn take_out(&mut self, value: Value) {
        match &mut self.domain {
            Domain::Values { values } => values.retain(|listed| *listed != value),
            Domain::Range { optional, .. } => *optional &= value != Value::Unset,
        }
        self.removed.push(value);
    }

    fn add(&mut self, value: &Value) -> Result<(), String> {
        let value = self.normalise_item(value)?;
        if self.offers_item(&value) {
            return Err("the parameter has that value already".to_owned());
        }
        self.removed.retain(|removed| *removed != value);
        match &mut self.domain {
            Domain::Values { values } => values.push(value.clone()),
            Domain::Range { optional, .. } => *optional |= value == Value::Unset,
        }
        if self.offers_item(&value) {
            Ok(())
        } else {
            Err(format!(
                "it lies outside the range {}; widen that with `range`",
                self.domain
            ))
        }
    }

    fn set_range(&mut self, low: f64, high: f64) -> Result<(), String> {
        if !self.kind.is_numeric() {
            return Err("it is not a number; use `add` and `remove`".to_owned());
        }
        match &mut self.domain {
            Domain::Range { min, max, .. } => (*min, *max) = (low, high),
            Domain::Values { values } => {
                let listed = values.len();
                values.retain(|value| {
                    value
                        .as_f64()
                        .is_none_or(|number| (low..=high).contains(&number))
                });
                if values.len() == listed {
                    return Err(
                        "it is a list of values, all within that range; use `add` for more"
                            .to_owned(),
                    );
                }
            }
        }
        Ok(())
    }
}
