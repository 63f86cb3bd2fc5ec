//! A parameter's values as a short list, for tuners that keep a score for each.

use std::ops::Range;

use rand::{Rng, RngExt};

use crate::space::{Domain, Parameter, Value};

/// The most stretches that a range is cut into, equally wide on its scale.
const MOST_STRETCHES: usize = 8;

/// A parameter's slots: the stretches of its range, then its listed values.
pub struct Slots {
    pub parameter: Parameter,
    stretches: usize,
    listed: Vec<Value>,
}

impl Slots {
    pub fn of(parameter: &Parameter) -> Self {
        let (stretches, listed) = match &parameter.domain {
            Domain::Values { values } => (0, values.clone()),
            Domain::Range { optional, .. } => (
                stretch_count(parameter),
                optional.then_some(Value::Unset).into_iter().collect(),
            ),
        };
        Self {
            parameter: parameter.clone(),
            stretches,
            listed,
        }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.stretches + self.listed.len()
    }

    /// The slot's value, unless it is a stretch.
    pub fn listed_item(&self, slot: usize) -> Option<&Value> {
        self.listed.get(slot.checked_sub(self.stretches)?)
    }

    pub fn draw_item(&self, slot: usize, rng: &mut impl Rng) -> Value {
        match self.listed_item(slot) {
            Some(item) => item.clone(),
            None => self
                .parameter
                .item_at((slot as f64 + rng.random::<f64>()) / self.stretches as f64),
        }
    }

    /// The slots that a value uses: one for each of its items, or that of leaving the option out.
    pub fn used_by(&self, value: &Value) -> impl Iterator<Item = usize> {
        let items = match value {
            Value::Unset => std::slice::from_ref(value),
            given => given.items(),
        };
        items.iter().filter_map(|item| self.slot_of(item))
    }

    fn slot_of(&self, item: &Value) -> Option<usize> {
        match self.listed.iter().position(|listed| listed == item) {
            Some(index) => Some(self.stretches + index),
            None => stretch_of(&self.parameter, item, self.stretches),
        }
    }
}

fn stretch_of(parameter: &Parameter, item: &Value, stretches: usize) -> Option<usize> {
    let position = parameter.position_in_range(item.as_f64()?)?;
    Some(((position * stretches as f64) as usize).min(stretches - 1))
}

/// A stretch that no value falls in would count as untried for ever, so a short range has fewer.
fn stretch_count(parameter: &Parameter) -> usize {
    let all_filled = |count: usize| {
        (0..count).all(|stretch| {
            let middle = parameter.item_at((stretch as f64 + 0.5) / count as f64);
            stretch_of(parameter, &middle, count) == Some(stretch)
        })
    };
    (1..=MOST_STRETCHES)
        .rev()
        .find(|count| all_filled(*count))
        .unwrap_or(1)
}
