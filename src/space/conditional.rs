//! What conditional parameters mean for a space. A trial has no entry for an inactive one.

use std::collections::HashSet;

use itertools::Itertools;

use super::{
    Activation, Combination, Condition, Configuration, EditRefusal, Parameter, Space, SpaceError,
    Value,
};

impl Space {
    /// The configuration without the parameters whose conditions it does not meet.
    pub fn without_unmet(&self, mut configuration: Configuration) -> Configuration {
        for parameter in self.conditional_in_order() {
            if !parameter.when.holds(&configuration) {
                configuration.remove(&parameter.name);
            }
        }
        configuration
    }

    /// Whether the configuration has the combination. An inactive parameter has no value, not even unset.
    pub fn meets(&self, configuration: &Configuration, combination: &Combination) -> bool {
        let mut named = combination.0.keys().filter_map(|name| self.parameter(name));
        combination.matches(configuration) && named.all(|it| it.when.holds(configuration))
    }

    /// Changes the values that keep the parameter inactive, as far as the space lists others.
    pub fn activate(&self, parameter: &Parameter, configuration: &mut Configuration) {
        for other in parameter
            .when
            .0
            .keys()
            .filter_map(|name| self.parameter(name))
        {
            let serves = |value: &Value| parameter.when.allows(&other.name, value);
            let mut values = other.examples().into_iter().map(|it| other.assemble([it]));
            if !serves(configuration.get(&other.name))
                && let Some(value) = values.find(|it| serves(it) && other.admits(it))
            {
                configuration.set(&other.name, value);
            }
            self.activate(other, configuration);
        }
    }

    /// Resolves the conditions on a name that has this value in every trial. A parameter that it leaves
    /// inactive for good is dropped.
    pub fn settle_conditions(&mut self, name: &str, value: &Value) {
        let idle = self
            .parameters
            .iter()
            .filter(|it| !it.when.allows(name, value));
        let idle = idle.map(|it| it.name.clone()).collect_vec();
        for parameter in &mut self.parameters {
            parameter.when.0.remove(name);
        }
        idle.iter().for_each(|name| self.drop_option(name));
    }

    /// The conditions with their values in the types of the parameters that they name.
    pub fn normalise_activation(&self, when: &Activation) -> Result<Activation, EditRefusal> {
        if when.0.values().any(Vec::is_empty) {
            return Err(EditRefusal::EmptyCombination);
        }
        let alternatives = when
            .alternatives()
            .map(|it| self.normalise_combination(&it));
        alternatives.process_results(|all| all.flat_map(|it| it.0).collect())
    }

    pub(super) fn validate_conditions(&self) -> Result<(), SpaceError> {
        let ordered = self.conditional_in_order();
        for parameter in self.parameters.iter().filter(|it| !it.when.is_always()) {
            for (name, conditions) in &parameter.when.0 {
                let (dependent, name) = (parameter.name.clone(), name.clone());
                match self.parameter(&name) {
                    None => return Err(SpaceError::UnknownCondition { dependent, name }),
                    Some(other)
                        if !other.when.is_always()
                            && conditions.contains(&Condition::Is(Value::Unset)) =>
                    {
                        return Err(SpaceError::UnsetCondition { dependent, name });
                    }
                    Some(_) => {}
                }
            }
            if !ordered.iter().any(|it| it.name == parameter.name) {
                return Err(SpaceError::CircularCondition(parameter.name.clone()));
            }
        }
        Ok(())
    }

    /// Each comes after those that it depends on. Any that depend on themselves are left out.
    fn conditional_in_order(&self) -> Vec<&Parameter> {
        let mut waiting = self
            .parameters
            .iter()
            .filter(|it| !it.when.is_always())
            .collect_vec();
        let mut ordered = Vec::new();
        loop {
            let names: HashSet<_> = waiting.iter().map(|it| &it.name).collect();
            let known = ordered.len();
            ordered.extend(
                waiting.extract_if(.., |it| it.when.0.keys().all(|name| !names.contains(name))),
            );
            if ordered.len() == known {
                return ordered;
            }
        }
    }
}
