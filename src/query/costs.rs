//! Where KLEE's time goes in a campaign.

use super::analysis::compute;
use super::{Queries, Result, Scope};
use crate::analytics::costs::CostRanking;
use crate::store::StoredCampaign;

impl Queries {
    /// The functions and lines that were costly, or had an incident.
    pub async fn cost_ranking(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
    ) -> Result<CostRanking> {
        let branches = self.snapshot(campaign, scope).await?.branches;
        let histories = &self.host.histories;
        let sums = histories.costs(campaign.id, scope.iteration).await?;
        compute(move || sums.ranking(&branches)).await
    }
}
