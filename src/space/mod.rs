//! The parameters a tuner may vary, their values, and the edits that refine them.

mod combination;
mod configuration;
mod definition;
mod diff;
mod edit;
mod input;
mod inverse;
mod parameter;
mod sample;
#[cfg(test)]
mod tests;
mod validate;
mod value;

use std::collections::BTreeMap;

pub use combination::{Combination, Condition};
pub use configuration::Configuration;
pub use definition::Definition;
pub use diff::Change;
pub use edit::{Edit, EditError};
pub use input::{
    END_OF_OPTIONS, Input, OWNED_OPTIONS, SEED_FILE, SeedChoice, TARGET_OPTION, option_of,
    symbolic_length,
};
pub use parameter::{Domain, Exclusion, Kind, Parameter, Repeat, Scale};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
pub use value::{Number, Value};

/// One immutable version of what a campaign may try.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Space {
    pub parameters: Vec<Parameter>,
    /// Options given to every trial.
    pub fixed: BTreeMap<String, Value>,
    /// Combinations of values that no trial may use.
    pub forbidden: Vec<Combination>,
    /// The code that the user cares about most: each a `FILE`, a `FILE:LINE` or a function.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub focus: Vec<String>,
}

/// Why a configuration lies outside a space.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Violation {
    #[error("the space has no parameter {0}")]
    UnknownParameter(String),
    #[error("the space does not allow {parameter}={value}")]
    Value { parameter: String, value: Value },
    #[error("{0} is forbidden")]
    Forbidden(Combination),
}

impl Space {
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters
            .iter()
            .find(|parameter| parameter.name == name)
    }

    /// The names of the parameters and of the fixed options.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let parameters = self.parameters.iter().map(|parameter| &parameter.name);
        parameters.chain(self.fixed.keys()).map(String::as_str)
    }

    /// Forgets a parameter or fixed option, and the forbidden combinations that name it.
    pub fn drop_option(&mut self, name: &str) {
        self.parameters.retain(|parameter| parameter.name != name);
        self.fixed.remove(name);
        self.forbidden.retain(|rule| !rule.0.contains_key(name));
    }

    /// Adds the runtime that symbolic inputs need, unless the space says whether to have it, and
    /// returns the options added. Without it, KLEE would hand `--sym-arg` to the target as it is.
    pub fn add_runtime(&mut self) -> Option<&'static str> {
        let has = |name| self.names().any(|known| known == name);
        let is_symbolic = self
            .names()
            .filter_map(Input::named)
            .any(Input::is_symbolic);
        if !is_symbolic || has("posix-runtime") {
            return None;
        }
        let has_libc = has("libc");
        self.fixed.insert("posix-runtime".to_owned(), true.into());
        if has_libc {
            return Some("--posix-runtime");
        }
        self.fixed.insert("libc".to_owned(), "uclibc".into());
        Some("--posix-runtime --libc=uclibc")
    }

    /// The configuration that opens an iteration: defaults, and excluded parameters as held.
    pub fn baseline(&self) -> Configuration {
        self.parameters
            .iter()
            .map(|parameter| (parameter.name.clone(), parameter.baseline().clone()))
            .collect()
    }

    /// Checks that a trial may run this configuration.
    pub fn check(&self, configuration: &Configuration) -> Result<(), Violation> {
        if let Some((name, _)) = configuration
            .iter()
            .find(|(name, _)| self.parameter(name).is_none())
        {
            return Err(Violation::UnknownParameter(name.to_owned()));
        }
        for parameter in &self.parameters {
            let value = configuration.get(&parameter.name);
            if !parameter.admits(value) {
                return Err(Violation::Value {
                    parameter: parameter.name.clone(),
                    value: value.clone(),
                });
            }
        }
        match self
            .forbidden
            .iter()
            .find(|rule| rule.matches(configuration))
        {
            Some(rule) => Err(Violation::Forbidden(rule.clone())),
            None => Ok(()),
        }
    }
}

/// A clause that names the known word closest to a mistyped one, or nothing if none is close.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    known
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate))
        .filter(|(distance, _)| *distance <= (word.len() / 4).clamp(1, 3))
        .min()
        .map(|(_, candidate)| format!(" (did you mean {candidate}?)"))
        .unwrap_or_default()
}
