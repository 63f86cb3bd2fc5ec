//! Stands between a tuner and the trials, so that no tuner can run what the user removed.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use super::definition::TunerContext;
use super::interface::{ProposalRequest, Proposing, Tuner, TunerError};
use super::{Corpus, kind};
use crate::coverage::BranchTable;
use crate::model::{FinishedTrial, Proposal, TrialId};
use crate::settings::TunerSettings;
use crate::space::{SEED_FILE, SeedChoice, Space, Value};

/// The source of one iteration's trials.
pub struct Planner {
    space: Arc<Space>,
    tuner: Box<dyn Tuner>,
    seed: u64,
}

enum RandomStream {
    Tuner,
    Planner,
}

impl Planner {
    pub fn new(
        settings: &TunerSettings,
        space: Arc<Space>,
        branches: &BranchTable,
    ) -> Result<Self, TunerError> {
        let seed = settings.seed;
        let context = TunerContext {
            space: &space,
            branches,
            seed,
        };
        let tuner = kind::build(&settings.choice, &context)?;
        Ok(Self { space, tuner, seed })
    }

    pub fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.tuner.observe(trial);
    }

    /// The trial of the defaults.
    pub fn baseline(&self, id: TrialId, corpus: &Corpus, trial_time: Duration) -> Proposal {
        let proposal = Proposal {
            exploring: self.tuner.baseline_exploring(trial_time),
            ..self.space.baseline().into()
        };
        self.enforce(id, proposal, corpus)
    }

    /// Asks the tuner. Its answer goes through [`Self::enforce`] before it runs.
    pub fn ask(
        &mut self,
        id: TrialId,
        corpus: &Corpus,
        unfinished: &[&Proposal],
        trial_time: Duration,
    ) -> Proposing {
        let mut rng = self.rng(id, RandomStream::Tuner);
        self.tuner.propose(
            &ProposalRequest {
                id,
                space: &self.space,
                corpus,
                unfinished,
                trial_time,
            },
            &mut rng,
        )
    }

    pub async fn close(self) {
        self.tuner.close().await;
    }

    /// Each trial has streams of its own, so a resumed campaign draws what it would have drawn.
    fn rng(&self, id: TrialId, stream: RandomStream) -> Pcg64 {
        rand::SeedableRng::seed_from_u64(
            self.seed.rotate_left(33) ^ (u64::from(id.0) << 1) ^ stream as u64,
        )
    }

    /// Draws again whatever the space does not allow, and finds the test behind `seed-file`.
    pub fn enforce(&self, id: TrialId, proposal: Proposal, corpus: &Corpus) -> Proposal {
        let rng = &mut self.rng(id, RandomStream::Planner);
        let mut configuration = self.space.conform(&proposal.configuration, rng);
        let choice = SeedChoice::of(
            self.space
                .fixed
                .get(SEED_FILE)
                .unwrap_or(configuration.get(SEED_FILE)),
        );
        let seeds = LazyCell::new(|| {
            choice
                .map(|choice| corpus.seeds(choice))
                .unwrap_or_default()
        });
        let seed = proposal
            .seed
            .filter(|seed| matches!(choice, Some(SeedChoice::Rank(_))) || seeds.contains(seed))
            .or_else(|| seeds.choose(rng).copied());
        if choice.is_some() && seed.is_none() {
            // With no such test yet the trial runs unseeded, and the analytics should know.
            let mut unseeded = configuration.clone();
            unseeded.set(SEED_FILE, Value::Unset);
            let unseeded = self.space.conform(&unseeded, rng);
            if *unseeded.get(SEED_FILE) == Value::Unset {
                configuration = unseeded;
            }
        }
        Proposal {
            configuration,
            seed,
            ..proposal
        }
    }
}
