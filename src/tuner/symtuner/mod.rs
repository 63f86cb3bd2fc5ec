//! The algorithm of SymTuner (Cha, Lee, Lee and Oh, ICSE 2022).
//!
//! Each parameter is drawn on its own. Exploring favours the values tried least. Exploiting
//! favours the values that most often gave a core test: one in the greedy cover of all tests, or
//! the first to show a bug. Seeds are scored like values, by the test and not by its rank.

mod tally;

use std::collections::HashMap;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;
use tally::{Choice, Tally};

use super::{Proposal, Proposing, Request, Tuner};
use crate::model::{FinishedTrial, TestId, TrialId};
use crate::space::{Configuration, Parameter, SEED_FILE, SeedChoice, Space, Value};

/// The first trials only explore.
const EXPLORING_TRIALS: usize = 20;
/// The share of later trials that exploit.
const EXPLOITING_SHARE: f64 = 0.7;
/// The weight of what was never tried, where one use weighs 1.
const UNTRIED_WEIGHT: f64 = 10.0;
/// With a growing time, the trials between two doublings.
const TRIALS_PER_ROUND: usize = 20;
/// Ten doublings make half a minute over eight hours, which is as far as doubling makes sense.
const MOST_DOUBLINGS: usize = 10;

pub(super) struct Symtuner {
    trials: HashMap<TrialId, Arc<FinishedTrial>>,
    used: Tally,
    growing_time: bool,
}

impl Symtuner {
    pub fn new(space: &Space, growing_time: bool) -> Self {
        Self {
            trials: HashMap::new(),
            used: Tally::new(space),
            growing_time,
        }
    }

    /// Counts a trial once for each of its core tests.
    fn core_tally(&self, request: &Request<'_>) -> Tally {
        let mut core = self.used.emptied();
        for trial in request
            .corpus
            .core()
            .filter_map(|test| self.trials.get(&test.trial))
        {
            core.add(&trial.configuration, trial.seed.map(|seed| seed.test));
        }
        core
    }
}

impl Tuner for Symtuner {
    fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.used
            .add(&trial.configuration, trial.seed.map(|seed| seed.test));
        self.trials.insert(trial.id, Arc::clone(trial));
    }

    fn propose(&mut self, request: &Request<'_>, rng: &mut Pcg64) -> Proposing {
        // Running trials count as uses, or parallel workers would all try the same untried values.
        let mut used = self.used.clone();
        for proposal in request.unfinished {
            used.add(&proposal.configuration, proposal.seed);
        }
        let proposed = self.trials.len() + request.unfinished.len();
        let exploit = proposed >= EXPLORING_TRIALS && rng.random_bool(EXPLOITING_SHARE);
        let weights = Weights {
            used,
            core: exploit.then(|| self.core_tally(request)),
        };

        let mut proposal = Proposal::from(Configuration::default());
        for (index, parameter) in request.space.parameters.iter().enumerate() {
            let value = if parameter.excluded.is_some() {
                parameter.baseline().clone()
            } else if parameter.name == SEED_FILE {
                let (value, seed) = weights.draw_seed(index, request, rng);
                proposal.seed = seed;
                value
            } else {
                weights.draw_value(index, parameter, rng)
            };
            proposal.configuration.set(&parameter.name, value);
        }
        let doublings = (proposed / TRIALS_PER_ROUND).min(MOST_DOUBLINGS);
        proposal.time = self
            .growing_time
            .then(|| request.trial_time * (1 << doublings));
        proposal.at_once()
    }
}

struct Weights {
    used: Tally,
    /// Present when exploiting.
    core: Option<Tally>,
}

impl Weights {
    fn of(&self, choice: Choice) -> f64 {
        match self.used.count(choice) {
            0 => UNTRIED_WEIGHT,
            uses => {
                f64::from(self.core.as_ref().map_or(1, |core| core.count(choice))) / f64::from(uses)
            }
        }
    }

    fn draw<T: Clone>(
        &self,
        options: &[T],
        choice: impl Fn(&T) -> Choice,
        rng: &mut Pcg64,
    ) -> Option<T> {
        let weighted = options.choose_weighted(rng, |option| self.of(choice(option)));
        weighted.ok().or_else(|| options.choose(rng)).cloned()
    }

    fn draw_value(&self, index: usize, parameter: &Parameter, rng: &mut Pcg64) -> Value {
        let repeats: Vec<u32> = parameter
            .repeat
            .map_or(1..=1, |repeat| repeat.min..=repeat.max)
            .collect();
        let count = self.draw(
            &repeats,
            |&count| Choice::Repeats {
                parameter: index,
                count,
            },
            rng,
        );
        let slots: Vec<usize> = self.used.slots(index).all().collect();
        parameter.assemble((0..count.unwrap_or(1)).filter_map(|_| {
            let slot = self.draw(
                &slots,
                |&slot| Choice::Slot {
                    parameter: index,
                    slot,
                },
                rng,
            )?;
            Some(self.used.slots(index).draw_item(slot, rng))
        }))
    }

    fn draw_seed(
        &self,
        index: usize,
        request: &Request<'_>,
        rng: &mut Pcg64,
    ) -> (Value, Option<TestId>) {
        let mut options = Vec::new();
        for slot in self.used.slots(index).all() {
            let value = self.used.slots(index).draw_item(slot, rng);
            match SeedChoice::of(&value) {
                Some(choice) => {
                    options.extend(
                        request
                            .corpus
                            .seeds(choice)
                            .into_iter()
                            .map(|seed| (value.clone(), Some(seed))),
                    );
                }
                None => options.push((value, None)),
            }
        }
        self.draw(&options, |(_, seed)| Choice::Seed(*seed), rng)
            .unwrap_or_default()
    }
}
