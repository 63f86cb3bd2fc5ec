//! A search space, and the configurations that lie within it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Combination, Configuration, Domain, Input, MutationShare, Parameter, Remedy, TARGET_OPTION,
    Value,
};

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
    /// The part of the workers' time that goes to mutating tests.
    #[serde(default, skip_serializing_if = "MutationShare::is_off")]
    pub mutation: MutationShare,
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

    /// Whether it has a parameter, vector or fixed option of this name.
    pub fn has_entry(&self, name: &str) -> bool {
        self.fixed.contains_key(name) || self.parameters.iter().any(|it| it.entry_name() == name)
    }

    /// Forgets a parameter, vector or fixed option, and the rules and parameters that need it.
    pub fn drop_option(&mut self, name: &str) {
        let is_named = |it: &mut Parameter| it.name == name || it.entry_name() == name;
        let dropped = self.parameters.extract_if(.., is_named).map(|it| it.name);
        let dropped: Vec<_> = dropped.chain([name.to_owned()]).collect();
        self.fixed.remove(name);
        for name in dropped {
            self.forbidden.retain(|rule| !rule.0.contains_key(&name));
            self.settle_conditions(&name, &Value::Unset);
        }
    }

    /// Gives a parameter or fixed option another name, in rules and conditions too.
    pub fn rename_option(&mut self, old: &str, new: &str) {
        fn rename<T>(entries: &mut BTreeMap<String, T>, old: &str, new: &str) {
            if let Some(value) = entries.remove(old) {
                entries.insert(new.to_owned(), value);
            }
        }
        for parameter in self.parameters.iter_mut().filter(|it| it.name == old) {
            new.clone_into(&mut parameter.name);
        }
        rename(&mut self.fixed, old, new);
        for parameter in &mut self.parameters {
            rename(&mut parameter.when.0, old, new);
        }
        for rule in &mut self.forbidden {
            rename(&mut rule.0, old, new);
        }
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

    /// A copy [with the runtime](Self::add_runtime), which imported spaces may not name.
    pub fn with_runtime(&self) -> Self {
        let mut space = self.clone();
        space.add_runtime();
        space
    }

    /// The configuration that opens an iteration.
    pub fn baseline(&self) -> Configuration {
        self.without_unmet(self.defaults())
    }

    /// Each parameter, active or not, at its default or as it is held.
    pub fn defaults(&self) -> Configuration {
        let parameters = self.parameters.iter();
        let values = parameters.map(|it| (&it.name, it.baseline().clone()));
        values.collect()
    }

    /// The concrete arguments that the baseline has, after the target's own.
    pub fn fixed_arguments(&self, target_args: &[String]) -> Vec<String> {
        let baseline = self.baseline();
        let fixed = self
            .fixed
            .iter()
            .map(|(name, value)| (name.as_str(), value));
        let given = fixed
            .chain(baseline.iter())
            .filter(|(name, _)| matches!(Input::named(name), Some(Input::Arg | Input::ArgAfter)));
        let words = given
            .flat_map(|(_, value)| value.items())
            .map(Value::to_string);
        target_args.iter().cloned().chain(words).collect()
    }

    /// The target's own options that trials may have.
    pub fn target_options(&self) -> Vec<String> {
        let values = match self.parameter(TARGET_OPTION) {
            Some(Parameter {
                domain: Domain::Values { values },
                excluded: None,
                ..
            }) => values,
            Some(held) => held.baseline().items(),
            None => self.fixed.get(TARGET_OPTION).map_or(&[][..], Value::items),
        };
        values
            .iter()
            .flat_map(Value::items)
            .map(Value::to_string)
            .collect()
    }

    /// The remedies that the configuration turns on, the earliest first.
    pub fn remedies_of(&self, configuration: &Configuration) -> Vec<&Remedy> {
        let is_on = |it: &&Parameter| *configuration.get(&it.name) == Value::Bool(true);
        let on = self.parameters.iter().filter(is_on);
        on.filter_map(|it| it.remedy.as_deref()).collect()
    }

    /// Checks that a trial may run this configuration.
    pub fn check(&self, configuration: &Configuration) -> Result<(), Violation> {
        if let Some((name, _)) = configuration
            .iter()
            .find(|(name, _)| self.parameter(name).is_none())
        {
            return Err(Violation::UnknownParameter(name.to_owned()));
        }
        let configuration = &self.without_unmet(configuration.clone());
        let is_inactive = self.inactive_in(configuration);
        for parameter in &self.parameters {
            let value = configuration.get(&parameter.name);
            let is_absent = *value == Value::Unset && is_inactive(parameter);
            if !is_absent && !parameter.admits(value) {
                return Err(Violation::Value {
                    parameter: parameter.name.clone(),
                    value: value.clone(),
                });
            }
        }
        match self
            .forbidden
            .iter()
            .find(|rule| self.meets(configuration, rule))
        {
            Some(rule) => Err(Violation::Forbidden(rule.clone())),
            None => Ok(()),
        }
    }
}
