//! One parameter: its type, the values it may take, and its default.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Activation, Input, Number, Remedy, Value};

/// Something a tuner may vary: a KLEE option, an input of the target, or a remedy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Parameter {
    /// KLEE's option name without its dashes.
    pub name: String,
    pub kind: Kind,
    pub domain: Domain,
    /// Present if the option is given several times, each with a value from the domain.
    #[serde(default)]
    pub repeat: Option<Repeat>,
    /// The value in the baseline trial. Null leaves the option out.
    #[serde(default)]
    pub default: Value,
    /// Values that an edit took out of the domain.
    #[serde(default)]
    pub removed: Vec<Value>,
    /// Sizes of an input, among its values, that `frontier` uses only once KLEE has run out of paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reserve: Vec<Value>,
    /// Present if the parameter is no longer tuned.
    #[serde(default)]
    pub excluded: Option<Exclusion>,
    #[serde(default)]
    pub description: String,
    /// Present if the parameter turns this on and off, and is no option of KLEE.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Box<Remedy>>,
    /// The values of other parameters that it needs. Without them, a trial has no entry for it.
    #[serde(default, skip_serializing_if = "Activation::is_always")]
    pub when: Activation,
    /// Present if its value is one line of the file that this option names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element_of: Option<String>,
}

/// The type of a parameter's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[schema(as = ParameterKind)]
pub enum Kind {
    Boolean,
    Integer,
    Float,
    /// A number of seconds.
    Duration,
    /// Values with no order, even if they are numbers.
    Categorical,
}

/// The values a tuner chooses from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "form", rename_all = "snake_case")]
pub enum Domain {
    /// A list, in which null means leaving the option out.
    Values { values: Vec<Value> },
    /// Every number from `min` to `max`, and leaving the option out if `optional`.
    Range {
        min: f64,
        max: f64,
        scale: Scale,
        optional: bool,
    },
}

/// How a range is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    #[default]
    Linear,
    Log,
}

/// How many times a repeated option is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Repeat {
    pub min: u32,
    pub max: u32,
}

impl Repeat {
    /// More than this is a typing mistake, and KLEE's runtime takes at most 100 symbolic arguments.
    pub const MOST: u32 = 100;
}

/// Where an excluded parameter is held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "at", rename_all = "snake_case")]
pub enum Exclusion {
    Default,
    Value { value: Value },
}

/// A value that is not of its parameter's type.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ValueError {
    #[error("{0} takes one value, not a list")]
    List(String),
    #[error("{name} takes at most {} values at once, not {count}", Repeat::MOST)]
    LongList { name: String, count: usize },
    #[error("{name} takes {}, not {item}", kind.expectation())]
    WrongKind {
        name: String,
        kind: Kind,
        item: Value,
    },
}

impl Parameter {
    /// A tuned parameter that is given once and has no default.
    pub fn new(name: impl Into<String>, kind: Kind, domain: Domain) -> Self {
        Self {
            name: name.into(),
            kind,
            domain,
            repeat: None,
            default: Value::Unset,
            removed: Vec::new(),
            reserve: Vec::new(),
            excluded: None,
            description: String::new(),
            remedy: None,
            when: Activation::default(),
            element_of: None,
        }
    }

    /// The switch of a remedy, which the baseline has on.
    pub fn of_remedy(remedy: &Remedy) -> Self {
        let values = vec![false.into(), true.into()];
        Self {
            default: true.into(),
            description: format!("Whether KLEE runs with the remedy `{remedy}`."),
            remedy: Some(Box::new(remedy.clone())),
            ..Self::new(
                remedy.parameter_name(),
                Kind::Boolean,
                Domain::Values { values },
            )
        }
    }

    /// What a file and KLEE know it by: its name, or that of its vector.
    pub fn entry_name(&self) -> &str {
        self.element_of.as_ref().unwrap_or(&self.name)
    }

    /// The value in the baseline trial, and in every trial once the parameter is excluded.
    pub fn baseline(&self) -> &Value {
        match &self.excluded {
            Some(Exclusion::Value { value }) => value,
            Some(Exclusion::Default) | None => &self.default,
        }
    }

    /// Whether a trial may give the parameter this value.
    pub fn admits(&self, value: &Value) -> bool {
        value == self.baseline() || (self.excluded.is_none() && self.offers(value))
    }

    /// Whether the domain has this value, or for a repeated parameter this list.
    pub fn offers(&self, value: &Value) -> bool {
        match (value, self.repeat) {
            (Value::Unset, Some(Repeat { min: 0, .. })) => !self.removed.contains(value),
            (Value::Unset, _) | (_, None) => self.offers_item(value),
            (Value::List(items), Some(Repeat { min, max })) => {
                (min.max(1)..=max).contains(&(items.len() as u32))
                    && items.iter().all(|item| self.offers_item(item))
            }
            (_, Some(_)) => false,
        }
    }

