//! What users have done about gaps.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::columns::RowExt;
use super::{CampaignId, Event, Result, Store, Writer};
use crate::coverage::{BranchSet, SourceLocation};

/// An action, with the gap as it was then.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredGapAction {
    pub what: String,
    pub made_at: Timestamp,
    pub place: SourceLocation,
    pub function: String,
    /// The gap's own branches and those behind it, which were all uncovered.
    #[serde(skip)]
    pub branches: BranchSet,
}

impl Store {
    /// Oldest first.
    pub async fn gap_actions(&self, campaign: CampaignId) -> Result<Vec<StoredGapAction>> {
        let query = sqlx::query("SELECT * FROM gap_actions WHERE campaign = ? ORDER BY id");
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        let action = |row| {
            Ok(StoredGapAction {
                branches: RowExt::branch_set(row, "branches")?.unwrap_or_default(),
                ..RowExt::json(row, "action")?
            })
        };
        rows.iter().map(action).collect()
    }
}

impl Writer {
    pub async fn add_gap_action(&mut self, action: &StoredGapAction) -> Result<()> {
        sqlx::query("INSERT INTO gap_actions (campaign, action, branches) VALUES (?, ?, ?)")
            .bind(self.campaign.0)
            .bind(Json(action))
            .bind(action.branches.to_bytes())
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::GapAction).await
    }
}
