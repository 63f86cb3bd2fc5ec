//! Trials, from their proposal to their result.

use std::sync::Arc;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::columns::Columns;
use super::{CampaignId, Event, Result, Store, Writer};
use crate::coverage::BranchSet;
use crate::model::{
    EngineStats, FinishedTrial, ForkSite, IterationNumber, Protection, ReplayCounts, SeedOrigin,
    TestId, TimeSplit, TrialId,
};
use crate::tuner::Proposal;

/// A trial that was proposed and has not finished.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedTrial {
    pub id: TrialId,
    pub iteration: IterationNumber,
    pub baseline: bool,
    pub proposal: Proposal,
    /// How often it has been started.
    pub attempt: u32,
}

/// How a trial ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TrialDetails {
    #[schema(value_type = String, format = DateTime)]
    pub finished_at: Timestamp,
    /// Which KLEE ran it.
    pub klee: String,
    pub protection: Protection,
    /// KLEE's exact command line.
    pub command: Vec<String>,
    pub times: TimeSplit,
    pub log_tail: String,
    pub stats: Option<EngineStats>,
    pub replays: ReplayCounts,
}

fn finished_from(row: &SqliteRow) -> Result<FinishedTrial> {
    let seed = row
        .try_get::<Option<u32>, _>("seed_test")?
        .zip(row.try_get("beyond_seed")?);
    Ok(FinishedTrial {
        id: TrialId(row.try_get("id")?),
        iteration: IterationNumber(row.try_get("iteration")?),
        baseline: row.try_get("baseline")?,
        configuration: row.json("configuration")?,
        outcome: row.json("outcome")?,
        coverage: row.try_get("coverage")?,
        branches: row.branch_set("branches")?,
        stated_acc: row.try_get("stated_acc")?,
        seed: seed.map(|(test, added)| SeedOrigin {
            test: TestId(test),
            added,
        }),
        finished_after: row.try_get("finished_after")?,
        seconds: row.try_get("seconds")?,
        exploring: row.try_get("exploring")?,
    })
}

impl Store {
    /// The finished trials in the order they finished, less the first `known` of them.
    pub async fn finished_trials(
        &self,
        campaign: CampaignId,
        known: usize,
    ) -> Result<Vec<Arc<FinishedTrial>>> {
        let query = sqlx::query(
            "SELECT * FROM trials WHERE campaign = ? AND sequence > ? ORDER BY sequence",
        );
        let mut rows = query
            .bind(campaign.0)
            .bind(known as i64)
            .fetch(&self.readers);
        let mut trials = Vec::new();
        while let Some(row) = rows.try_next().await? {
            trials.push(Arc::new(finished_from(&row)?));
        }
        Ok(trials)
    }

    pub async fn unfinished_trials(&self, campaign: CampaignId) -> Result<Vec<PlannedTrial>> {
        let query =
            sqlx::query("SELECT * FROM trials WHERE campaign = ? AND sequence IS NULL ORDER BY id");
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        rows.iter()
            .map(|row| {
                Ok(PlannedTrial {
                    id: TrialId(row.try_get("id")?),
                    iteration: IterationNumber(row.try_get("iteration")?),
                    baseline: row.try_get("baseline")?,
                    proposal: Proposal {
                        configuration: row.json("configuration")?,
                        seed: row.try_get::<Option<u32>, _>("seed_test")?.map(TestId),
                        time: row.duration("time")?,
                        exploring: row.duration("exploring")?,
                    },
                    attempt: row.try_get("attempt")?,
                })
            })
            .collect()
    }

