//! Making, merging, renaming and deleting groups of trials.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service};
use crate::analytics::groups::GroupRule;
use crate::query::Scope;
use crate::query::groups::{Catalogue, CatalogueEntry, GroupError, GroupId, TrialGroup};
use crate::store::StoredCampaign;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupRequest {
    /// Without it, one is made from the rule.
    pub name: Option<String>,
    pub rule: GroupRule,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClusterRequest {
    /// From 2 to 20. Without it, the number from 2 to 8 that fits best.
    pub count: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeRequest {
    /// Two or more. They stay as they are.
    pub groups: Vec<GroupId>,
    /// Without it, theirs joined by `+`.
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameRequest {
    pub name: String,
}

impl Service {
    pub async fn add_group(
        &self,
        name: &str,
        scope: Scope,
        new: GroupRequest,
    ) -> Result<TrialGroup> {
        let campaign = self.queries.campaign(name).await?;
        let rule = self
            .queries
            .normalise_rule(&campaign, scope, new.rule)
            .await?;
        let stem = match &rule {
            GroupRule::Trials { .. } => "Selection".to_owned(),
            other => other.to_string(),
        };
        self.save(&campaign, scope, new.name, &stem, rule).await
    }

    pub async fn merge_groups(
        &self,
        name: &str,
        scope: Scope,
        new: MergeRequest,
    ) -> Result<TrialGroup> {
        let campaign = self.queries.campaign(name).await?;
        let catalogue = self.queries.catalogue(&campaign).await?;
        let ids = new.groups.iter().unique();
        let parts: Vec<_> = ids.map(|id| catalogue.find(id)).try_collect()?;
        if parts.len() < 2 {
            return Err(GroupError::TooFewToMerge.into());
        }
        let stem = itertools::join(parts.iter().map(|part| &part.name), " + ");
        let rule = GroupRule::any_of(parts.iter().map(|part| part.rule.clone()));
        self.save(&campaign, scope, new.name, &stem, rule).await
    }

    /// Clusters the trials of the scope, and saves a group for each cluster.
    pub async fn add_clusters(
        &self,
        name: &str,
        scope: Scope,
        ClusterRequest { count }: ClusterRequest,
    ) -> Result<Vec<TrialGroup>> {
        let campaign = self.queries.campaign(name).await?;
        let rules = self.queries.clusters(&campaign, scope, count).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let mut entries = Vec::new();
        for rule in rules {
            let catalogue = Catalogue::new(writer.groups().await?);
            catalogue.check_room()?;
            let name = catalogue.numbered_name("Cluster");
            entries.push(writer.add_group(name, rule).await?.into());
        }
        writer.commit().await?;
        Ok(self.queries.describe_all(&campaign, scope, entries).await?)
    }

    pub async fn rename_group(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
        request: RenameRequest,
    ) -> Result<TrialGroup> {
        let campaign = self.queries.campaign(name).await?;
        self.queries.snapshot(&campaign, scope).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let mut catalogue = Catalogue::new(writer.groups().await?);
        let mut group = catalogue.take_saved(group)?;
        group.name = catalogue.check_name(&request.name)?;
        writer.update_group(&group).await?;
        writer.commit().await?;
        self.describe(&campaign, scope, group.into()).await
    }

    /// Returns the groups that remain.
    pub async fn delete_group(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
    ) -> Result<Vec<TrialGroup>> {
        let campaign = self.queries.campaign(name).await?;
        self.queries.snapshot(&campaign, scope).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let mut catalogue = Catalogue::new(writer.groups().await?);
        writer.delete_group(catalogue.take_saved(group)?.id).await?;
        writer.commit().await?;
        Ok(self
            .queries
            .describe_all(&campaign, scope, catalogue.into_entries())
            .await?)
    }

    /// Saves a group under the given name, or else under a free one that starts with `stem`.
    async fn save(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        name: Option<String>,
        stem: &str,
        rule: GroupRule,
    ) -> Result<TrialGroup> {
        self.queries.snapshot(campaign, scope).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let catalogue = Catalogue::new(writer.groups().await?);
        catalogue.check_room()?;
        let name = match name {
            Some(name) => catalogue.check_name(&name)?,
            None => catalogue.free_name(stem),
        };
        let group = writer.add_group(name, rule).await?;
        writer.commit().await?;
        self.describe(campaign, scope, group.into()).await
    }

    async fn describe(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        entry: CatalogueEntry,
    ) -> Result<TrialGroup> {
        Ok(self
            .queries
            .describe_all(campaign, scope, vec![entry])
            .await?
            .remove(0))
    }
}
