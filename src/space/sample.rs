//! Drawing values from a space, and pulling a configuration back into it.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::{Configuration, Domain, Kind, Parameter, Scale, Space, Value, Violation};

/// How often a value or a configuration is drawn again before the baseline serves instead.
const REDRAWS: usize = 100;

/// How often an optional range leaves its option out.
const UNSET_SHARE: f64 = 0.1;

impl Space {
    /// Draws each parameter on its own. The result may still be forbidden.
    pub fn sample(&self, rng: &mut impl Rng) -> Configuration {
        self.parameters
            .iter()
            .map(|parameter| (parameter.name.clone(), parameter.sample(rng)))
            .collect()
    }

    /// The configuration with whatever the space does not allow drawn again, and without the values
    /// that have no effect.
    pub fn conform(&self, proposed: &Configuration, rng: &mut impl Rng) -> Configuration {
        let mut configuration: Configuration = self
            .parameters
            .iter()
            .map(|parameter| {
                let value = proposed.get(&parameter.name);
                let value = if parameter.admits(value) {
                    value.clone()
                } else {
                    parameter.sample(rng)
                };
                (parameter.name.clone(), value)
            })
            .collect();
        for _ in 0..REDRAWS {
            let active = self.without_inactive(configuration.clone());
            let Err(Violation::Forbidden(rule)) = self.check(&active) else {
                return active;
            };
            let involved: Vec<&Parameter> = rule
                .0
                .keys()
                .filter_map(|name| self.parameter(name))
                .collect();
            if let Some(parameter) = involved.choose(rng) {
                configuration.set(&parameter.name, parameter.sample(rng));
            }
        }
        self.baseline()
    }
}

impl Parameter {
    /// Draws a value that the parameter admits.
    pub fn sample(&self, rng: &mut impl Rng) -> Value {
        if self.excluded.is_some() {
            return self.baseline().clone();
        }
        std::iter::repeat_with(|| {
            let count = self
                .repeat
                .map_or(1, |repeat| rng.random_range(repeat.min..=repeat.max));
            self.assemble((0..count).map(|_| self.sample_item(rng)))
        })
        .take(REDRAWS)
        .find(|value| self.offers(value))
        .unwrap_or_else(|| self.baseline().clone())
    }

    /// The value that gives the option once for each of these items.
    pub fn assemble(&self, items: impl IntoIterator<Item = Value>) -> Value {
        let mut items: Vec<Value> = items
            .into_iter()
            .filter(|item| *item != Value::Unset)
            .collect();
        if self.repeat.is_some() && !items.is_empty() {
            Value::List(items)
        } else {
            items.pop().unwrap_or_default()
        }
    }

    fn sample_item(&self, rng: &mut impl Rng) -> Value {
        match &self.domain {
            Domain::Values { values } => values.choose(rng).cloned().unwrap_or_default(),
            Domain::Range { optional: true, .. } if rng.random_bool(UNSET_SHARE) => Value::Unset,
            Domain::Range { .. } => self.item_at(rng.random()),
        }
    }

    /// The value this far through the domain, from 0 to 1, on the domain's own scale.
    pub fn item_at(&self, position: f64) -> Value {
        match &self.domain {
            Domain::Values { values } => {
                let index = (position * values.len() as f64) as usize;
                values
                    .get(index)
                    .or(values.last())
                    .cloned()
                    .unwrap_or_default()
            }
            &Domain::Range {
                min, max, scale, ..
            } => {
                let (low, high) = self.scaled_ends(min, max, scale);
                let number = scale.undo(low + position * (high - low));
                let number = if self.is_whole(min, max) {
                    number.floor()
                } else {
                    four_digits(number)
                };
                Value::number(number.clamp(min, max))
            }
        }
    }

    /// How far through a range the number lies, from 0 to 1. It undoes [`Self::item_at`].
    pub fn position_in_range(&self, number: f64) -> Option<f64> {
        let Domain::Range {
            min, max, scale, ..
        } = self.domain
        else {
            return None;
        };
        let (low, high) = self.scaled_ends(min, max, scale);
        let middle = if self.is_whole(min, max) {
            number + 0.5
        } else {
            number
        };
        let position = if high > low {
            (scale.apply(middle) - low) / (high - low)
        } else {
            0.0
        };
        (min..=max).contains(&number).then_some(position)
    }

    /// A whole number owns the stretch up to the next, so that the last is as likely as any.
    fn scaled_ends(&self, min: f64, max: f64, scale: Scale) -> (f64, f64) {
        let end = if self.is_whole(min, max) {
            max + 1.0
        } else {
            max
        };
        (scale.apply(min), scale.apply(end))
    }

    fn is_whole(&self, min: f64, max: f64) -> bool {
        self.kind != Kind::Float && min.fract() == 0.0 && max.fract() == 0.0
    }
}

impl Scale {
    fn apply(self, number: f64) -> f64 {
        match self {
            Self::Linear => number,
            Self::Log => number.ln(),
        }
    }

    fn undo(self, scaled: f64) -> f64 {
        match self {
            Self::Linear => scaled,
            Self::Log => scaled.exp(),
        }
    }
}

/// More digits would only make command lines and tables harder to read.
fn four_digits(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}
