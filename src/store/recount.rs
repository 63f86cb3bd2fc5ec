//! The figures that follow from a campaign's branch sets, once those have lost branches.

use sqlx::Row;

use super::columns::RowExt;
use super::{Event, Result, Writer};

const NEXT_RUNS: &str = "SELECT runs.id, runs.branches, tests.branches AS seed FROM runs
    LEFT JOIN trials ON trials.campaign = runs.campaign AND trials.run = runs.id
    LEFT JOIN tests ON tests.campaign = runs.campaign AND tests.id = seed_test
    WHERE runs.campaign = ? AND runs.id > ? AND runs.branches IS NOT NULL ORDER BY runs.id LIMIT 256";

impl Writer {
    /// Counts each run's branches again, and drops the maps, which were fitted to the old ones.
    pub async fn recount_coverage(&mut self) -> Result<()> {
        let mut after = Some(0_u32);
        while let Some(id) = after.take() {
            let page = sqlx::query(NEXT_RUNS).bind(self.campaign.0).bind(id);
            for row in page.fetch_all(&mut *self.transaction).await? {
                after = Some(row.try_get("id")?);
                let branches = row.branch_set("branches")?.unwrap_or_default();
                let beyond_seed = row.branch_set("seed")?.map(|it| branches.count_beyond(&it));
                for (update, count) in [
                    (
                        "UPDATE runs SET coverage = ? WHERE campaign = ? AND id = ?",
                        Some(branches.len()),
                    ),
                    (
                        "UPDATE trials SET beyond_seed = ?, stated_acc = NULL WHERE campaign = ? AND run = ?",
                        beyond_seed,
                    ),
                ] {
                    let update = sqlx::query(update)
                        .bind(count)
                        .bind(self.campaign.0)
                        .bind(after);
                    update.execute(&mut *self.transaction).await?;
                }
            }
        }
        // Its branches have other numbers now, and the next mutation run names the gaps again.
        let gaps = "UPDATE runs SET mutation = json_remove(mutation, '$.at_gaps') WHERE campaign = ? AND mutation IS NOT NULL";
        sqlx::query(gaps)
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        let maps = sqlx::query("DELETE FROM map_layouts WHERE campaign = ?").bind(self.campaign.0);
        maps.execute(&mut *self.transaction).await?;
        self.note_rewritten_runs().await?;
        self.announce(&Event::Scope).await
    }
}
