//! The parameter that chooses among a campaign's builds of KLEE.

use itertools::Itertools;

use super::{Condition, Configuration, Domain, Kind, Parameter, Space, Value};

/// Its name. Its values are the names of the builds.
pub const ENGINE: &str = "engine";

impl Parameter {
    /// The baseline has the first.
    pub fn of_engines<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let values = names.into_iter().map(Value::as_written).collect_vec();
        Self {
            default: values.first().cloned().unwrap_or_default(),
            description: "The build of KLEE that runs the trial.".to_owned(),
            ..Self::new(ENGINE, Kind::Categorical, Domain::Values { values })
        }
    }
}

impl Configuration {
    pub fn engine(&self) -> Option<String> {
        self.get(ENGINE).items().first().map(Value::to_string)
    }
}

impl Space {
    /// The engines that trials may have. None if the space leaves no choice of one.
    pub fn engines(&self) -> Vec<String> {
        let parameter = self.parameter(ENGINE).into_iter();
        let admitted =
            parameter.flat_map(|it| it.examples().into_iter().filter(|value| it.admits(value)));
        admitted.map(|it| it.to_string()).collect()
    }

    /// Only the options and values that this engine can be given.
    pub fn on_engine(&self, engine: &str) -> Self {
        let (mut space, engine) = (self.clone(), Value::as_written(engine));
        for rule in &self.forbidden {
            let (own, others): (Vec<_>, Vec<_>) =
                rule.0.iter().partition(|(name, _)| *name == ENGINE);
            if let ([(_, own)], [(name, Condition::Is(value))]) = (&own[..], &others[..])
                && own.matches(&engine)
                && let Some(parameter) = space.parameters.iter_mut().find(|it| it.name == **name)
            {
                parameter.take_out(value.clone());
            }
        }
        space.settle_conditions(ENGINE, &engine);
        space.drop_option(ENGINE);
        space
    }

    /// The baseline on this engine, with the first other value in place of each that the engine may not have.
    pub fn baseline_on(&self, engine: &str) -> Configuration {
        let mut configuration = self.defaults();
        configuration.set(ENGINE, Value::as_written(engine));
        for parameter in self.on_engine(engine).parameters {
            if parameter
                .removed
                .iter()
                .any(|it| parameter.baseline().uses(it))
            {
                configuration.set(
                    &parameter.name,
                    parameter.assemble([parameter.item_at(0.0)]),
                );
            }
        }
        self.without_unmet(configuration)
    }

    /// Takes an engine out, unless it is the last. If it was the default, the next one is.
    #[must_use]
    pub fn without_engine(&self, engine: &str) -> Option<Self> {
        let next = self.engines().into_iter().find(|it| it != engine)?;
        let is_default = self.baseline().engine().as_deref() == Some(engine);
        let baseline = is_default.then(|| self.baseline_on(&next));
        let mut space = self.clone();
        for parameter in &mut space.parameters {
            if parameter.name == ENGINE && parameter.offers(&Value::as_written(engine)) {
                parameter.take_out(Value::as_written(engine));
            }
            if let Some(baseline) = baseline
                .as_ref()
                .filter(|it| parameter.when.holds(it) && parameter.excluded.is_none())
            {
                parameter.default = baseline.get(&parameter.name).clone();
            }
        }
        Some(space)
    }
}
