//! Saying which campaigns are repeats of one another.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service, ServiceError};
use crate::settings::check_name;
use crate::store::CampaignId;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeriesChange {
    pub campaigns: Vec<String>,
    /// The series that they join. With null, each stands alone again.
    #[schema(required)]
    pub series: Option<String>,
}

impl Service {
    /// Returns the campaigns that it changed.
    pub async fn change_series(&self, change: SeriesChange) -> Result<SeriesChange> {
        let SeriesChange { campaigns, series } = change;
        if let Some(series) = &series {
            check_name(series).map_err(ServiceError::Name)?;
            let namesake = self.store().campaign_named(series).await?;
            if namesake.is_some_and(|it| it.series.is_none()) && !campaigns.contains(series) {
                return Err(ServiceError::SeriesHidesCampaign(series.clone()));
            }
        }
        let mut changing = Vec::new();
        for name in &campaigns {
            changing.push(self.queries.campaign(name).await?);
        }
        changing.retain(|campaign| campaign.series != series);
        for campaign in &changing {
            self.store_series(campaign.id, series.as_deref()).await?;
        }
        let campaigns = changing.into_iter().map(|it| it.name).collect();
        Ok(SeriesChange { campaigns, series })
    }

    pub(super) async fn store_series(&self, id: CampaignId, series: Option<&str>) -> Result<()> {
        let mut writer = self.store().write(id).await?;
        writer.set_series(series).await?;
        writer.commit().await?;
        Ok(())
    }
}
