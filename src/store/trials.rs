//! Trials, from their proposal to their result.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::columns::RowExt;
use super::runs::{RunId, RunSummary};
use super::{CampaignId, Event, Result, Store, Writer};
use crate::model::{
    EngineStats, FinishedTrial, ForkSite, IterationNumber, KeptTest, Proposal, Protection,
    ReplayCounts, ReplaySample, RunKind, TestId, TestRecord, TimeSplit, TrialId,
};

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

impl PlannedTrial {
    fn of_import(trial: &FinishedTrial) -> Self {
        Self {
            id: trial.id,
            iteration: trial.iteration,
            baseline: trial.baseline,
            proposal: Proposal {
                seed: trial.seed.map(|seed| seed.test),
                ..trial.configuration.clone().into()
            },
            attempt: 0,
        }
    }
}

/// How a trial ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TrialDetails {
    #[schema(value_type = String, format = DateTime)]
    pub finished_at: Timestamp,
    /// Which KLEE ran it.
    pub klee: String,
    pub protection: Protection,
    /// KLEE's command line, as it is for the plain bitcode.
    pub command: Vec<String>,
    pub times: TimeSplit,
    pub log_tail: String,
    pub stats: Option<EngineStats>,
    pub replays: ReplayCounts,
    #[serde(default)]
    pub first_replay: Option<ReplaySample>,
}

fn planned_trial_from(row: &SqliteRow) -> Result<PlannedTrial> {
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
}

impl Store {
    pub async fn unfinished_trials(&self, campaign: CampaignId) -> Result<Vec<PlannedTrial>> {
        let query = sqlx::query(
            "SELECT iteration, attempt, trials.* FROM runs CROSS JOIN trials
             ON trials.campaign = runs.campaign AND run = runs.id
             WHERE runs.campaign = ? AND sequence IS NULL ORDER BY trials.id",
        );
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        rows.iter().map(planned_trial_from).collect()
    }

    /// The quickest of the latest trials that ran here and covered something, with those that
    /// ended in order first.
    pub async fn trials_that_worked(
        &self,
        campaign: CampaignId,
        after: IterationNumber,
        count: usize,
    ) -> Result<Vec<PlannedTrial>> {
        let query = sqlx::query(
            "SELECT * FROM (
                 SELECT iteration, attempt, seconds, outcome, trials.* FROM runs CROSS JOIN trials
                 ON trials.campaign = runs.campaign AND run = runs.id
                 WHERE runs.campaign = ? AND iteration > ? AND attempt > 0 AND coverage > 0
                 ORDER BY sequence DESC LIMIT 50)
             ORDER BY outcome ->> 'kind' NOT IN ('finished', 'explored_everything'), seconds LIMIT ?");
        let rows = query
            .bind(campaign.0)
            .bind(after.0)
            .bind(count as i64)
            .fetch_all(&self.readers)
            .await?;
        rows.iter().map(planned_trial_from).collect()
    }

