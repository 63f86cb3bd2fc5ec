//! The layouts of a campaign's maps.

use sqlx::types::Json;

use super::{CampaignId, Result, Store, Writer};
use crate::analytics::map::{MapLayout, MapStyle};

impl Store {
    pub async fn layout(&self, campaign: CampaignId, style: MapStyle) -> Result<Option<MapLayout>> {
        let layout =
            sqlx::query_scalar("SELECT layout FROM map_layouts WHERE campaign = ? AND style = ?")
                .bind(campaign.0)
                .bind(Json(style))
                .fetch_optional(&self.readers)
                .await?;
        Ok(layout.map(|Json(layout)| layout))
    }
}

impl Writer {
    /// Replaces the layout of the same style.
    pub async fn set_layout(&mut self, layout: &MapLayout) -> Result<()> {
        sqlx::query("REPLACE INTO map_layouts (campaign, style, layout) VALUES (?, ?, ?)")
            .bind(self.campaign.0)
            .bind(Json(layout.style()))
            .bind(Json(layout))
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
