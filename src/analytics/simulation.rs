//! Random campaigns with planted causes, so that tests know what an analysis should find.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Snapshot, fixtures};
use crate::space::{Configuration, Domain, Kind, Parameter, Scale, Space, Value};

/// A boolean that is off by default.
pub fn flag(name: &str) -> Parameter {
    let values = vec![false.into(), true.into()];
    Parameter {
        default: false.into(),
        ..Parameter::new(name, Kind::Boolean, Domain::Values { values })
    }
}

/// A category whose default is its first value.
pub fn choice(name: &str, values: &[&str]) -> Parameter {
    let values: Vec<Value> = values.iter().copied().map(Value::from).collect();
    Parameter {
        default: values[0].clone(),
        ..Parameter::new(name, Kind::Categorical, Domain::Values { values })
    }
}

pub fn range(name: &str, min: i32, max: i32, default: i32) -> Parameter {
    let domain = Domain::Range {
        min: min.into(),
        max: max.into(),
        scale: Scale::Linear,
        optional: false,
    };
    Parameter {
        default: default.into(),
        ..Parameter::new(name, Kind::Integer, domain)
    }
}

pub fn small_space() -> Space {
    Space {
        parameters: vec![
            flag("optimize"),
            flag("watchdog"),
            flag("verify-each"),
            choice("search", &["dfs", "bfs", "random-path", "nurs:qc"]),
            range("max-memory", 100, 1000, 900),
            range("max-depth", 1, 100, 50),
        ],
        ..Space::default()
    }
}

/// One simulated trial, as the planted rule sees it.
pub struct Draw<'a> {
    configuration: &'a Configuration,
    rng: &'a mut Pcg64,
}

impl Draw<'_> {
    pub fn value(&self, parameter: &str) -> &Value {
        self.configuration.get(parameter)
    }

    pub fn on(&self, parameter: &str) -> bool {
        self.is(parameter, "true")
    }

    pub fn is(&self, parameter: &str, value: &str) -> bool {
        self.value(parameter).to_string() == value
    }

    pub fn number(&self, parameter: &str) -> f64 {
        self.value(parameter).as_f64().unwrap()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    /// From 0 to `most`.
    pub fn noise(&mut self, most: u32) -> u32 {
        self.rng.random_range(0..=most)
    }
}

/// Trials drawn uniformly from the space. Each covers the first `coverage(draw)` branches.
pub fn simulate(
    space: Space,
    trials: usize,
    seed: u64,
    mut coverage: impl FnMut(&mut Draw) -> u32,
) -> Snapshot {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let (configurations, sets): (Vec<_>, Vec<_>) = (0..trials)
        .map(|_| {
            let parameters = space.parameters.iter();
            let configuration = parameters.map(|p| (&*p.name, sample(p, rng))).collect();
            let mut draw = Draw {
                configuration: &configuration,
                rng,
            };
            let set = fixtures::set(0..coverage(&mut draw));
            (configuration, set)
        })
        .unzip();
    let mut trials = fixtures::trials(sets);
    for (trial, configuration) in trials.iter_mut().zip(configurations) {
        trial.configuration = configuration;
    }
    Snapshot {
        space: Arc::new(space),
        seed,
        ..fixtures::snapshot(trials)
    }
}

fn sample(parameter: &Parameter, rng: &mut Pcg64) -> Value {
    let item = |rng: &mut Pcg64| match &parameter.domain {
        Domain::Values { values } => values[rng.random_range(0..values.len())].clone(),
        Domain::Range { min, max, .. } => rng.random_range(*min as i32..=*max as i32).into(),
    };
    match parameter.repeat.map(|r| rng.random_range(r.min..=r.max)) {
        None => item(rng),
        Some(0) => Value::Unset,
        Some(count) => Value::List((0..count).map(|_| item(rng)).collect()),
    }
}
