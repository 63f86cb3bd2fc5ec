//! The groups of trials that users made.

use sqlx::types::Json;
use sqlx::{Executor, Sqlite};

use super::{CampaignId, Event, Result, Store, Writer};
use crate::analytics::groups::GroupRule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub struct SavedGroupId(i64);

#[derive(Clone, Debug, PartialEq)]
pub struct SavedGroup {
    pub id: SavedGroupId,
    pub name: String,
    pub rule: GroupRule,
}

async fn groups_of(
    campaign: CampaignId,
    database: impl Executor<'_, Database = Sqlite>,
) -> Result<Vec<SavedGroup>> {
    let query =
        sqlx::query_as("SELECT id, name, rule FROM trial_groups WHERE campaign = ? ORDER BY id");
    let rows = query.bind(campaign.0).fetch_all(database).await?;
    let group = |(id, name, Json(rule))| SavedGroup {
        id: SavedGroupId(id),
        name,
        rule,
    };
    Ok(rows.into_iter().map(group).collect())
}

impl Store {
    /// Oldest first.
    pub async fn groups(&self, campaign: CampaignId) -> Result<Vec<SavedGroup>> {
        groups_of(campaign, &self.readers).await
    }
}

impl Writer {
    /// As this transaction sees them, so that a name found free stays free.
    pub async fn groups(&mut self) -> Result<Vec<SavedGroup>> {
        groups_of(self.campaign, &mut *self.transaction).await
    }

    pub async fn add_group(&mut self, name: String, rule: GroupRule) -> Result<SavedGroup> {
        let id = sqlx::query_scalar(
            "INSERT INTO trial_groups (campaign, name, rule) VALUES (?, ?, ?) RETURNING id",
        )
        .bind(self.campaign.0)
        .bind(&name)
        .bind(Json(&rule))
        .fetch_one(&mut *self.transaction)
        .await?;
        self.announce(&Event::Groups).await?;
        let id = SavedGroupId(id);
        Ok(SavedGroup { id, name, rule })
    }

    pub async fn update_group(&mut self, group: &SavedGroup) -> Result<()> {
        sqlx::query("UPDATE trial_groups SET name = ?, rule = ? WHERE campaign = ? AND id = ?")
            .bind(&group.name)
            .bind(Json(&group.rule))
            .bind(self.campaign.0)
            .bind(group.id.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Groups).await
    }

    pub async fn delete_group(&mut self, group: SavedGroupId) -> Result<()> {
        sqlx::query("DELETE FROM trial_groups WHERE campaign = ? AND id = ?")
            .bind(self.campaign.0)
            .bind(group.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Groups).await
    }
}
