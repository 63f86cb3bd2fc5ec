//! Runs of every kind: their attempts, their results and the order in which they finished.

use std::sync::Arc;

use futures_util::TryStreamExt;
use sqlx::Row;
use sqlx::types::Json;

use super::columns::RowExt;
use super::trial_rows::finished_trial_from;
use super::{CampaignId, Result, Store, Writer};
use crate::coverage::BranchSet;
use crate::model::{
    FinishedOther, FinishedRun, IterationNumber, KeptTest, Outcome, RunKind, TestRecord,
};

/// A run's number in its campaign, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub u32);

/// What a run of any kind comes to.
pub(super) struct RunSummary<'a> {
    pub outcome: &'a Outcome,
    pub coverage: u32,
    pub branches: Option<&'a BranchSet>,
    pub finished_after: Option<f64>,
    pub seconds: Option<f64>,
}

impl Store {
    /// The finished runs in the order they finished, less the first `known` of them.
    pub async fn finished_runs(
        &self,
        campaign: CampaignId,
        known: usize,
    ) -> Result<Vec<FinishedRun>> {
        let mut rows = sqlx::query(
            "SELECT kind, iteration, outcome, coverage, branches, finished_after, seconds, mutation, trials.*
             FROM runs LEFT JOIN trials ON trials.campaign = runs.campaign AND run = runs.id
             WHERE runs.campaign = ? AND sequence > ? ORDER BY sequence",
        )
        .bind(campaign.0)
        .bind(known as i64)
        .fetch(&self.readers);
        let mut runs = Vec::new();
        while let Some(row) = rows.try_next().await? {
            runs.push(match row.json("kind")? {
                RunKind::Trial => FinishedRun::Trial(Arc::new(finished_trial_from(&row)?)),
                kind => FinishedRun::Other(Arc::new(FinishedOther {
                    kind,
                    iteration: IterationNumber(row.try_get("iteration")?),
                    branches: row.branch_set("branches")?.unwrap_or_default(),
                    finished_after: row.try_get("finished_after")?,
                    seconds: row
                        .try_get::<Option<f64>, _>("seconds")?
                        .unwrap_or_default(),
                    mutation: row.optional_json("mutation")?,
                })),
            });
        }
        Ok(runs)
    }
}

impl Writer {
    pub(super) async fn add_run(
        &mut self,
        kind: RunKind,
        iteration: IterationNumber,
    ) -> Result<RunId> {
        let id = sqlx::query_scalar(
            "INSERT INTO runs (campaign, id, kind, iteration)
             VALUES (?1, (SELECT coalesce(max(id), 0) + 1 FROM runs WHERE campaign = ?1), ?2, ?3)
             RETURNING id",
        )
        .bind(self.campaign.0)
        .bind(Json(kind))
        .bind(iteration.0)
        .fetch_one(&mut *self.transaction)
        .await?;
        Ok(RunId(id))
    }

    pub(super) async fn start_attempt(&mut self, run: RunId, attempt: u32) -> Result<()> {
        sqlx::query("UPDATE runs SET attempt = ? WHERE campaign = ? AND id = ?")
            .bind(attempt)
            .bind(self.campaign.0)
            .bind(run.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// A second result for one run is an error.
    pub(super) async fn finish_run(&mut self, run: RunId, summary: RunSummary<'_>) -> Result<()> {
        self.last_sequence = sqlx::query_scalar(
            "UPDATE runs SET outcome = ?3, coverage = ?4, branches = ?5, finished_after = ?6, seconds = ?7,
                 sequence = (SELECT coalesce(max(sequence), 0) + 1 FROM runs WHERE campaign = ?1)
             WHERE campaign = ?1 AND id = ?2 AND sequence IS NULL
             RETURNING sequence",
        )
        .bind(self.campaign.0)
        .bind(run.0)
        .bind(Json(summary.outcome))
        .bind(summary.coverage)
        .bind(summary.branches.map(BranchSet::to_bytes))
        .bind(summary.finished_after)
        .bind(summary.seconds)
        .fetch_one(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// The same for a run that is no trial, with its tests.
    pub(super) async fn finish_other(
        &mut self,
        run: RunId,
        finished: &FinishedOther,
        tests: &[KeptTest],
    ) -> Result<Vec<TestRecord>> {
        let summary = RunSummary {
            outcome: &Outcome::Finished,
            coverage: finished.branches.len(),
            branches: Some(&finished.branches),
            finished_after: Some(finished.finished_after),
            seconds: Some(finished.seconds),
        };
        self.finish_run(run, summary).await?;
        sqlx::query("UPDATE runs SET mutation = ? WHERE campaign = ? AND id = ?")
            .bind(finished.mutation.as_ref().map(Json))
            .bind(self.campaign.0)
            .bind(run.0)
            .execute(&mut *self.transaction)
            .await?;
        let mut records = Vec::with_capacity(tests.len());
        for test in tests {
            records.push(self.add_test(run, (finished.kind, None), test).await?);
        }
        Ok(records)
    }

    /// Stores one test of a single run, as a run that has finished.
    pub async fn add_timed_test(
        &mut self,
        finished: &FinishedOther,
        test: &KeptTest,
    ) -> Result<()> {
        let run = self.add_run(finished.kind, finished.iteration).await?;
        self.finish_other(run, finished, std::slice::from_ref(test))
            .await
            .map(drop)
    }

    /// Has every copy of the finished runs start again.
    pub(super) async fn note_rewritten_runs(&mut self) -> Result<()> {
        sqlx::query("UPDATE campaigns SET generation = generation + 1 WHERE id = ?")
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub(super) async fn discard_unfinished_runs(&mut self) -> Result<()> {
        sqlx::query("DELETE FROM runs WHERE campaign = ? AND sequence IS NULL")
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
