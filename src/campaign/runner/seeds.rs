//! The tests that trials may start from, and what a trial has from its seed.

use super::offer::Intake;
use super::{Result, Runner};
use crate::coverage::BranchSet;
use crate::history::History;
use crate::model::KeptTest;
use crate::model::ktest::KTest;
use crate::model::{IterationNumber, TestRecord};
use crate::settings::TunerSettings;
use crate::store::{CampaignId, Store, StoredTest};
use crate::tuner::Corpus;

impl Runner {
    /// The examples, and the tests of the trials that the tuner remembers.
    pub(super) async fn load_corpus(
        store: &Store,
        campaign: CampaignId,
        history: &History,
        tuner: &TunerSettings,
        iteration: IterationNumber,
    ) -> Result<Corpus> {
        let remembered = match tuner.fresh_iterations {
            true => history.of_iteration(iteration),
            false => &history.trials,
        };
        let first = remembered.first().map(|trial| trial.id);
        let mut corpus = Corpus::default();
        let add = |test: TestRecord| {
            if test.trial.is_none() || first.is_some() && test.trial >= first {
                corpus.add(test);
            }
        };
        store.for_each_seed(campaign, add).await?;
        Ok(corpus)
    }

    /// Catches up with examples that were added or removed. The running trials go on.
    pub async fn follow_examples(&mut self, tuner: &TunerSettings) -> Result {
        // A proposal that is under way may name one that is gone.
        if matches!(self.intake, Intake::Tuner(..)) {
            self.intake = Intake::Closed;
        }
        let (campaign, iteration) = (self.campaign, self.iteration.number);
        self.histories.refresh(campaign, &mut self.history).await?;
        self.corpus =
            Self::load_corpus(&self.store, campaign, &self.history, tuner, iteration).await?;
        Ok(())
    }

    /// Those of a trial's branches that its seed had from an example.
    pub(super) fn inherited(&self, covered: &BranchSet, seed: &StoredTest) -> BranchSet {
        let shared = covered & &seed.branches;
        match seed.trial.and_then(|parent| self.history.trial(parent)) {
            Some(parent) => &shared & &parent.inherited,
            None => shared,
        }
    }
}

/// Applies the patches among a trial's tests. A seed that a failed trial wrote may yet be retracted.
pub(super) fn make_whole(tests: &mut [KeptTest], seed: &StoredTest) {
    let seed = KTest::parse(&seed.ktest).unwrap_or_default();
    for test in tests {
        let patch = KTest::parse(&test.ktest).ok().filter(KTest::is_patch);
        if let Some(whole) = patch.and_then(|patch| patch.applied_to(&seed).ok()) {
            test.ktest = whole.to_bytes();
        }
    }
}