    /// Where each finished trial forked most, in the order they finished, less the first `known`.
    pub async fn fork_sites(
        &self,
        campaign: CampaignId,
        known: usize,
    ) -> Result<Vec<(TrialId, Vec<ForkSite>)>> {
        let query = sqlx::query(
            "SELECT trials.id, details ->> '$.stats.forks' AS forks FROM runs
             JOIN trials ON trials.campaign = runs.campaign AND trials.run = runs.id
             LEFT JOIN run_details ON run_details.campaign = runs.campaign AND run_details.run = runs.id
             WHERE runs.campaign = ? AND sequence > 0 ORDER BY sequence LIMIT -1 OFFSET ?",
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
            "SELECT details FROM trials JOIN run_details USING (campaign, run) WHERE campaign = ? AND id = ?",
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
        let run = match self.run_of(trial.id).await? {
            Some(run) => run,
            None => self.add_trial(trial).await?,
        };
        if trial.attempt > 1 {
            // One whose engine is out has been given another.
            sqlx::query(
                "UPDATE trials SET configuration = ?, seed_test = ? WHERE campaign = ? AND id = ?",
            )
            .bind(Json(&trial.proposal.configuration))
            .bind(trial.proposal.seed.map(|test| test.0))
            .bind(self.campaign.0)
            .bind(trial.id.0)
            .execute(&mut *self.transaction)
            .await?;
        }
        self.start_attempt(run, trial.attempt).await?;
        self.announce(&Event::Started { trial: trial.id }).await
    }

    /// Stores a trial's result and its tests, whether it was started here or imported. A second
    /// result for one trial is an error.
    pub async fn finish_trial(
        &mut self,
        trial: &FinishedTrial,
        details: Option<&TrialDetails>,
        tests: Vec<KeptTest>,
    ) -> Result<Vec<TestRecord>> {
        let run = match self.note_result(trial).await? {
            Some(run) => run,
            None => {
                let run = self.add_trial(&PlannedTrial::of_import(trial)).await?;
                self.note_result(trial).await?;
                run
            }
        };
        let summary = RunSummary {
            outcome: &trial.outcome,
            coverage: trial.coverage,
            branches: trial.branches.as_ref(),
            finished_after: trial.finished_after,
            seconds: trial.seconds,
        };
        self.finish_run(run, summary).await?;
        if let Some(details) = details {
            sqlx::query("INSERT INTO run_details (campaign, run, details) VALUES (?, ?, ?)")
                .bind(self.campaign.0)
                .bind(run.0)
                .bind(Json(details))
                .execute(&mut *self.transaction)
                .await?;
        }
        let mut records = Vec::with_capacity(tests.len());
        for test in tests {
            records.push(
                self.add_test(run, (RunKind::Trial, Some(trial.id)), &test)
                    .await?,
            );
        }
        Ok(records)
    }

    /// Stores what only a trial's result has, and gives its run, unless the trial has no row yet.
    async fn note_result(&mut self, trial: &FinishedTrial) -> Result<Option<RunId>> {
        let run = sqlx::query_scalar(
            "UPDATE trials SET stated_acc = ?, beyond_seed = ?, exploring = ?, inherited = ?, times = ?, solver = ?
             WHERE campaign = ? AND id = ? RETURNING run",
        )
        .bind(trial.stated_acc)
        .bind(trial.seed.map(|seed| seed.added))
        .bind(trial.exploring)
        .bind((!trial.inherited.is_empty()).then(|| trial.inherited.to_bytes()))
        .bind(trial.times.map(Json))
        .bind(trial.solver.map(Json))
        .bind(self.campaign.0)
        .bind(trial.id.0)
        .fetch_optional(&mut *self.transaction)
        .await?;
        Ok(run.map(RunId))
    }

    async fn run_of(&mut self, trial: TrialId) -> Result<Option<RunId>> {
        let run = sqlx::query_scalar("SELECT run FROM trials WHERE campaign = ? AND id = ?")
            .bind(self.campaign.0)
            .bind(trial.0)
            .fetch_optional(&mut *self.transaction)
            .await?;
        Ok(run.map(RunId))
    }

    async fn add_trial(&mut self, trial: &PlannedTrial) -> Result<RunId> {
        let run = self.add_run(RunKind::Trial, trial.iteration).await?;
        sqlx::query(
            "INSERT INTO trials (campaign, id, run, baseline, configuration, seed_test, time, exploring)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(self.campaign.0)
        .bind(trial.id.0)
        .bind(run.0)
        .bind(trial.baseline)
        .bind(Json(&trial.proposal.configuration))
        .bind(trial.proposal.seed.map(|test| test.0))
        .bind(trial.proposal.time.map(|time| time.as_secs_f64()))
        .bind(trial.proposal.exploring.map(|time| time.as_secs_f64()))
        .execute(&mut *self.transaction)
        .await?;
        Ok(run)
    }
}
