//! Groups of trials: listing, making, renaming, deleting and merging them.

mod catalogue;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::population::Scoped;
use super::{Result, Scope, Service, ServiceError};
use crate::analytics::groups::{ClusterError, GroupFigures, GroupRule, RuleError};
use crate::model::TrialId;
use crate::store::StoredCampaign;
pub use catalogue::GroupId;
use catalogue::{Catalogue, Entry};

/// A group, with its figures in the campaign or in one iteration.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = TrialGroup)]
pub struct Group {
    pub id: GroupId,
    pub name: String,
    /// Whether every campaign has it, so that it cannot be renamed or deleted.
    pub built_in: bool,
    pub rule: GroupRule,
    /// The rule in words.
    pub description: String,
    pub figures: GroupFigures,
}

/// The trials that a group or a rule chooses.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = TrialSelection)]
pub struct Selection {
    pub figures: GroupFigures,
    pub trials: Vec<TrialId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SelectionRequest {
    pub rule: GroupRule,
}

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

impl Scoped<'_> {
    fn describe(&self, entry: Entry) -> Group {
        Group {
            built_in: entry.saved.is_none(),
            description: entry.rule.to_string(),
            figures: self.population.figures(&self.select(&entry.rule)),
            id: entry.id,
            name: entry.name,
            rule: entry.rule,
        }
    }

    fn selection(&self, rule: &GroupRule) -> Selection {
        let members = self.select(rule);
        Selection {
            figures: self.population.figures(&members),
            trials: self.population.ids(&members),
        }
    }
}

impl Service {
    /// The built-in groups, then the saved ones from the oldest.
    pub async fn groups(&self, name: &str, scope: Scope) -> Result<Vec<Group>> {
        let campaign = self.campaign(name).await?;
        let entries = self.catalogue(&campaign).await?.into_entries();
        self.describe_all(&campaign, scope, entries).await
    }

    pub async fn members(&self, name: &str, scope: Scope, group: &GroupId) -> Result<Selection> {
        let (campaign, rule) = self.rule_of(name, group).await?;
        self.ask(&campaign, scope, move |trials| trials.selection(&rule))
            .await
    }

    /// What a group with this rule would hold. Nothing is saved.
    pub async fn select(&self, name: &str, scope: Scope, rule: GroupRule) -> Result<Selection> {
        let select = move |trials: &Scoped| {
            let rule = trials.population.normalise(rule)?;
            Ok(trials.selection(&rule))
        };
        self.ask(&self.campaign(name).await?, scope, select).await?
    }

    pub async fn add_group(&self, name: &str, scope: Scope, new: GroupRequest) -> Result<Group> {
        let campaign = self.campaign(name).await?;
        let normalise = move |trials: &Scoped| trials.population.normalise(new.rule);
        let rule = self.ask(&campaign, scope, normalise).await??;
        let stem = match &rule {
            GroupRule::Trials { .. } => "Selection".to_owned(),
            other => other.to_string(),
        };
        self.save(&campaign, scope, new.name, &stem, rule).await
    }

    pub async fn merge_groups(&self, name: &str, scope: Scope, new: MergeRequest) -> Result<Group> {
        let campaign = self.campaign(name).await?;
        let catalogue = self.catalogue(&campaign).await?;
        let ids = new.groups.iter().unique();
        let parts = ids
            .map(|id| catalogue.find(id))
            .collect::<Result<Vec<_>>>()?;
        if parts.len() < 2 {
            return Err(ServiceError::Invalid(
                "a merge takes two or more different groups".to_owned(),
            ));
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
    ) -> Result<Vec<Group>> {
        let campaign = self.campaign(name).await?;
        let cluster = move |trials: &Scoped| trials.population.cluster(&trials.scope, count);
        let rules = self.ask(&campaign, scope, cluster).await??;
        let mut writer = self.store().write(campaign.id).await?;
        let mut entries = Vec::new();
        for rule in rules {
            let catalogue = Catalogue::new(writer.groups().await?);
            catalogue.check_room()?;
            let name = catalogue.numbered_name("Cluster");
            entries.push(writer.add_group(name, rule).await?.into());
        }
        writer.commit().await?;
        self.describe_all(&campaign, scope, entries).await
    }

    pub async fn rename_group(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
        request: RenameRequest,
    ) -> Result<Group> {
        let campaign = self.campaign(name).await?;
        self.snapshot(&campaign, scope).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let mut catalogue = Catalogue::new(writer.groups().await?);
        let mut group = catalogue.take_saved(group)?;
        group.name = catalogue.check_name(&request.name)?;
        writer.update_group(&group).await?;
        writer.commit().await?;
        self.ask(&campaign, scope, |trials| trials.describe(group.into()))
            .await
    }

    /// Returns the groups that remain.
    pub async fn delete_group(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
    ) -> Result<Vec<Group>> {
        let campaign = self.campaign(name).await?;
        self.snapshot(&campaign, scope).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let mut catalogue = Catalogue::new(writer.groups().await?);
        writer.delete_group(catalogue.take_saved(group)?.id).await?;
        writer.commit().await?;
        self.describe_all(&campaign, scope, catalogue.into_entries())
            .await
    }

    pub(super) async fn catalogue(&self, campaign: &StoredCampaign) -> Result<Catalogue> {
        Ok(Catalogue::new(self.store().groups(campaign.id).await?))
    }

    pub(super) async fn rule_of(
        &self,
        name: &str,
        group: &GroupId,
    ) -> Result<(StoredCampaign, GroupRule)> {
        let campaign = self.campaign(name).await?;
        let rule = self.catalogue(&campaign).await?.find(group)?.rule.clone();
        Ok((campaign, rule))
    }

    /// Saves a group under the given name, or else under a free one that starts with `stem`.
    async fn save(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        name: Option<String>,
        stem: &str,
        rule: GroupRule,
    ) -> Result<Group> {
        self.snapshot(campaign, scope).await?;
        let mut writer = self.store().write(campaign.id).await?;
        let catalogue = Catalogue::new(writer.groups().await?);
        catalogue.check_room()?;
        let name = match name {
            Some(name) => catalogue.check_name(&name)?,
            None => catalogue.free_name(stem),
        };
        let group = writer.add_group(name, rule).await?;
        writer.commit().await?;
        self.ask(campaign, scope, |trials| trials.describe(group.into()))
            .await
    }

    async fn describe_all(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        entries: Vec<Entry>,
    ) -> Result<Vec<Group>> {
        self.ask(campaign, scope, |trials| {
            let entries = entries.into_par_iter();
            entries.map(|entry| trials.describe(entry)).collect()
        })
        .await
    }
}

impl From<RuleError> for ServiceError {
    fn from(error: RuleError) -> Self {
        match error {
            RuleError::NoBranchSets(cause) => cause.into(),
            other => Self::Invalid(other.to_string()),
        }
    }
}

impl From<ClusterError> for ServiceError {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::Count(_) => Self::Invalid(error.to_string()),
            ClusterError::TooFewTrials { .. } => Self::Conflict(error.to_string()),
            ClusterError::NoBranchSets(cause) => cause.into(),
        }
    }
}
