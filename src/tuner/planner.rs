//! Stands between a tuner and the trials, so that no tuner can run what the user removed.

use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use super::random::Random;
use super::symtuner::Symtuner;
use super::{Corpus, Proposal, Request, Tuner};
use crate::settings::{TunerKind, TunerSettings};
use crate::space::{SEED_FILE, SeedChoice, Space, Value};
use crate::trial::{FinishedTrial, TrialId};

/// The source of one iteration's trials.
pub struct Planner {
    space: Arc<Space>,
    tuner: Box<dyn Tuner>,
    seed: u64,
}

impl Planner {
    pub fn new(settings: &TunerSettings, space: Arc<Space>) -> Self {
        let tuner: Box<dyn Tuner> = match settings.kind {
            TunerKind::Random => Box::new(Random),
            TunerKind::Symtuner => Box::new(Symtuner::new(&space, settings.growing_time)),
        };
        Self {
            space,
            tuner,
            seed: settings.seed,
        }
    }

    pub fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.tuner.observe(trial);
    }

    /// The trial of the defaults.
    pub fn baseline(&self, id: TrialId, corpus: &Corpus) -> Proposal {
        self.enforce(self.space.baseline().into(), corpus, &mut self.rng(id))
    }

    pub fn propose(
        &mut self,
        id: TrialId,
        corpus: &Corpus,
        unfinished: &[&Proposal],
        trial_time: Duration,
    ) -> Proposal {
        let mut rng = self.rng(id);
        let request = Request {
            space: &self.space,
            corpus,
            unfinished,
            trial_time,
        };
        let proposal = self.tuner.propose(&request, &mut rng);
        self.enforce(proposal, corpus, &mut rng)
    }

    /// Each trial has a stream of its own, so a resumed campaign draws what it would have drawn.
    fn rng(&self, id: TrialId) -> Pcg64 {
        rand::SeedableRng::seed_from_u64(self.seed.rotate_left(32) ^ u64::from(id.0))
    }

    fn enforce(&self, proposal: Proposal, corpus: &Corpus, rng: &mut Pcg64) -> Proposal {
        let mut configuration = self.space.conform(&proposal.configuration, rng);
        let choice = SeedChoice::of(
            self.space
                .fixed
                .get(SEED_FILE)
                .unwrap_or(configuration.get(SEED_FILE)),
        );
        let seeds = choice
            .map(|choice| corpus.seeds(choice))
            .unwrap_or_default();
        let seed = proposal
            .seed
            .filter(|seed| seeds.contains(seed))
            .or_else(|| seeds.choose(rng).copied());
        if choice.is_some() && seed.is_none() {
            // With no such test yet the trial runs unseeded, and the analytics should know.
            let mut unseeded = configuration.clone();
            unseeded.set(SEED_FILE, Value::Unset);
            if self.space.check(&unseeded).is_ok() {
                configuration = unseeded;
            }
        }
        Proposal {
            configuration,
            seed,
            time: proposal.time,
        }
    }
}
