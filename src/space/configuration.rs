//! One value for each parameter.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Value;

/// The values of one trial, by parameter name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Configuration(BTreeMap<String, Value>);

impl Configuration {
    /// The parameter's value. A trial that ran before a parameter was added left it unset.
    pub fn get(&self, parameter: &str) -> &Value {
        self.0.get(parameter).unwrap_or(&Value::Unset)
    }

    pub fn set(&mut self, parameter: &str, value: Value) {
        self.0.insert(parameter.to_owned(), value);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl<Name: Into<String>> FromIterator<(Name, Value)> for Configuration {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(values: I) -> Self {
        Self(
            values
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        )
    }
}
