//! Filling a new campaign from another.

use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::{CampaignId, Result, Store, Writer};
use crate::model::TestId;

const OF_COPIED_RUNS: &str = "run IN (SELECT id FROM runs WHERE campaign = ?1)";

/// What a clone has from the campaign that it was made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Provenance {
    /// That campaign's name at the time.
    pub source: String,
    /// The clone's first iterations that are copies. 0 for a fresh clone.
    pub iterations: u32,
    /// The trials in them.
    pub trials: u32,
    /// The sum of the copied runs' times, which is no part of the clone's.
    pub cpu_seconds: f64,
}

/// What to copy.
#[derive(Clone, Copy, Debug)]
pub struct CopyOrder {
    pub source: CampaignId,
    /// That of the source's draft, as the caller saw it.
    pub revision: u32,
    pub with_draft: bool,
    /// How many of the first runs to finish. None for a fresh start.
    pub runs: Option<u32>,
}

impl Store {
    /// How many runs had finished before any of these tests was stored, or else have by now.
    pub async fn runs_before(&self, campaign: CampaignId, tests: &[TestId]) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(
                 (SELECT min(sequence) - 1 FROM runs WHERE campaign = ?1 AND id IN
                     (SELECT run FROM tests WHERE campaign = ?1 AND id IN (SELECT value FROM json_each(?2)))),
                 (SELECT count(sequence) FROM runs WHERE campaign = ?1))",
        );
        let query = query.bind(campaign.0).bind(Json(tests));
        Ok(query.fetch_one(&self.readers).await?)
    }
}

impl Writer {
    /// Copies into a campaign that has just been created. None if the source's draft has changed.
    pub async fn copy(&mut self, order: CopyOrder) -> Result<Option<Provenance>> {
        let query = sqlx::query_as(
            "SELECT name, (SELECT max(number) FROM iterations WHERE campaign = ?1)
             FROM campaigns WHERE id = ?1 AND draft_revision = ?2",
        );
        let query = query.bind(order.source.0).bind(order.revision);
        let found: Option<(String, u32)> = query.fetch_optional(&mut *self.transaction).await?;
        let Some((source, latest)) = found else {
            return Ok(None);
        };
        self.copy_rows(order.source, "branches", "true").await?;
        let last_edited = latest + u32::from(order.with_draft);
        let standing = format!("undone_at IS NULL AND iteration <= {last_edited}");
        self.copy_rows(order.source, "edits", &standing).await?;
        self.copy_rows(order.source, "iterations", "true").await?;
        match order.runs {
            Some(count) => self.copy_runs(order.source, count).await?,
            None => self.merge_iterations().await?,
        }

        let query = sqlx::query_as(
            "SELECT (SELECT count(*) FROM trials WHERE campaign = ?1), total(seconds) FROM runs WHERE campaign = ?1",
        );
        let query = query.bind(self.campaign.0);
        let (trials, cpu_seconds) = query.fetch_one(&mut *self.transaction).await?;
        let provenance = Provenance {
            source,
            iterations: order.runs.map_or(0, |_| latest),
            trials,
            cpu_seconds,
        };
        sqlx::query("UPDATE campaigns SET provenance = ?, cleared_trials = ? WHERE id = ?")
            .bind(Json(&provenance))
            .bind(provenance.trials)
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(Some(provenance))
    }

    /// The runs keep their order, and so every branch its origin. On the clone's clock they all
    /// finished at 0, and its own trials begin with the next iteration.
    async fn copy_runs(&mut self, source: CampaignId, count: u32) -> Result<()> {
        let first = format!("sequence <= {count}");
        for (table, rows) in [
            ("runs", first.as_str()),
            ("trials", OF_COPIED_RUNS),
            ("run_details", OF_COPIED_RUNS),
            ("tests", OF_COPIED_RUNS),
            (
                "examples",
                "removed OR test IN (SELECT id FROM tests WHERE campaign = ?1)",
            ),
            ("bugs", "true"),
        ] {
            self.copy_rows(source, table, rows).await?;
        }
        self.tidy_bugs().await?;
        self.run_steps(&[
            "UPDATE runs SET finished_after = 0 WHERE campaign = ?1",
            "UPDATE iterations SET started_after = 0,
                 cut_short = cut_short OR number = (SELECT max(number) FROM iterations WHERE campaign = ?1)
             WHERE campaign = ?1",
        ])
        .await
    }

    /// Makes the latest iteration the first, with the edits of all. The space from before those
    /// edits stays under the number 0, so that they can be shown and undone.
    async fn merge_iterations(&mut self) -> Result<()> {
        self.run_steps(&[
            "UPDATE edits SET iteration = 1 + (iteration > (SELECT max(number) FROM iterations WHERE campaign = ?1))
             WHERE campaign = ?1",
            "INSERT OR IGNORE INTO iterations (campaign, number, space, started_at, started_after)
             SELECT campaign, 0, space, started_at, 0 FROM iterations WHERE campaign = ?1 AND number = 1",
            "UPDATE iterations SET started_after = 0, cut_short = 0,
                 started_at = (SELECT created_at FROM campaigns WHERE id = ?1),
                 space = (SELECT space FROM iterations WHERE campaign = ?1 ORDER BY number DESC LIMIT 1)
             WHERE campaign = ?1 AND number = 1",
            "DELETE FROM iterations WHERE campaign = ?1 AND number > 1",
        ])
        .await
    }

    /// Copies every column, so that none which a later format adds is forgotten. `rows` is a
    /// condition in which `?1` is the clone.
    async fn copy_rows(
        &mut self,
        source: CampaignId,
        table: &'static str,
        rows: &str,
    ) -> Result<()> {
        let query = sqlx::query_scalar(
            "SELECT group_concat(name, ', ') FROM pragma_table_info(?) WHERE name != 'campaign'",
        );
        let columns: String = query.bind(table).fetch_one(&mut *self.transaction).await?;
        sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO {table} (campaign, {columns})
             SELECT ?1, {columns} FROM {table} WHERE campaign = ?2 AND ({rows})"
        )))
        .bind(self.campaign.0)
        .bind(source.0)
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    async fn run_steps(&mut self, steps: &[&'static str]) -> Result<()> {
        for step in steps {
            let query = sqlx::query(*step).bind(self.campaign.0);
            query.execute(&mut *self.transaction).await?;
        }
        Ok(())
    }
}
