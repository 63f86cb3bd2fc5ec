//! The map of a campaign's trials, drawn on a layout that the store keeps.

use std::sync::Arc;

use super::{Queries, Result, Scope};
use crate::analytics::NoBranchSets;
use crate::analytics::map::{MapLayout, MapStyle, TrialMap};
use crate::store::StoredCampaign;

impl Queries {
    /// An iteration's map is a part of the campaign's, so that a trial has one place in both.
    pub async fn map(&self, name: &str, scope: Scope, style: MapStyle) -> Result<TrialMap> {
        let campaign = self.campaign(name).await?;
        let shown = self.snapshot(&campaign, scope).await?;
        let layout = match self.store().layout(campaign.id, style).await? {
            Some(layout) if !layout.is_provisional() => layout,
            _ => self.settle(&campaign, style).await?,
        };
        let key = format!("{style:?} {}", layout.fitted_trials());
        let draw = move |snapshot: &_, earlier: Option<&std::result::Result<TrialMap, _>>| {
            layout.draw(snapshot, earlier.and_then(|map| map.as_ref().ok()))
        };
        let map = self
            .analyse_again(&campaign, Scope::default(), key, draw)
            .await?;
        let map = Arc::as_ref(&map).as_ref().map_err(|error| *error)?;
        Ok(map.only(shown.trials.iter().map(|trial| trial.id)))
    }

    /// Fits a layout, and stores it if it is the first that is large enough to keep.
    async fn settle(&self, campaign: &StoredCampaign, style: MapStyle) -> Result<MapLayout> {
        let layout = self.fit_layout(campaign, style).await?;
        if layout.is_provisional() {
            return Ok(layout);
        }
        // With the writer held, no other request can store one between the look and the write.
        let mut writer = self.store().write(campaign.id).await?;
        let stored = self.store().layout(campaign.id, style).await?;
        if let Some(first) = stored.filter(|stored| !stored.is_provisional()) {
            return Ok(first);
        }
        writer.set_layout(&layout).await?;
        writer.commit().await?;
        Ok(layout)
    }

    pub async fn fit_layout(
        &self,
        campaign: &StoredCampaign,
        style: MapStyle,
    ) -> Result<MapLayout> {
        let fit = move |snapshot: &_| MapLayout::fit(snapshot, style);
        let layout: Arc<std::result::Result<MapLayout, NoBranchSets>> = self
            .analyse_slowly(campaign, Scope::default(), format!("{style:?}"), fit)
            .await?;
        Ok(Arc::unwrap_or_clone(layout)?)
    }
}
