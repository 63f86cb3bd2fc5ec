//! Examples come and go in any state of the campaign, and leave that state as it is.

use super::Orchestrator;
use crate::campaign::error::Result;
use crate::campaign::runner::Runner;
use crate::model::{MeasuredExample, TestId};

impl Orchestrator {
    pub(super) async fn add_examples(&mut self, examples: &[MeasuredExample]) -> Result {
        let elapsed = self.clock.seconds();
        let mut writer = self.host.store.write(self.campaign.id).await?;
        let bugs = writer
            .add_examples(examples, self.iteration.number, elapsed)
            .await?;
        writer.set_elapsed(elapsed).await?;
        writer.commit().await?;
        self.notify_of(bugs);
        self.tell_runner_of_examples().await
    }

    pub(super) async fn remove_examples(&mut self, tests: &[TestId]) -> Result {
        let is_mutating = match &self.runner {
            Some(runner) => !runner.running_mutations().is_empty(),
            None => {
                !self.iteration.space.mutation.is_off()
                    && Runner::has_left_over(&self.host, &self.campaign).await?
            }
        };
        let is_searching = self
            .host
            .store
            .unfinished_search(self.campaign.id)
            .await?
            .is_some();
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer
            .remove_examples(tests, is_mutating || is_searching)
            .await?;
        writer.commit().await?;
        self.tell_runner_of_examples().await
    }

    async fn tell_runner_of_examples(&mut self) -> Result {
        match (&mut self.runner, &self.campaign.setup) {
            (Some(runner), Some(setup)) => runner.follow_examples(&setup.settings.tuner).await,
            _ => Ok(()),
        }
    }
}
