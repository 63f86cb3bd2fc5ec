//! Fitting a campaign's map anew.

use super::{Result, Service};
use crate::analytics::map::{MapStyle, TrialMap};
use crate::query::Scope;
use crate::store::Event;

impl Service {
    /// Fits the layout on all the trials so far, which moves every one.
    pub async fn refit_map(&self, name: &str, scope: Scope, style: MapStyle) -> Result<TrialMap> {
        let campaign = self.queries.campaign(name).await?;
        let layout = self.queries.fit_layout(&campaign, style).await?;
        let mut writer = self.store().write(campaign.id).await?;
        writer.set_layout(&layout).await?;
        writer.announce(&Event::Map).await?;
        writer.commit().await?;
        Ok(self.queries.map(name, scope, style).await?)
    }
}
