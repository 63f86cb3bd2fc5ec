//! What each trial says of where its time went.

use sqlx::Row;

use super::columns::RowExt;
use super::{CampaignId, Result, Store};
use crate::model::{CostProfile, IterationNumber};

/// A finished run's profile, if it has one.
pub struct StoredProfile {
    /// The run's place in the order of finishing.
    pub sequence: i64,
    pub iteration: IterationNumber,
    pub profile: Option<CostProfile>,
}

impl Store {
    /// The next few runs that finished after the one with this sequence number.
    pub async fn cost_profiles(
        &self,
        campaign: CampaignId,
        after: i64,
    ) -> Result<Vec<StoredProfile>> {
        let query = sqlx::query(
            "SELECT sequence, iteration, details ->> '$.stats.costs' AS costs FROM runs
             LEFT JOIN run_details ON run_details.campaign = runs.campaign AND run_details.run = runs.id
             WHERE runs.campaign = ? AND sequence > ? ORDER BY sequence LIMIT 1000",
        );
        let query = query.bind(campaign.0).bind(after);
        let rows = query.fetch_all(&self.readers).await?;
        rows.iter()
            .map(|row| {
                Ok(StoredProfile {
                    sequence: row.try_get("sequence")?,
                    iteration: IterationNumber(row.try_get("iteration")?),
                    profile: row.optional_json("costs")?,
                })
            })
            .collect()
    }
}
