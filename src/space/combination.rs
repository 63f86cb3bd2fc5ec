//! Conditions on several parameters at once.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Configuration, Value};

/// A test of one parameter. A repeated parameter meets it if any of its values does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Is(Value),
    /// Both ends are included.
    Between {
        min: f64,
        max: f64,
    },
}

impl Condition {
    pub fn matches(&self, value: &Value) -> bool {
        match self {
            Self::Is(wanted) => value.uses(wanted),
            Self::Between { min, max } => value
                .items()
                .iter()
                .filter_map(Value::as_f64)
                .any(|number| (*min..=*max).contains(&number)),
        }
    }
}

/// Writes `bfs` or `1..100`, as `refine forbid` reads it.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(value) => value.fmt(f),
            Self::Between { min, max } => write!(f, "{min}..{max}"),
        }
    }
}

/// Conditions that hold together, by parameter name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Combination(pub BTreeMap<String, Condition>);

impl Combination {
    pub fn matches(&self, configuration: &Configuration) -> bool {
        self.0
            .iter()
            .all(|(name, condition)| condition.matches(configuration.get(name)))
    }

    /// One `name=condition` for each parameter.
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|(name, condition)| format!("{name}={condition}"))
    }
}

impl fmt::Display for Combination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&itertools::join(self.words(), " with "))
    }
}
