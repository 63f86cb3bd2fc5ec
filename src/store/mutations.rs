//! Mutation runs, from their start to their result.

use sqlx::types::Json;

use super::{CampaignId, Event, Result, RunId, Store, Writer};
use crate::model::{FinishedOther, IterationNumber, KeptTest, RunKind, TestRecord};

/// A mutation run that was started and has not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlannedMutation {
    pub run: RunId,
    pub iteration: IterationNumber,
    /// How often it has been started.
    pub attempt: u32,
}

impl Store {
    pub async fn unfinished_mutations(&self, campaign: CampaignId) -> Result<Vec<PlannedMutation>> {
        let query = sqlx::query_as(
            "SELECT id, iteration, attempt FROM runs WHERE campaign = ? AND sequence IS NULL AND kind = ?",
        );
        let query = query.bind(campaign.0).bind(Json(RunKind::Mutation));
        let planned = |(run, iteration, attempt)| PlannedMutation {
            run: RunId(run),
            iteration: IterationNumber(iteration),
            attempt,
        };
        Ok(query
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(planned)
            .collect())
    }
}

impl Writer {
    /// Records that an attempt begins: at an interrupted run, or else at a new one.
    pub async fn start_mutation(
        &mut self,
        interrupted: Option<PlannedMutation>,
        iteration: IterationNumber,
    ) -> Result<PlannedMutation> {
        let (run, attempt) = match interrupted {
            Some(it) => (it.run, it.attempt + 1),
            None => (self.add_run(RunKind::Mutation, iteration).await?, 1),
        };
        self.start_attempt(run, attempt).await?;
        Ok(PlannedMutation {
            run,
            iteration,
            attempt,
        })
    }

    /// Stores a run's result and its tests. A second result for one run is an error.
    pub async fn finish_mutation(
        &mut self,
        run: RunId,
        finished: &FinishedOther,
        tests: &[KeptTest],
    ) -> Result<Vec<TestRecord>> {
        let records = self.finish_other(run, finished, tests).await?;
        self.announce(&Event::Mutation {
            tests: tests.len() as u32,
        })
        .await?;
        Ok(records)
    }
}
