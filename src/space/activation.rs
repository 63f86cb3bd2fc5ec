//! Parameters that exist only where others have certain values.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::combination::{Combination, Condition};
use super::configuration::Configuration;
use super::value::Value;

/// When a parameter is active: each parameter named here meets one of its conditions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Activation(pub BTreeMap<String, Vec<Condition>>);

impl Activation {
    /// From a file's table, in which a list gives alternatives.
    pub fn read(table: BTreeMap<String, Value>) -> Self {
        let alternatives =
            |value: Value| value.items().iter().cloned().map(Condition::read).collect();
        Self(
            table
                .into_iter()
                .map(|(name, value)| (name, alternatives(value)))
                .collect(),
        )
    }

    pub fn is_always(&self) -> bool {
        self.0.is_empty()
    }

    /// The configuration must lack its inactive parameters, as a trial's does.
    pub fn holds(&self, configuration: &Configuration) -> bool {
        self.0
            .keys()
            .all(|name| self.allows(name, configuration.get(name)))
    }

    /// Whether it can hold while that parameter has this value.
    pub fn allows(&self, parameter: &str, value: &Value) -> bool {
        let conditions = self.0.get(parameter);
        conditions.is_none_or(|any| any.iter().any(|it| it.matches(value)))
    }

    /// One `name=condition` for each alternative.
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.alternatives().flat_map(|it| it.words().collect_vec())
    }

    pub(super) fn alternatives(&self) -> impl Iterator<Item = Combination> {
        let pairs = self
            .0
            .iter()
            .flat_map(|(name, any)| any.iter().map(move |it| (name, it)));
        pairs.map(|(name, condition)| Combination([(name.clone(), condition.clone())].into()))
    }
}

impl FromIterator<(String, Condition)> for Activation {
    fn from_iter<T: IntoIterator<Item = (String, Condition)>>(alternatives: T) -> Self {
        Self(
            alternatives
                .into_iter()
                .into_group_map()
                .into_iter()
                .collect(),
        )
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clauses = self
            .0
            .iter()
            .map(|(name, any)| format!("{name}={}", any.iter().join(" or ")));
        match self.is_always() {
            true => f.write_str("always"),
            false => write!(f, "when {}", clauses.format(" and ")),
        }
    }
}
