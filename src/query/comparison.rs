//! Two groups side by side, and every pair of them in brief.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::groups::GroupId;
use super::population::Scoped;
use super::{Queries, Result, Scope};
use crate::analytics::comparison::{GroupComparison, GroupPair, compare, pairs};
use crate::analytics::groups::{Members, Population};
use crate::store::StoredCampaign;

/// The two groups to compare.
#[derive(Clone, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct GroupIdPair {
    /// The first group's id.
    #[param(value_type = String)]
    pub a: GroupId,
    /// The second group's id.
    #[param(value_type = String)]
    pub b: GroupId,
}

/// Every pair of a campaign's groups.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GroupMatrix {
    /// What the positions in `pairs` refer to.
    pub groups: Vec<GroupId>,
    pub pairs: Vec<GroupPair>,
}

impl Queries {
    pub async fn group_matrix(&self, name: &str, scope: Scope) -> Result<Arc<GroupMatrix>> {
        let campaign = self.campaign(name).await?;
        let entries = self.catalogue(&campaign).await?.into_entries();
        // An id is never used again and a rename keeps the rule, so the ids are key enough.
        let key = entries.iter().map(|entry| &entry.id).join(" ");
        self.ask_cached(&campaign, scope, &key, move |trials| {
            let members = entries.iter().map(|entry| trials.select(&entry.rule));
            GroupMatrix {
                pairs: pairs(trials.population, &members.collect_vec()),
                groups: entries.into_iter().map(|entry| entry.id).collect(),
            }
        })
        .await
    }

    pub async fn compare_groups(
        &self,
        name: &str,
        scope: Scope,
        pair: &GroupIdPair,
    ) -> Result<GroupComparison> {
        self.ask_of_pair(&self.campaign(name).await?, scope, pair, compare)
            .await
    }

    pub(super) async fn ask_of_pair<T: Send + 'static>(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        pair: &GroupIdPair,
        question: impl FnOnce(&Population, &Members, &Members) -> T + Send + 'static,
    ) -> Result<T> {
        let catalogue = self.catalogue(campaign).await?;
        let a = catalogue.find(&pair.a)?.rule.clone();
        let b = catalogue.find(&pair.b)?.rule.clone();
        self.ask(campaign, scope, move |trials: &Scoped| {
            question(trials.population, &trials.select(&a), &trials.select(&b))
        })
        .await
    }
}
