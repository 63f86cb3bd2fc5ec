//! The tests that trials may start from, and what a trial has from its seed.

use super::offer::Intake;
use super::{Result, Runner};
use crate::coverage::BranchSet;
use crate::model::ktest::KTest;
use crate::model::{IterationNumber, KeptTest};
use crate::settings::TunerSettings;
use crate::store::{CampaignId, Store, StoredTest};
use crate::tuner::Corpus;

impl Runner {
    /// The first iteration whose runs the tuner learns from.
    pub(super) fn first_remembered(
        tuner: &TunerSettings,
        current: IterationNumber,
    ) -> IterationNumber {
        if tuner.fresh_iterations {
            current
        } else {
            IterationNumber(0)
        }
    }

    /// The examples, and the tests from this iteration on.
    pub(super) async fn load_corpus(
        store: &Store,
        campaign: CampaignId,
        since: IterationNumber,
    ) -> Result<Corpus> {
        let mut corpus = Corpus::default();
        store
            .for_each_seed(campaign, since, |test| corpus.add(test))
            .await?;
        Ok(corpus)
    }

    /// Catches up with examples that were added or removed. The running trials go on.
    pub async fn follow_examples(&mut self, tuner: &TunerSettings) -> Result {
        // A proposal that is under way may name one that is gone.
        if matches!(self.intake, Intake::Tuner(..)) {
            self.intake = Intake::Closed;
        }
        let since = Self::first_remembered(tuner, self.iteration.number);
        self.histories
            .refresh(self.campaign, &mut self.history)
            .await?;
        self.corpus = Self::load_corpus(&self.store, self.campaign, since).await?;
        Ok(())
    }

    /// Those of a trial's branches that its seed had from an example or a mutant.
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
