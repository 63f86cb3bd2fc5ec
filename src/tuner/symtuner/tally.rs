//! Counts how often each value was used. SymTuner knows only lists of values, so a range is cut
//! into slots that count like them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use rand::{Rng, RngExt};

use crate::space::{Configuration, Domain, Parameter, Space, Value};
use crate::trial::TestId;

/// The most stretches that a range is cut into, equally wide on its scale.
const MOST_STRETCHES: usize = 8;

/// One thing that a trial chose. `parameter` is a position in the space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    Slot { parameter: usize, slot: usize },
    Repeats { parameter: usize, count: u32 },
    Seed(Option<TestId>),
}

#[derive(Clone)]
pub struct Tally {
    slots: Arc<[Slots]>,
    counts: HashMap<Choice, u32>,
}

impl Tally {
    pub fn new(space: &Space) -> Self {
        Self {
            slots: space.parameters.iter().map(Slots::of).collect(),
            counts: HashMap::new(),
        }
    }

    pub fn emptied(&self) -> Self {
        Self {
            slots: Arc::clone(&self.slots),
            counts: HashMap::new(),
        }
    }

    pub fn slots(&self, parameter: usize) -> &Slots {
        &self.slots[parameter]
    }

    pub fn count(&self, choice: Choice) -> u32 {
        self.counts.get(&choice).copied().unwrap_or(0)
    }

    pub fn add(&mut self, configuration: &Configuration, seed: Option<TestId>) {
        let mut count = |choice| *self.counts.entry(choice).or_default() += 1;
        count(Choice::Seed(seed));
        for (parameter, slots) in self.slots.iter().enumerate() {
            let value = configuration.get(&slots.parameter.name);
            if slots.parameter.repeat.is_some() {
                count(Choice::Repeats {
                    parameter,
                    count: value.items().len() as u32,
                });
            }
            let items = if *value == Value::Unset {
                &[Value::Unset]
            } else {
                value.items()
            };
            for slot in items.iter().filter_map(|item| slots.slot_of(item)) {
                count(Choice::Slot { parameter, slot });
            }
        }
    }
}

/// A parameter's slots: the stretches of its range, then its listed values.
pub struct Slots {
    parameter: Parameter,
    stretches: usize,
    listed: Vec<Value>,
}

impl Slots {
    fn of(parameter: &Parameter) -> Self {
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

    pub fn draw_item(&self, slot: usize, rng: &mut impl Rng) -> Value {
        match slot.checked_sub(self.stretches) {
            Some(index) => self.listed[index].clone(),
            None => self
                .parameter
                .item_at((slot as f64 + rng.random::<f64>()) / self.stretches as f64),
        }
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
