//! Iterations, each with its version of the space.

use std::sync::Arc;

use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use super::columns::RowExt;
use super::{CampaignId, Event, Result, Store, StoreError, Writer};
use crate::model::IterationNumber;
use crate::space::Space;

#[derive(Clone, Debug)]
pub struct Iteration {
    pub number: IterationNumber,
    pub space: Arc<Space>,
    pub started_at: Timestamp,
    /// The campaign's clock at its start, in seconds.
    pub started_after: f64,
    /// Whether the user asked for the next iteration before this one was complete.
    pub cut_short: bool,
}

fn iteration_from(row: &SqliteRow) -> Result<Iteration> {
    Ok(Iteration {
        number: IterationNumber(row.try_get("number")?),
        space: row.json("space")?,
        started_at: row.time("started_at")?,
        started_after: row.try_get("started_after")?,
        cut_short: row.try_get("cut_short")?,
    })
}

impl Store {
    /// From the first. Every campaign has one.
    pub async fn iterations(&self, campaign: CampaignId) -> Result<Vec<Iteration>> {
        let query = sqlx::query(
            "SELECT * FROM iterations WHERE campaign = ? AND number > 0 ORDER BY number",
        )
        .bind(campaign.0);
        let rows = query.fetch_all(&self.readers).await?;
        if rows.is_empty() {
            return Err(StoreError::CampaignDeleted);
        }
        rows.iter().map(iteration_from).collect()
    }

    /// The space that an iteration's edits changed. The first has none, unless a clone's.
    pub async fn space_before(
        &self,
        campaign: CampaignId,
        number: IterationNumber,
    ) -> Result<Option<Space>> {
        let query = sqlx::query_scalar(
            "SELECT space FROM iterations WHERE campaign = ? AND number < ? ORDER BY number DESC LIMIT 1",
        );
        let space = query
            .bind(campaign.0)
            .bind(number.0)
            .fetch_optional(&self.readers)
            .await?;
        Ok(space.map(|Json(space)| space))
    }

    pub async fn latest_iteration(&self, campaign: CampaignId) -> Result<Iteration> {
        let query =
            sqlx::query("SELECT * FROM iterations WHERE campaign = ? ORDER BY number DESC LIMIT 1");
        let row = query.bind(campaign.0).fetch_optional(&self.readers).await?;
        iteration_from(&row.ok_or(StoreError::CampaignDeleted)?)
    }
}

impl Writer {
    /// Starts an iteration. The draft becomes its edits, and unfinished trials are discarded.
    pub async fn add_iteration(
        &mut self,
        number: IterationNumber,
        space: &Space,
        started_after: f64,
    ) -> Result<()> {
        self.discard_unfinished_runs().await?;
        sqlx::query("INSERT INTO iterations (campaign, number, space, started_at, started_after) VALUES (?, ?, ?, ?, ?)")
            .bind(self.campaign.0)
            .bind(number.0)
            .bind(Json(space))
            .bind(Timestamp::now().to_string())
            .bind(started_after)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Iteration { iteration: number }).await
    }

    /// Applies the draft to an iteration that has had no trial yet.
    pub async fn amend_iteration(&mut self, number: IterationNumber, space: &Space) -> Result<()> {
        sqlx::query("UPDATE iterations SET space = ? WHERE campaign = ? AND number = ?")
            .bind(Json(space))
            .bind(self.campaign.0)
            .bind(number.0)
            .execute(&mut *self.transaction)
            .await?;
        sqlx::query("UPDATE edits SET iteration = ?2 WHERE campaign = ?1 AND iteration > ?2")
            .bind(self.campaign.0)
            .bind(number.0)
            .execute(&mut *self.transaction)
            .await?;
        // Analyses of the iteration rest on its space.
        self.note_rewritten_runs().await?;
        self.announce(&Event::Iteration { iteration: number }).await
    }

    pub async fn cut_iteration_short(&mut self, number: IterationNumber) -> Result<()> {
        sqlx::query("UPDATE iterations SET cut_short = 1 WHERE campaign = ? AND number = ?")
            .bind(self.campaign.0)
            .bind(number.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Settings).await
    }
}
