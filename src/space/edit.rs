//! Refinements: the edits that turn one version of a space into the next.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::{Activation, Combination, MutationShare, Parameter, Remedy, Value};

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
    /// The parameter is active only under these conditions, or with none always.
    When { parameter: String, when: Activation },
    /// Start tuning another option.
    AddParameter { definition: Parameter },
    /// Give an option that is not tuned to every trial, or with null no longer.
    Fix { option: String, value: Value },
    /// Weight the tuner's reward toward a `FILE`, a `FILE:LINE` or a function.
    Focus { place: String },
    /// Lift a `focus`.
    Unfocus { place: String },
    /// Add a parameter that turns a remedy on and off, or tune it again if it is excluded.
    Remedy { remedy: Remedy },
    /// Give mutation this part of the workers' time.
    Mutation { share: MutationShare },
}

/// Tells a null, which holds the parameter unset, from a missing field.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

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
            Self::Remedy { remedy } => remedy.words(),
            Self::Mutation { share } => words("mutation", &[share]),
            Self::Forbid { combination } => words("forbid", &[])
                .into_iter()
                .chain(combination.words())
                .collect(),
            Self::Allow { combination } => words("allow", &[])
                .into_iter()
                .chain(combination.words())
                .collect(),
            Self::When { parameter, when } => words("when", &[parameter])
                .into_iter()
                .chain(when.words())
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
            | Self::When { parameter, .. }
            | Self::Default { parameter, .. } => vec![parameter],
            Self::Forbid { combination } | Self::Allow { combination } => {
                combination.0.keys().map(String::as_str).collect()
            }
            Self::AddParameter { definition } => vec![&definition.name],
            Self::Fix { .. }
            | Self::Focus { .. }
            | Self::Unfocus { .. }
            | Self::Remedy { .. }
            | Self::Mutation { .. } => Vec::new(),
        }
    }

    /// Whether it may give KLEE an option or a value that it was not given before.
    pub fn may_widen(&self) -> bool {
        matches!(
            self,
            Self::Add { .. }
                | Self::AddParameter { .. }
                | Self::Fix { .. }
                | Self::Include { .. }
                | Self::When { .. }
                | Self::Allow { .. }
        ) || matches!(self, Self::Exclude { value: Some(_), .. })
    }

    /// The one parameter that it changes, and the value that it gives.
    pub(super) fn parameter_and_value_mut(&mut self) -> Option<(&mut String, Option<&mut Value>)> {
        match self {
            Self::Exclude { parameter, value } => Some((parameter, value.as_mut())),
            Self::Remove { parameter, value }
            | Self::Add { parameter, value }
            | Self::Default { parameter, value } => Some((parameter, Some(value))),
            Self::Include { parameter }
            | Self::Range { parameter, .. }
            | Self::When { parameter, .. } => Some((parameter, None)),
            _ => None,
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
            Self::When { parameter, .. } => format!("conditions of {parameter}"),
            Self::Fix { option, .. } => format!("fixed {option}"),
            Self::Focus { place } | Self::Unfocus { place } => format!("focus on {place}"),
            Self::Remedy { remedy } => format!("tuning {}", remedy.parameter_name()),
            Self::Mutation { .. } => "share of mutation".to_owned(),
            Self::AddParameter { .. } => return None,
        })
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words().join(" "))
    }
}
