//! The edits of each iteration, and of the draft.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::columns::RowExt;
use super::{CampaignId, Event, Result, Store, Writer};
use crate::model::IterationNumber;
use crate::space::Edit;

/// An edit's number in its campaign, from 1.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
pub struct EditId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    Autopilot,
}

/// An edit that stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StoredEdit {
    pub id: EditId,
    /// The iteration that it takes effect in.
    pub iteration: IterationNumber,
    /// Edits with the same batch were made together, and are undone together.
    pub batch: u32,
    pub edit: Edit,
    /// The edit as `kleetune refine` takes it.
    pub text: String,
    pub reason: Option<String>,
    /// Whether the autopilot made it.
    pub autopilot: bool,
    #[schema(value_type = String, format = DateTime)]
    pub made_at: Timestamp,
}

impl Store {
    /// The edits that were not undone, oldest first.
    pub async fn edits(&self, campaign: CampaignId) -> Result<Vec<StoredEdit>> {
        let query =
            sqlx::query("SELECT * FROM edits WHERE campaign = ? AND undone_at IS NULL ORDER BY id");
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        rows.iter()
            .map(|row| {
                let edit: Edit = row.json("edit")?;
                Ok(StoredEdit {
                    id: EditId(row.try_get("id")?),
                    iteration: IterationNumber(row.try_get("iteration")?),
                    batch: row.try_get("batch")?,
                    text: edit.to_string(),
                    edit,
                    reason: row.try_get("reason")?,
                    autopilot: row.try_get("autopilot")?,
                    made_at: row.time("made_at")?,
                })
            })
            .collect()
    }
}

impl Writer {
    /// Moves the draft on from `revision`, and says whether it was still there. Every change of
    /// the draft begins with this, so that none rests on a draft that another process changed.
    pub async fn advance_draft(&mut self, revision: u32) -> Result<bool> {
        let done = sqlx::query(
            "UPDATE campaigns SET draft_revision = ?2 + 1 WHERE id = ?1 AND draft_revision = ?2",
        )
        .bind(self.campaign.0)
        .bind(revision)
        .execute(&mut *self.transaction)
        .await?;
        self.announce(&Event::Draft {
            revision: revision + 1,
        })
        .await?;
        Ok(done.rows_affected() == 1)
    }

    /// Adds the edits as one batch.
    pub async fn add_edits(
        &mut self,
        iteration: IterationNumber,
        edits: &[Edit],
        reason: Option<&str>,
        author: Author,
    ) -> Result<()> {
        let first: u32 =
            sqlx::query_scalar("SELECT coalesce(max(id), 0) + 1 FROM edits WHERE campaign = ?")
                .bind(self.campaign.0)
                .fetch_one(&mut *self.transaction)
                .await?;
        for (id, edit) in (first..).zip(edits) {
            sqlx::query(
                "INSERT INTO edits (campaign, id, iteration, batch, edit, reason, autopilot, made_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            )
            .bind(self.campaign.0)
            .bind(id)
            .bind(iteration.0)
            .bind(first)
            .bind(Json(edit))
            .bind(reason)
            .bind(author == Author::Autopilot)
            .bind(Timestamp::now().to_string())
            .execute(&mut *self.transaction)
            .await?;
        }
        Ok(())
    }

    pub async fn set_reason(&mut self, batch: u32, reason: Option<&str>) -> Result<()> {
        sqlx::query("UPDATE edits SET reason = ? WHERE campaign = ? AND batch = ?")
            .bind(reason)
            .bind(self.campaign.0)
            .bind(batch)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub async fn undo_batch(&mut self, batch: u32) -> Result<()> {
        sqlx::query("UPDATE edits SET undone_at = ? WHERE campaign = ? AND batch = ?")
            .bind(Timestamp::now().to_string())
            .bind(self.campaign.0)
            .bind(batch)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