    pub async fn finished_count(
        &self,
        campaign: CampaignId,
        iteration: IterationNumber,
    ) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT count(sequence) FROM trials WHERE campaign = ? AND iteration = ?",
        );
        Ok(query
            .bind(campaign.0)
            .bind(iteration.0)
            .fetch_one(&self.readers)
            .await?)
    }

    /// Where each finished trial forked most, in the order they finished, less the first `known`.
    pub async fn fork_sites(
        &self,
        campaign: CampaignId,
        known: usize,
    ) -> Result<Vec<(TrialId, Vec<ForkSite>)>> {
        let query = sqlx::query(
            "SELECT id, details ->> '$.stats.forks' AS forks FROM trials
             LEFT JOIN trial_details ON trial_details.campaign = trials.campaign AND trial = id
             WHERE trials.campaign = ? AND sequence > ? ORDER BY sequence",
        );
        let mut rows = query
            .bind(campaign.0)
            .bind(known as i64)
            .fetch(&self.readers);
        let mut sites = Vec::new();
        while let Some(row) = rows.try_next().await? {
            let forks = row.optional_json("forks")?.unwrap_or_default();
            sites.push((TrialId(row.try_get("id")?), forks));
        }
        Ok(sites)
    }

    /// Absent for a trial that was imported from a table.
    pub async fn trial_details(
        &self,
        campaign: CampaignId,
        trial: TrialId,
    ) -> Result<Option<TrialDetails>> {
        let query = sqlx::query_scalar(
            "SELECT details FROM trial_details WHERE campaign = ? AND trial = ?",
        );
        let details = query
            .bind(campaign.0)
            .bind(trial.0)
            .fetch_optional(&self.readers)
            .await?;
        Ok(details.map(|Json(details)| details))
    }
}

impl Writer {
    /// Records that an attempt at the trial begins.
    pub async fn start_trial(&mut self, trial: &PlannedTrial) -> Result<()> {
        sqlx::query(
            "INSERT INTO trials (campaign, id, iteration, baseline, configuration, seed_test, time, exploring, attempt)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (campaign, id) DO UPDATE SET attempt = excluded.attempt",
        )
        .bind(self.campaign.0)
        .bind(trial.id.0)
        .bind(trial.iteration.0)
        .bind(trial.baseline)
        .bind(Json(&trial.proposal.configuration))
        .bind(trial.proposal.seed.map(|test| test.0))
        .bind(trial.proposal.time.map(|time| time.as_secs_f64()))
        .bind(trial.proposal.exploring.map(|time| time.as_secs_f64()))
        .bind(trial.attempt)
        .execute(&mut *self.transaction)
        .await?;
        self.announce(&Event::Started { trial: trial.id }).await
    }

    /// Stores a trial's result, whether it was started here or imported. A second result for one
    /// trial is an error.
    pub async fn finish_trial(
        &mut self,
        trial: &FinishedTrial,
        details: Option<&TrialDetails>,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO trials (campaign, id, iteration, baseline, configuration, seed_test, outcome, coverage,
                                 branches, stated_acc, beyond_seed, finished_after, seconds, exploring, sequence)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14,
                     (SELECT coalesce(max(sequence), 0) + 1 FROM trials WHERE campaign = ?1))
             ON CONFLICT (campaign, id) DO UPDATE
             SET outcome = ?7, coverage = ?8, branches = ?9, stated_acc = ?10, beyond_seed = ?11,
                 finished_after = ?12, seconds = ?13, sequence = excluded.sequence
             WHERE sequence IS NULL
             RETURNING id",
        )
        .bind(self.campaign.0)
        .bind(trial.id.0)
        .bind(trial.iteration.0)
        .bind(trial.baseline)
        .bind(Json(&trial.configuration))
        .bind(trial.seed.map(|seed| seed.test.0))
        .bind(Json(&trial.outcome))
        .bind(trial.coverage)
        .bind(trial.branches.as_ref().map(BranchSet::to_bytes))
        .bind(trial.stated_acc)
        .bind(trial.seed.map(|seed| seed.added))
        .bind(trial.finished_after)
        .bind(trial.seconds)
        .bind(trial.exploring)
        .fetch_one(&mut *self.transaction)
        .await?;
        if let Some(details) = details {
            sqlx::query("INSERT INTO trial_details (campaign, trial, details) VALUES (?, ?, ?)")
                .bind(self.campaign.0)
                .bind(trial.id.0)
                .bind(Json(details))
                .execute(&mut *self.transaction)
                .await?;
        }
        Ok(())
    }

    pub(super) async fn discard_unfinished_trials(&mut self) -> Result<()> {
        sqlx::query("DELETE FROM trials WHERE campaign = ? AND sequence IS NULL")
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
