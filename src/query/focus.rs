//! How far a campaign has got with the code that the user cares about.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, Result, TestSummary};
use crate::history::History;
use crate::store::StoredCampaign;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FocusStatus {
    /// A `FILE`, a `FILE:LINE` or a function.
    pub place: String,
    pub branches: u32,
    pub covered: u32,
    /// Null while no kept test reaches it, which does not mean that none can.
    #[schema(required)]
    pub test: Option<TestSummary>,
}

impl Queries {
    pub(super) async fn focus_status(
        &self,
        campaign: &StoredCampaign,
        history: &History,
        place: String,
    ) -> Result<FocusStatus> {
        let branches = history.branches.at(&place);
        let covered = &branches & &history.tally.covered;
        let test = match covered.iter().last() {
            Some(branch) => self.test_taking(campaign, history, branch).await?,
            None => None,
        };
        Ok(FocusStatus {
            place,
            branches: branches.len(),
            covered: covered.len(),
            test,
        })
    }
}
