//! KLEE's accounts of trials, without their logs.

use sqlx::Row;

use super::columns::RowExt;
use super::{CampaignId, Result, Store};
use crate::model::{IterationNumber, TrialAccount, TrialId};

impl Store {
    /// Of the `count` latest finished trials, in one iteration or in all. An imported one may have none.
    pub async fn latest_accounts(
        &self,
        campaign: CampaignId,
        iteration: Option<IterationNumber>,
        count: usize,
    ) -> Result<Vec<TrialAccount>> {
        let rows = sqlx::query(
            "SELECT trials.id, details -> '$.times' AS times, details -> '$.stats.costs.total' AS cost,
                 details ->> '$.stats.solver_share' AS solver_share
             FROM trials
             CROSS JOIN runs ON runs.campaign = trials.campaign AND runs.id = trials.run
             CROSS JOIN run_details ON run_details.campaign = trials.campaign AND run_details.run = trials.run
             WHERE trials.campaign = ? AND iteration = coalesce(?, iteration)
             ORDER BY trials.id DESC LIMIT ?",
        )
        .bind(campaign.0)
        .bind(iteration.map(|number| number.0))
        .bind(count as i64)
        .fetch_all(&self.readers)
        .await?;
        rows.iter()
            .map(|row| {
                Ok(TrialAccount {
                    trial: TrialId(row.try_get("id")?),
                    times: row.json("times")?,
                    solver_share: row.try_get("solver_share")?,
                    cost: row.optional_json("cost")?.unwrap_or_default(),
                })
            })
            .collect()
    }
}
