//! The values, and pairs of values, that go with trials that come to nothing.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::choices::Choice;

/// The latest trials that are remembered. A pair that is forgotten costs two trials to learn again.
const WINDOW: usize = 4096;
/// From this chance of being wasted, a trial is avoided.
pub const ACCEPTABLE_RISK: f64 = 0.5;

pub struct Hazards {
    /// By choice, the trials that made it, and those of them that were wasted. Both are rings.
    made: Vec<FixedBitSet>,
    wasted: Vec<FixedBitSet>,
    trials: usize,
}

impl Hazards {
    pub fn new(choices: usize) -> Self {
        let empty = vec![FixedBitSet::with_capacity(WINDOW); choices];
        Self {
            made: empty.clone(),
            wasted: empty,
            trials: 0,
        }
    }

    pub fn add(&mut self, chosen: &[Choice], was_wasted: bool) {
        let position = self.trials % WINDOW;
        self.trials += 1;
        for ring in self.made.iter_mut().chain(&mut self.wasted) {
            ring.remove(position);
        }
        for choice in chosen {
            self.made[choice.0].insert(position);
            self.wasted[choice.0].set(position, was_wasted);
        }
    }

    /// How many of the trials that made the choice were wasted, and how many were not.
    pub fn record(&self, choice: Choice) -> (usize, usize) {
        let wasted = self.wasted[choice.0].count_ones(..);
        (wasted, self.made[choice.0].count_ones(..) - wasted)
    }

    /// The chance that a trial is wasted, going by the worst of its choices and their pairs.
    pub fn risk(&self, chosen: &[Choice]) -> f64 {
        let suspects: Vec<usize> = chosen
            .iter()
            .map(|choice| choice.0)
            .filter(|choice| !self.wasted[*choice].is_clear())
            .collect();
        let mut worst = 0.0_f64;
        for (position, &one) in suspects.iter().enumerate() {
            for &other in &suspects[position..] {
                let wasted = self.wasted[one].intersection_count(&self.wasted[other]);
                if wasted > 1 {
                    let made = self.made[one].intersection_count(&self.made[other]);
                    let risk = wasted as f64 / (made as f64 + 0.5);
                    if risk > worst
                        && (risk < ACCEPTABLE_RISK || !self.may_be_innocent([one, other], chosen))
                    {
                        worst = risk;
                    }
                }
            }
        }
        worst
    }

    /// Whether the pair's wasted trials all had some uncommon choice besides, which may be the real
    /// cause, and `chosen` has none of those. If that trial is wasted too, no such choice is left.
    fn may_be_innocent(&self, pair: [usize; 2], chosen: &[Choice]) -> bool {
        let wasted = &self.wasted[pair[0]] & &self.wasted[pair[1]];
        let is_uncommon = |made: &FixedBitSet| 2 * made.count_ones(..) < self.trials.min(WINDOW);
        let mut accomplices = self
            .made
            .iter()
            .positions(|made| wasted.is_subset(made) && is_uncommon(made))
            .filter(|choice| !pair.contains(choice))
            .map(Choice)
            .filter(|choice| !choice.is_length())
            .peekable();
        accomplices.peek().is_some() && accomplices.all(|choice| !chosen.contains(&choice))
    }
}
