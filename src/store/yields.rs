//! What a campaign's runs found and when, read without its history.

use futures_util::TryStreamExt;
use sqlx::Row;

use super::columns::RowExt;
use super::{CampaignId, Result, Store};
use crate::coverage::{BranchSet, SourceTree};
use crate::model::{BranchOrigin, RunKind};

impl Store {
    /// Shows each run that had finished by `until` on the campaign's clock, in order, with that time.
    pub async fn for_each_yield(
        &self,
        campaign: CampaignId,
        until: f64,
        mut visit: impl FnMut(f64, BranchOrigin, &BranchSet),
    ) -> Result<()> {
        let mut rows = sqlx::query(
            "SELECT kind, finished_after, branches FROM runs
             WHERE campaign = ? AND sequence IS NOT NULL AND finished_after <= ? ORDER BY sequence",
        )
        .bind(campaign.0)
        .bind(until)
        .fetch(&self.readers);
        while let Some(row) = rows.try_next().await? {
            let origin = row.json::<RunKind>("kind")?.origin();
            let branches = row.branch_set("branches")?.unwrap_or_default();
            visit(row.try_get("finished_after")?, origin, &branches);
        }
        Ok(())
    }

    /// The places of the bugs that it had found by then, as `FILE:LINE` from the top of the source tree.
    pub async fn bug_places(&self, campaign: CampaignId, until: f64) -> Result<Vec<String>> {
        let query = sqlx::query_as(
            "SELECT file, line FROM bugs
             JOIN tests ON tests.campaign = ?1 AND tests.id = first_test
             JOIN runs ON runs.campaign = ?1 AND runs.id = run
             WHERE bugs.campaign = ?1 AND finished_after <= ?2",
        );
        let bugs: Vec<(String, u32)> = query
            .bind(campaign.0)
            .bind(until)
            .fetch_all(&self.readers)
            .await?;
        if bugs.is_empty() {
            return Ok(Vec::new());
        }
        let query = sqlx::query_scalar("SELECT DISTINCT file FROM branches WHERE campaign = ?");
        let files: Vec<String> = query.bind(campaign.0).fetch_all(&self.readers).await?;
        let tree = SourceTree::of(files.iter().map(String::as_str));
        Ok(bugs
            .iter()
            .map(|(file, line)| format!("{}:{line}", tree.short_name(file)))
            .collect())
    }
}
