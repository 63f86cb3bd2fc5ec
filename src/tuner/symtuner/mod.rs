//! The algorithm of SymTuner (Cha, Lee, Lee and Oh, ICSE 2022).
//!
//! Each parameter is drawn on its own. Exploring favours the values tried least. Exploiting
//! favours the values that most often gave a core test: one in the greedy cover of all tests, or
//! the latest to show a bug. Seeds are scored like values, by the test and not by its rank.

mod counts;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use counts::{CountedChoice, UseCounts};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::Corpus;
use super::definition::{TunerContext, TunerDefinition, misplaced_entry};
use super::interface::{ProposalRequest, Proposing, Tuner, at_once};
use crate::model::{FinishedTrial, Proposal, TestId, TrialId};
use crate::settings::{SettingsError, TunerEntries};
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

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct SymtunerOptions {
    /// Whether the trial time doubles every 20 trials.
    growing_time: bool,
}

impl TunerDefinition for SymtunerOptions {
    const NAME: &str = "symtuner";
    const KEYS: &[&str] = &["growing_time"];

    fn read(entries: &TunerEntries<'_>) -> Result<Self, SettingsError> {
        let growing_time = entries.get("growing_time")?.unwrap_or(false);
        Ok(Self { growing_time })
    }

    fn build(self, context: &TunerContext<'_>) -> Box<dyn Tuner> {
        Box::new(Symtuner::new(context.space, self.growing_time))
    }

    /// `growing_time = false` is true of every tuner.
    fn refuse_entries(entries: &TunerEntries<'_>, chosen: &str) -> Result<(), SettingsError> {
        if Self::read(entries)?.growing_time {
            return Err(misplaced_entry::<Self>(entries, "growing_time", chosen));
        }
        Ok(())
    }
}

struct Symtuner {
    trials: HashMap<TrialId, Arc<FinishedTrial>>,
    used: UseCounts,
    growing_time: bool,
}

impl Symtuner {
    fn new(space: &Space, growing_time: bool) -> Self {
        Self {
            trials: HashMap::new(),
            used: UseCounts::new(space),
            growing_time,
        }
    }

    /// Counts a trial once for each of its core tests.
    fn core_counts(&self, corpus: &Corpus) -> UseCounts {
        let mut core = self.used.emptied();
        for trial in corpus
            .core()
            .filter_map(|test| self.trials.get(&test.trial?))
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

    fn propose(&mut self, request: &ProposalRequest<'_>, rng: &mut Pcg64) -> Proposing {
        // Running trials count as uses, or parallel workers would all try the same untried values.
        let mut used = self.used.clone();
        for proposal in request.unfinished {
            used.add(&proposal.configuration, proposal.seed);
        }
        let proposed = self.trials.len() + request.unfinished.len();
        let exploit = proposed >= EXPLORING_TRIALS && rng.random_bool(EXPLOITING_SHARE);
        let weights = DrawWeights {
            used,
            core: exploit.then(|| self.core_counts(request.corpus)),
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
        at_once(proposal)
    }
}

struct DrawWeights {
    used: UseCounts,
    /// Present when exploiting.
    core: Option<UseCounts>,
}

impl DrawWeights {
    fn of(&self, choice: CountedChoice) -> f64 {
        let is_repeats = matches!(choice, CountedChoice::Repeats { .. });
        match (self.used.count(choice), &self.core) {
            (0, Some(_)) if is_repeats => 0.0,
            (0, _) => UNTRIED_WEIGHT,
            (uses, core) => {
                let gains = core.as_ref().map_or(1, |core| core.count(choice));
                in_hundredths(f64::from(gains) / f64::from(uses))
            }
        }
    }

    fn draw<T: Clone>(
        &self,
        options: &[T],
        choice: impl Fn(&T) -> CountedChoice,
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
            |&count| CountedChoice::Repeats {
                parameter: index,
                count,
            },
            rng,
        );
        let slots: Vec<usize> = self.used.slots(index).all().collect();
        parameter.assemble((0..count.unwrap_or(1)).filter_map(|_| {
            let slot = self.draw(
                &slots,
                |&slot| CountedChoice::Slot {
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
        request: &ProposalRequest<'_>,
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
        self.draw(&options, |(_, seed)| CountedChoice::Seed(*seed), rng)
            .unwrap_or_default()
    }
}

/// As Python's `round(weight, 2)`, which goes by the exact value: 0.025 is a little more, and 0.125 a tie.
/// What seldom pays thus gets no weight at all.
fn in_hundredths(weight: f64) -> f64 {
    format!("{weight:.2}").parse().unwrap_or(weight)
}
