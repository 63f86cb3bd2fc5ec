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
    pub reach: FocusReach,
}

/// What is known of the trials' way to a place.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FocusReach {
    /// A kept test reaches it.
    Tested,
    /// Trials that were imported without their tests reached it.
    Imported,
    /// No trial has reached it so far.
    Unreached,
    /// The trials were imported without their branches.
    Unknown,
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
        let has_sets = history
            .trials
            .last()
            .is_none_or(|trial| trial.branches.is_some());
        let reach = match test {
            Some(_) => FocusReach::Tested,
            None if !covered.is_empty() => FocusReach::Imported,
            None if has_sets => FocusReach::Unreached,
            None => FocusReach::Unknown,
        };
        Ok(FocusStatus {
            place,
            branches: branches.len(),
            covered: covered.len(),
            test,
            reach,
        })
    }
}
