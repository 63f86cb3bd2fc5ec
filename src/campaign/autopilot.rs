//! Asks the analytics what to refine between two iterations.

use std::sync::Arc;

use super::{CampaignError, Draft, Host};
use crate::analytics::Snapshot;
use crate::analytics::suggestions::{Suggestion, autopilot};
use crate::analytics::symptoms::TRIALS_WITH_ACCOUNTS;
use crate::space::Edit;
use crate::store::StoredCampaign;
use crate::threads::SLOW;

/// What to add to the draft. An analysis that panics suggests nothing, and the campaign goes on.
pub(super) async fn advise(
    host: &Host,
    campaign: &StoredCampaign,
    draft: &Draft,
) -> Result<Vec<Suggestion>, CampaignError> {
    let history = host.histories.of(campaign.id).await?;
    let snapshot = Snapshot {
        contributions: history.contributions.clone(),
        space: Arc::clone(&draft.base.space),
        trials: history.trials.clone(),
        branches: Arc::clone(&history.branches),
        seed: campaign.seed,
    };
    let edits = host.store.edits(campaign.id).await?.into_iter();
    let users: Vec<Edit> = edits
        .filter(|edit| !edit.autopilot)
        .map(|stored| stored.edit)
        .collect();
    let accounts = host
        .store
        .latest_accounts(campaign.id, None, TRIALS_WITH_ACCOUNTS);
    let accounts = accounts.await?;
    let space = draft.space_with(&[])?;
    let advice = SLOW
        .run(move || autopilot(&snapshot, &accounts, &space, &users))
        .await;
    Ok(advice.unwrap_or_else(|error| {
        tracing::error!(
            campaign = campaign.name,
            "the autopilot makes no edit: {error}"
        );
        Vec::new()
    }))
}
