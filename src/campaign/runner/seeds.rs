//! The tests that trials may start from, and what a trial has from its seed.

use super::offer::Intake;
use super::{Result, Runner};
use crate::coverage::BranchSet;
use crate::model::{IterationNumber, TestRecord};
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

    /// Catches up with a reach run that has just been stored.
    pub async fn follow_reach(&mut self, tests: Vec<TestRecord>) -> Result {
        tests.into_iter().for_each(|test| self.corpus.add(test));
        Ok(self
            .histories
            .refresh(self.campaign, &mut self.history)
            .await?)
    }

    /// Those of a trial's branches that its seed had from another kind of run.
    pub(super) fn inherited(&self, covered: &BranchSet, seed: &StoredTest) -> BranchSet {
        let shared = covered & &seed.branches;
        match seed.trial.and_then(|parent| self.history.trial(parent)) {
            Some(parent) => &shared & &parent.inherited,
            None => shared,
        }
    }
}
