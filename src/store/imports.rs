//! What only an imported campaign has, and what changes when it gets a target.

use sqlx::Row;
use sqlx::types::Json;

use super::columns::RowExt;
use super::{Result, Writer};
use crate::coverage::{BranchSet, BranchTable, CoverageScope};
use crate::model::ReplayedTarget;

/// For each table with branch sets: the next page after an id, and the update of one row.
const SETS: [(&str, &str); 4] = [
    (
        "SELECT id, branches FROM runs WHERE campaign = ? AND id > ? ORDER BY id LIMIT 256",
        "UPDATE runs SET branches = ? WHERE campaign = ? AND id = ?",
    ),
    (
        "SELECT id, branches FROM tests WHERE campaign = ? AND id > ? ORDER BY id LIMIT 256",
        "UPDATE tests SET branches = ? WHERE campaign = ? AND id = ?",
    ),
    (
        "SELECT id, inherited AS branches FROM trials WHERE campaign = ? AND id > ? ORDER BY id LIMIT 256",
        "UPDATE trials SET inherited = ? WHERE campaign = ? AND id = ?",
    ),
    (
        "SELECT id, branches FROM gap_actions WHERE campaign = ? AND id > ? ORDER BY id LIMIT 256",
        "UPDATE gap_actions SET branches = ? WHERE campaign = ? AND id = ?",
    ),
];

impl Writer {
    /// Only an import whose tests were run here has a target.
    pub async fn set_measured_on(
        &mut self,
        target: Option<&ReplayedTarget>,
        scope: &CoverageScope,
    ) -> Result<()> {
        sqlx::query("UPDATE campaigns SET imported_target = ?, imported_scope = ? WHERE id = ?")
            .bind(target.map(Json))
            .bind(Json(scope))
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    /// Puts another table in place of the campaign's, and rewrites every stored set and group for it.
    pub async fn replace_branches(
        &mut self,
        table: &BranchTable,
        translate: impl Fn(&BranchSet) -> BranchSet,
    ) -> Result<()> {
        let delete = sqlx::query("DELETE FROM branches WHERE campaign = ?").bind(self.campaign.0);
        delete.execute(&mut *self.transaction).await?;
        self.add_branches(table).await?;
        for (select, update) in SETS {
            let mut after = Some(0_u32);
            while let Some(id) = after.take() {
                let page = sqlx::query(select).bind(self.campaign.0).bind(id);
                for row in page.fetch_all(&mut *self.transaction).await? {
                    after = Some(row.try_get("id")?);
                    let set = row
                        .branch_set("branches")?
                        .map(|set| translate(&set).to_bytes());
                    let update = sqlx::query(update)
                        .bind(set)
                        .bind(self.campaign.0)
                        .bind(after);
                    update.execute(&mut *self.transaction).await?;
                }
            }
        }
        for mut group in self.groups().await? {
            group.rule.renumber_branches(&translate);
            self.update_group(&group).await?;
        }
        Ok(())
    }

    /// From now on the sources are the build's, and new tests get numbers.
    pub async fn end_import(&mut self, notices: &[String]) -> Result<()> {
        sqlx::query(
            "UPDATE campaigns SET source_dir = NULL, notices = ?, generation = generation + 1,
                 imported_seconds = elapsed WHERE id = ?",
        )
        .bind(Json(notices))
        .bind(self.campaign.0)
        .execute(&mut *self.transaction)
        .await?;
        // No test has the number 0, so a seed that was not imported is never taken for a new test.
        sqlx::query("UPDATE trials SET seed_test = 0 WHERE campaign = ? AND seed_test IS NOT NULL")
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
