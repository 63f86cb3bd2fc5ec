//! Asks the analytics what to refine between two iterations.

use std::sync::Arc;

use super::{CampaignError, Draft};
use crate::analytics::Snapshot;
use crate::analytics::suggestions::{Suggestion, autopilot};
use crate::space::Edit;
use crate::store::{Store, StoredCampaign};

/// What to add to the draft. An analysis that panics suggests nothing, and the campaign goes on.
pub(super) async fn advise(
    store: &Store,
    campaign: &StoredCampaign,
    draft: &Draft,
) -> Result<Vec<Suggestion>, CampaignError> {
    let mut trials = store.finished_trials(campaign.id, 0).await?;
    trials.sort_by_key(|trial| trial.id);
    let snapshot = Snapshot {
        space: Arc::clone(&draft.base.space),
        trials,
        branches: Arc::new(store.branches(campaign.id).await?),
        seed: campaign.seed,
    };
    let edits = store.edits(campaign.id).await?.into_iter();
    let users: Vec<Edit> = edits
        .filter(|edit| !edit.autopilot)
        .map(|stored| stored.edit)
        .collect();
    let space = draft.space_with(&[])?;
    let advice = super::threads::SLOW
        .run(move || autopilot(&snapshot, &space, &users))
        .await;
    Ok(advice.unwrap_or_else(|error| {
        tracing::error!(
            campaign = campaign.name,
            "the autopilot makes no edit: {error}"
        );
        Vec::new()
    }))
}
