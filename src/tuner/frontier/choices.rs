//! Everything that a trial can choose, numbered so that scores fit in plain vectors.

use std::ops::Range;
use std::time::Duration;

use crate::space::{Configuration, Parameter, SEED_FILE, Space};
use crate::tuner::slots::Slots;

/// How many lengths a trial can have. Each is twice the one before.
pub const LENGTHS: usize = 19;
pub const SHORTEST: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Choice(pub usize);

impl Choice {
    pub fn seeding(is_seeded: bool) -> Self {
        Self(LENGTHS + usize::from(is_seeded))
    }

    pub fn length(seconds: f64) -> Self {
        let doublings = (seconds / SHORTEST.as_secs_f64()).log2().round();
        Self((doublings as usize).min(LENGTHS - 1))
    }

    pub fn is_length(self) -> bool {
        self.0 < LENGTHS
    }
}

/// One parameter's choices.
pub struct Menu {
    pub slots: Slots,
    first: usize,
}

impl Menu {
    pub fn value(&self, slot: usize) -> Choice {
        Choice(self.first + slot)
    }

    /// Giving a repeated parameter so many times.
    pub fn count(&self, count: usize) -> Choice {
        Choice(self.counts().start + count.min(self.counts().len() - 1))
    }

    fn counts(&self) -> Range<usize> {
        let start = self.first + self.slots.all().len();
        let most = self.slots.parameter.repeat.map_or(0, |repeat| repeat.max);
        start..start + most as usize + 1
    }
}

/// A menu for each tuned parameter but the seed, whose rank means another test each time.
pub struct Menus(pub Vec<Menu>);

impl Menus {
    const FIRST: usize = LENGTHS + 2;

    pub fn of(space: &Space) -> Self {
        let mut first = Self::FIRST;
        let tuned = space
            .parameters
            .iter()
            .filter(|parameter| parameter.excluded.is_none() && parameter.name != SEED_FILE);
        let menus = tuned.map(|parameter| {
            let menu = Menu {
                slots: Slots::of(parameter),
                first,
            };
            first = menu.counts().end;
            menu
        });
        Self(menus.collect())
    }

    pub fn choice_count(&self) -> usize {
        self.0.last().map_or(Self::FIRST, |last| last.counts().end)
    }

    /// What a trial chose, each once.
    pub fn chosen(
        &self,
        is_inactive: impl Fn(&Parameter) -> bool,
        configuration: &Configuration,
        is_seeded: bool,
        exploring: Option<f64>,
    ) -> Vec<Choice> {
        let mut choices = Vec::from_iter(exploring.map(Choice::length));
        choices.push(Choice::seeding(is_seeded));
        for menu in self.0.iter().filter(|it| !is_inactive(&it.slots.parameter)) {
            let parameter = &menu.slots.parameter;
            let value = configuration.get(&parameter.name);
            choices.extend(menu.slots.used_by(value).map(|slot| menu.value(slot)));
            choices.extend(parameter.repeat.map(|_| menu.count(value.items().len())));
        }
        choices.sort_unstable();
        choices.dedup();
        choices
    }
}
