//! Stands between a tuner and the trials, so that no tuner can run what the user removed.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use super::definition::TunerContext;
use super::interface::{ProposalRequest, Proposing, Tuner, TunerError};
use super::{Corpus, kind};
use crate::coverage::BranchTable;
use crate::model::{FinishedOther, FinishedTrial, Proposal, TestId, TrialId};
use crate::settings::{Target, TunerSettings};
use crate::space::{Configuration, SEED_FILE, SEED_PART, SeedChoice, Space, Value};

/// The source of one iteration's trials.
pub struct Planner {
    space: Arc<Space>,
    tuner: Box<dyn Tuner>,
    seed: u64,
    /// The trials that had a window.
    windowed: HashSet<TrialId>,
}

enum RandomStream {
    Tuner,
    Planner,
}

impl Planner {
    pub fn new(
        settings: &TunerSettings,
        space: Arc<Space>,
        branches: &Arc<BranchTable>,
        target: Option<&Target>,
    ) -> Result<Self, TunerError> {
        let seed = settings.seed;
        let context = TunerContext {
            space: &space,
            branches,
            target,
            seed,
        };
        let tuner = kind::build(&settings.choice, &context)?;
        Ok(Self {
            space,
            tuner,
            seed,
            windowed: HashSet::new(),
        })
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Holds later trials to this part of its space. The tuner keeps what it has learned.
    pub fn narrow_to(&mut self, space: Space) {
        self.space = Arc::new(space);
    }

    pub fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        self.windowed.extend(trial.had_window().then_some(trial.id));
        self.tuner.observe(trial);
    }

    pub fn observe_other(&mut self, run: &FinishedOther) {
        self.tuner.observe_other(run);
    }

    /// The trial of the defaults.
    pub fn baseline(&self, id: TrialId, corpus: &Corpus, trial_time: Duration) -> Proposal {
        let proposal = Proposal {
            exploring: self.tuner.baseline_exploring(trial_time),
            ..self.space.defaults().into()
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

    pub async fn close(self, corpus: &Corpus) {
        self.tuner.close(corpus).await;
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
            configuration = self.unseeded(configuration, rng);
        } else if seed.is_some_and(|seed| self.has_own_shape(seed, corpus)) {
            configuration = configuration.given_window(self.space.whole_seed().is_some());
        }
        Proposal {
            configuration: self.space.without_unmet(configuration),
            seed,
            ..proposal
        }
    }

    /// With no such test yet the trial runs unseeded, and the analytics should know.
    fn unseeded(&self, mut configuration: Configuration, rng: &mut Pcg64) -> Configuration {
        if self.space.window_of(&configuration).is_some() {
            let mut without_windows = Space::clone(&self.space);
            without_windows.drop_option(SEED_PART);
            configuration = without_windows.conform(&configuration, rng);
        }
        let mut unseeded = configuration.clone();
        unseeded.set(SEED_FILE, Value::Unset);
        match self.space.check(&unseeded) {
            Ok(()) => unseeded,
            Err(_) => configuration,
        }
    }

    /// Whether a trial gets its inputs from this seed, whatever its configuration says of them.
    fn has_own_shape(&self, seed: TestId, corpus: &Corpus) -> bool {
        let mut tests = corpus.tests().iter();
        let test = tests.find(|test| test.id == seed);
        test.is_some_and(|test| test.trial.is_none_or(|it| self.windowed.contains(&it)))
    }
}
