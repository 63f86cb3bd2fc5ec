//! What every query starts from.

use std::sync::Arc;

use super::cache::AnalysisCache;
use super::yields::YieldCache;
use super::{QueryError, Result};
use crate::campaign::{Host, Tasks};
use crate::history::History;
use crate::sandbox::free_disk_bytes;
use crate::space::did_you_mean;
use crate::store::{CampaignId, Store, StoredCampaign};

/// Answers questions about the campaigns of one data directory.
#[derive(Clone)]
pub struct Queries {
    pub(super) host: Host,
    /// They know what is running now, which the store does not.
    pub(super) tasks: Tasks,
    pub(super) analyses: Arc<AnalysisCache>,
    pub(super) yields: Arc<YieldCache>,
    pub(super) is_for_visitor: bool,
}

impl Queries {
    pub fn new(host: Host, tasks: Tasks) -> Self {
        Self {
            host,
            tasks,
            analyses: Arc::default(),
            yields: Arc::default(),
            is_for_visitor: false,
        }
    }

    /// Without the target's files and the values of its variables, which may be secrets.
    pub fn for_visitor(self) -> Self {
        Self {
            is_for_visitor: true,
            ..self
        }
    }

    pub async fn campaign(&self, name: &str) -> Result<StoredCampaign> {
        if let Some(mut campaign) = self.store().campaign_named(name).await? {
            if self.is_for_visitor {
                campaign.conceal_variables();
            }
            return Ok(campaign);
        }
        let campaigns = self.store().campaigns().await?;
        Err(QueryError::NoCampaign {
            data_dir: self.host.data_dir.clone(),
            name: name.to_owned(),
            hint: did_you_mean(name, campaigns.iter().map(|it| it.name.as_str())),
        })
    }

    /// Drops the campaign's analyses, which hold on to its trials.
    pub fn forget(&self, campaign: CampaignId) {
        self.analyses.forget(campaign);
    }

    pub async fn is_healthy(&self) -> bool {
        self.store().ping().await.is_ok()
    }

    pub fn free_disk_bytes(&self) -> Option<u64> {
        free_disk_bytes(&self.host.data_dir)
    }

    pub(super) fn store(&self) -> &Store {
        &self.host.store
    }

    pub(super) async fn history(&self, campaign: &StoredCampaign) -> Result<Arc<History>> {
        Ok(self.host.histories.of(campaign.id).await?)
    }
}
