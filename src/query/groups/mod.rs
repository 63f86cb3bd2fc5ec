//! Groups of trials: which there are, and what each holds.

mod catalogue;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::population::Scoped;
use super::{Queries, Result, Scope};
use crate::analytics::groups::{GroupFigures, GroupRule};
use crate::model::TrialId;
use crate::store::StoredCampaign;
pub use catalogue::{Catalogue, CatalogueEntry, GroupError, GroupId};

/// A group, with its figures in the campaign or in one iteration.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrialGroup {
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
pub struct TrialSelection {
    pub figures: GroupFigures,
    pub trials: Vec<TrialId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SelectionRequest {
    pub rule: GroupRule,
}

impl Scoped<'_> {
    fn describe(&self, entry: CatalogueEntry) -> TrialGroup {
        TrialGroup {
            built_in: entry.saved.is_none(),
            description: entry.rule.to_string(),
            figures: self.population.figures(&self.select(&entry.rule)),
            id: entry.id,
            name: entry.name,
            rule: entry.rule,
        }
    }

    fn selection(&self, rule: &GroupRule) -> TrialSelection {
        let members = self.select(rule);
        TrialSelection {
            figures: self.population.figures(&members),
            trials: self.population.ids(&members),
        }
    }
}

impl Queries {
    /// The built-in groups, then the saved ones from the oldest.
    pub async fn groups(&self, name: &str, scope: Scope) -> Result<Vec<TrialGroup>> {
        let campaign = self.campaign(name).await?;
        let entries = self.catalogue(&campaign).await?.into_entries();
        self.describe_all(&campaign, scope, entries).await
    }

    pub async fn members(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
    ) -> Result<TrialSelection> {
        let (campaign, rule) = self.rule_of(name, group).await?;
        self.ask(&campaign, scope, move |trials| trials.selection(&rule))
            .await
    }

    /// What a group with this rule would hold. Nothing is saved.
    pub async fn select(
        &self,
        name: &str,
        scope: Scope,
        rule: GroupRule,
    ) -> Result<TrialSelection> {
        let select = move |trials: &Scoped| {
            let rule = trials.population.normalise(rule)?;
            Ok(trials.selection(&rule))
        };
        self.ask(&self.campaign(name).await?, scope, select).await?
    }

    /// The rule as it is stored, if it fits the campaign.
    pub async fn normalise_rule(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        rule: GroupRule,
    ) -> Result<GroupRule> {
        let normalise = move |trials: &Scoped| trials.population.normalise(rule);
        Ok(self.ask(campaign, scope, normalise).await??)
    }

    /// A rule for each cluster of the scope's trials.
    pub async fn clusters(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        count: Option<usize>,
    ) -> Result<Vec<GroupRule>> {
        let cluster = move |trials: &Scoped| trials.population.cluster(&trials.scope, count);
        Ok(self.ask(campaign, scope, cluster).await??)
    }

    pub async fn catalogue(&self, campaign: &StoredCampaign) -> Result<Catalogue> {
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

    pub async fn describe_all(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        entries: Vec<CatalogueEntry>,
    ) -> Result<Vec<TrialGroup>> {
        self.ask(campaign, scope, |trials| {
            let entries = entries.into_par_iter();
            entries.map(|entry| trials.describe(entry)).collect()
        })
        .await
    }
}
