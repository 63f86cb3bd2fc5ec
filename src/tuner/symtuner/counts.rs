//! Counts how often each value was used.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::TestId;
use crate::space::{Configuration, Space};
use crate::tuner::slots::Slots;

/// One thing that a trial chose. `parameter` is a position in the space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CountedChoice {
    Slot { parameter: usize, slot: usize },
    Repeats { parameter: usize, count: u32 },
    Seed(Option<TestId>),
}

#[derive(Clone)]
pub struct UseCounts {
    slots: Arc<[Slots]>,
    counts: HashMap<CountedChoice, u32>,
}

impl UseCounts {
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

    pub fn count(&self, choice: CountedChoice) -> u32 {
        self.counts.get(&choice).copied().unwrap_or(0)
    }

    pub fn add(&mut self, configuration: &Configuration, seed: Option<TestId>) {
        let mut count = |choice| *self.counts.entry(choice).or_default() += 1;
        count(CountedChoice::Seed(seed));
        let all = self.slots.iter().enumerate();
        for (parameter, slots) in all.filter(|(_, it)| it.parameter.when.holds(configuration)) {
            let value = configuration.get(&slots.parameter.name);
            if slots.parameter.repeat.is_some() {
                count(CountedChoice::Repeats {
                    parameter,
                    count: value.items().len() as u32,
                });
            }
            for slot in slots.used_by(value) {
                count(CountedChoice::Slot { parameter, slot });
            }
        }
    }
}
