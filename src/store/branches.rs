//! Each campaign's table of branches.

use std::sync::Arc;

use sqlx::types::Json;

use super::{CampaignId, Result, Store, Writer};
use crate::coverage::{Branch, BranchTable};

impl Store {
    pub async fn branches(&self, campaign: CampaignId) -> Result<BranchTable> {
        let rows: Vec<(String, u32, String, u32)> = sqlx::query_as(
            "SELECT file, line, function, ordinal FROM branches WHERE campaign = ? ORDER BY id",
        )
        .bind(campaign.0)
        .fetch_all(&self.readers)
        .await?;
        // Neighbours mostly share their file and function, and so can share the text.
        let (mut last_file, mut last_function) = (Arc::from(""), Arc::from(""));
        let shared = |last: &mut Arc<str>, text: String| {
            if **last != *text {
                *last = text.into();
            }
            Arc::clone(last)
        };
        let branches = rows
            .into_iter()
            .map(|(file, line, function, index)| Branch {
                file: shared(&mut last_file, file),
                line,
                function: shared(&mut last_function, function),
                index,
            });
        Ok(branches.collect())
    }
}

impl Writer {
    pub async fn add_branches(&mut self, table: &BranchTable) -> Result<()> {
        // One statement for all: a round trip for each of 16,000 rows takes seconds.
        let rows: Vec<_> = table
            .iter()
            .map(|(_, branch)| (&branch.file, branch.line, &branch.function, branch.index))
            .collect();
        sqlx::query(
            "INSERT INTO branches (campaign, id, file, line, function, ordinal)
             SELECT ?, key, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)",
        )
        .bind(self.campaign.0)
        .bind(Json(rows))
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }
}
