//! Edits in the words that a person types, on the command line or in the dashboard.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Activation, Combination, Condition, Definition, Edit, Input, Kind, NotAShare, Parameter, Scale,
    SpaceError, Value,
};

type Result<T> = std::result::Result<T, TypedEditError>;

#[derive(Debug, thiserror::Error)]
pub enum TypedEditError {
    #[error("{0:?} is neither a number nor a duration")]
    NotANumber(String),
    #[error("{0:?} is no condition; write it like search=dfs")]
    NotACondition(String),
    #[error("a combination names each parameter once")]
    ParameterTwice,
    #[error("`repeat` is two numbers, the fewest and the most times")]
    Repeat,
    #[error(transparent)]
    Definition(#[from] SpaceError),
    #[error(transparent)]
    Share(#[from] NotAShare),
}

/// An edit as `kleetune refine` takes it. Values are texts, written as KLEE takes them.
#[derive(Clone, Debug, clap::Subcommand, Serialize, Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "kebab-case", deny_unknown_fields)]
pub enum TypedEdit {
    /// Stop tuning a parameter, and hold it at VALUE or its default
    #[command(allow_negative_numbers = true)]
    Exclude {
        parameter: String,
        value: Option<String>,
    },
    /// Tune an excluded parameter again
    Include { parameter: String },
    /// Take values out, so that no later trial uses them
    #[command(allow_negative_numbers = true)]
    Remove {
        parameter: String,
        #[arg(required = true, value_name = "VALUE")]
        values: Vec<String>,
        /// The new default, where the old one is removed
        #[arg(long, value_name = "VALUE")]
        default: Option<String>,
    },
    /// Offer new values, or removed ones again
    #[command(allow_negative_numbers = true)]
    Add {
        parameter: String,
        #[arg(required = true, value_name = "VALUE")]
        values: Vec<String>,
    },
    /// Narrow or widen a range
    #[command(allow_negative_numbers = true)]
    Range {
        parameter: String,
        min: String,
        max: String,
        /// The new default, where the old one falls outside
        #[arg(long, value_name = "VALUE")]
        default: Option<String>,
    },
    /// Set the value of the baseline trial
    #[command(allow_negative_numbers = true)]
    Default { parameter: String, value: String },
    /// Let no later trial have these values together
    Forbid(TypedConditions),
    /// Lift a `forbid`
    Allow(TypedConditions),
    /// Have a parameter only in trials with certain values of others, or without conditions in all
    When {
        parameter: String,
        /// A value or a range; name a parameter again for an alternative
        #[arg(value_name = "PARAM=VALUE")]
        #[serde(default)]
        conditions: Vec<String>,
    },
    /// Start tuning another option
    #[command(allow_negative_numbers = true)]
    AddParameter(TypedParameter),
    /// Give an option that is not tuned to every trial, or with `unset` no longer
    #[command(allow_negative_numbers = true)]
    Fix { option: String, value: String },
    /// Weight the tuner toward some code; `status` then names a test that reaches it
    Focus {
        #[arg(value_name = "FILE[:LINE] | FUNCTION")]
        place: String,
    },
    /// Lift a `focus`
    Unfocus { place: String },
    /// Mutate tests beside KLEE, for a share of the workers' time
    #[command(allow_negative_numbers = true)]
    Mutation {
        #[arg(value_name = "auto | off | SHARE")]
        share: String,
    },
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TypedConditions {
    /// A value, or a range such as max-depth=1..100
    #[arg(required = true, value_name = "PARAM=VALUE")]
    conditions: Vec<String>,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TypedParameter {
    parameter: String,
    /// Its values, or one range such as 1..100 [default: false and true]
    #[arg(value_name = "VALUE")]
    #[serde(default)]
    values: Vec<String>,
    /// Its type, where the values do not tell
    #[arg(long = "type", value_name = "TYPE", value_enum)]
    #[serde(rename = "type")]
    kind: Option<Kind>,
    /// Its value in the baseline trial
    #[arg(long, value_name = "VALUE")]
    default: Option<String>,
    /// Sample the range on a log scale
    #[arg(long)]
    #[serde(default)]
    log: bool,
    /// Also try leaving the option out
    #[arg(long)]
    #[serde(default)]
    optional: bool,
    /// Give the option several times
    #[arg(long, num_args = 2, value_names = ["FEWEST", "MOST"])]
    repeat: Option<Vec<u32>>,
    /// Have it only in trials with this value of another parameter
    #[arg(long, value_name = "PARAM=VALUE")]
    #[serde(default)]
    when: Vec<String>,
    /// Make it a vector of so many values, which KLEE gets as a file
    #[arg(long, value_name = "N")]
    length: Option<usize>,
    /// What it does
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
}

impl TypedEdit {
    pub fn into_edits(self) -> Result<Vec<Edit>> {
        let new_default = |parameter: &str, word: String| Edit::Default {
            parameter: parameter.to_owned(),
            value: value_of(parameter, word),
        };
        Ok(match self {
            Self::Exclude { parameter, value } => {
                let value = value.map(|word| value_of(&parameter, word));
                vec![Edit::Exclude { parameter, value }]
            }
            Self::Include { parameter } => vec![Edit::Include { parameter }],
            Self::Remove {
                parameter,
                values,
                default,
            } => {
                let remove = |word| Edit::Remove {
                    parameter: parameter.clone(),
                    value: value_of(&parameter, word),
                };
                let default = default.map(|word| new_default(&parameter, word));
                values.into_iter().map(remove).chain(default).collect()
            }
            Self::Add { parameter, values } => {
                let add = |word| Edit::Add {
                    parameter: parameter.clone(),
                    value: value_of(&parameter, word),
                };
                values.into_iter().map(add).collect()
            }
            Self::Range {
                parameter,
                min,
                max,
                default,
            } => {
                let default = default.map(|word| new_default(&parameter, word));
                [Edit::Range {
                    parameter,
                    min: number(min)?,
                    max: number(max)?,
                }]
                .into_iter()
                .chain(default)
                .collect()
            }
            Self::Default { parameter, value } => vec![new_default(&parameter, value)],
            Self::Forbid(conditions) => vec![Edit::Forbid {
                combination: conditions.into_combination()?,
            }],
            Self::Allow(conditions) => vec![Edit::Allow {
                combination: conditions.into_combination()?,
            }],
            Self::Focus { place } => vec![Edit::Focus { place }],
            Self::Unfocus { place } => vec![Edit::Unfocus { place }],
            Self::Mutation { share } => vec![Edit::Mutation {
                share: share.parse()?,
            }],
            Self::When {
                parameter,
                conditions,
            } => vec![Edit::When {
                parameter,
                when: activation(&conditions)?,
            }],
            Self::AddParameter(new) => new.into_edits()?,
            Self::Fix { option, value } => {
                let value = value_of(&option, value);
                vec![Edit::Fix { option, value }]
            }
        })
    }
}

impl TypedConditions {
    fn into_combination(self) -> Result<Combination> {
        let conditions = self.conditions.iter().map(|text| named_condition(text));
        let combination = Combination(conditions.collect::<Result<_>>()?);
        if combination.0.len() < self.conditions.len() {
            return Err(TypedEditError::ParameterTwice);
        }
        Ok(combination)
    }
}

impl TypedParameter {
    fn into_edits(self) -> Result<Vec<Edit>> {
        let repeat = self.repeat.map(TryInto::try_into).transpose();
        let mut definition = Definition {
            kind: self.kind,
            scale: if self.log { Scale::Log } else { Scale::Linear },
            optional: self.optional,
            repeat: repeat.map_err(|_| TypedEditError::Repeat)?,
            default: self.default.map(Value::Text),
            description: self.description.unwrap_or_default(),
            length: self.length,
            ..Definition::default()
        };
        match self.values.as_slice() {
            [] => definition.kind = self.kind.or(Some(Kind::Boolean)),
            [range] if let Some((min, max)) = range.split_once("..") => {
                definition.range = Some([min.into(), max.into()]);
            }
            values => {
                definition.values =
                    Some(values.iter().map(|value| value.as_str().into()).collect());
            }
        }
        let when = activation(&self.when)?;
        let add = |parameter| Edit::AddParameter {
            definition: Parameter {
                when: when.clone(),
                ..parameter
            },
        };
        Ok(definition
            .into_parameters(&self.parameter)?
            .into_iter()
            .map(add)
            .collect())
    }
}

fn activation(conditions: &[String]) -> Result<Activation> {
    conditions
        .iter()
        .map(|text| named_condition(text))
        .collect()
}

fn value_of(parameter: &str, word: String) -> Value {
    if Input::named(parameter).is_some_and(Input::is_verbatim) {
        Value::Text(word)
    } else {
        Value::as_written(&word)
    }
}

fn number(text: String) -> Result<f64> {
    let number = Value::from(text.as_str()).as_quantity();
    number.ok_or(TypedEditError::NotANumber(text))
}

/// Reads `search=dfs` or `max-depth=1..100`.
pub fn named_condition(text: &str) -> Result<(String, Condition)> {
    let (name, value) = text
        .split_once('=')
        .ok_or_else(|| TypedEditError::NotACondition(text.to_owned()))?;
    Ok((
        name.to_owned(),
        Condition::read(value_of(name, value.to_owned())),
    ))
}