    /// Whether the domain has this single value.
    pub fn offers_item(&self, item: &Value) -> bool {
        match (&self.domain, item) {
            _ if self.removed.contains(item) => false,
            (Domain::Values { values }, _) => values.contains(item),
            (Domain::Range { optional, .. }, Value::Unset) => *optional,
            (Domain::Range { min, max, .. }, Value::Number(number)) => {
                (*min..=*max).contains(&number.get())
                    && (self.kind != Kind::Integer || number.as_integer().is_some())
            }
            (Domain::Range { .. }, _) => false,
        }
    }

    /// Brings a value as a person wrote it into the form that configurations hold.
    pub fn normalise(&self, value: &Value) -> Result<Value, ValueError> {
        let items = match value {
            Value::List(items) => items.clone(),
            Value::Text(text) if self.repeat.is_some() && self.listed(text).is_none() => {
                let list = text.trim().trim_start_matches('[').trim_end_matches(']');
                list.split(',')
                    .filter(|item| !item.trim().is_empty())
                    .map(Value::from)
                    .collect()
            }
            single => vec![single.clone()],
        };
        let (name, count) = (self.name.clone(), items.len());
        match self.repeat {
            None if count > 1 => return Err(ValueError::List(name)),
            Some(_) if count > Repeat::MOST as usize => {
                return Err(ValueError::LongList { name, count });
            }
            _ => {}
        }
        let items = items.iter().map(|item| self.normalise_item(item));
        Ok(self.assemble(items.collect::<Result<Vec<_>, _>>()?))
    }

    /// Like [`Self::normalise`], for one value of the domain.
    pub fn normalise_item(&self, item: &Value) -> Result<Value, ValueError> {
        if let Value::Text(text) = item
            && let Some(listed) = self.listed(text)
        {
            return Ok(listed.clone());
        }
        if Input::named(&self.name).is_some_and(Input::is_verbatim) && *item != Value::UNSET.into()
        {
            return Ok(item.clone());
        }
        // Among categories `0.50` is not 0.5, unless only that is listed.
        if let Value::Text(text) = item
            && let Some(listed) = self.listed(&Value::guess(text).to_string())
        {
            return Ok(listed.clone());
        }
        self.kind.read(item).ok_or_else(|| ValueError::WrongKind {
            name: self.name.clone(),
            kind: self.kind,
            item: item.clone(),
        })
    }

    fn listed(&self, text: &str) -> Option<&Value> {
        let Domain::Values { values } = &self.domain else {
            return None;
        };
        let (text, read) = (text.trim(), Value::as_written(text));
        values.iter().find(|value| match value {
            Value::Text(listed) => listed == text,
            other => **other == read && other.to_string() == text,
        })
    }

    /// How many values it lists, as offered or as removed.
    pub fn value_count(&self) -> usize {
        match &self.domain {
            Domain::Values { values } => values.len() + self.removed.len(),
            Domain::Range { .. } => self.removed.len(),
        }
    }
}

impl Kind {
    /// Reads a single value as this type: `TRUE`, `off`, `12`, `4s`, `2min`, `unset`.
    pub fn read(self, item: &Value) -> Option<Value> {
        let guessed = match item {
            Value::Text(text) if self == Self::Categorical => Value::as_written(text),
            Value::Text(text) => Value::guess(text),
            other => other.clone(),
        };
        match (self, &guessed) {
            (_, Value::List(_)) => None,
            (_, Value::Unset)
            | (Self::Categorical, _)
            | (Self::Boolean, Value::Bool(_))
            | (Self::Float, Value::Number(_)) => Some(guessed),
            (Self::Integer, Value::Number(number)) => number.as_integer().map(|_| guessed),
            (Self::Duration, Value::Number(number)) => (number.get() >= 0.0).then_some(guessed),
            (Self::Duration, Value::Text(text)) => {
                let duration = humantime::parse_duration(text).ok()?;
                Number::new(duration.as_secs_f64()).map(Value::Number)
            }
            (Self::Boolean, _) => match guessed.to_string().to_ascii_lowercase().as_str() {
                "on" | "yes" | "1" => Some(true.into()),
                "off" | "no" | "0" => Some(false.into()),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether the values have an order, so that ranges and bins make sense.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Duration)
    }

    fn expectation(self) -> &'static str {
        match self {
            Self::Boolean => "true or false",
            Self::Integer => "a whole number",
            Self::Float => "a number",
            Self::Duration => "a duration such as 5s",
            Self::Categorical => "a single value",
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Values { values } => f.write_str(&itertools::join(values, ", ")),
            Self::Range {
                min,
                max,
                scale,
                optional,
            } => {
                let scale = if *scale == Scale::Log { " (log)" } else { "" };
                let unset = if *optional { ", unset" } else { "" };
                write!(f, "{min}..{max}{scale}{unset}")
            }
        }
    }
}
