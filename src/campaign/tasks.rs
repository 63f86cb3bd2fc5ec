//! The tasks of the campaigns that have been sent a command.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::command::Command;
use super::handle::Handle;
use super::live::Live;
use super::{CampaignError, Host};
use crate::store::CampaignId;

#[derive(Clone)]
pub struct Tasks {
    host: Host,
    handles: Arc<Mutex<HashMap<CampaignId, Handle>>>,
}

impl Tasks {
    pub fn new(host: Host) -> Self {
        Self {
            host,
            handles: Arc::default(),
        }
    }

    /// Waits until the command has taken effect, and returns what the user should be told.
    pub async fn send(
        &self,
        campaign: CampaignId,
        command: Command,
    ) -> Result<Vec<String>, CampaignError> {
        let answer = self.handle(campaign).await?.send(command).await;
        if let Err(CampaignError::TaskEnded) = answer
            && !self.host.shutdown.is_cancelled()
        {
            // This fails with the true cause if the task ended by deleting its campaign.
            self.host.store.generation(campaign).await?;
        }
        answer
    }

    /// What the campaign's task is doing, if it has one.
    pub async fn live(&self, campaign: CampaignId) -> Option<Live> {
        self.handles.lock().await.get(&campaign)?.live()
    }

    /// Has the next command start a new task, which reads the campaign afresh.
    pub async fn forget(&self, campaign: CampaignId) {
        self.handles.lock().await.remove(&campaign);
    }

    /// Has every task cancel its trials and end, and waits until all have.
    pub async fn shut_down(&self) {
        self.host.shutdown.cancel();
        let handles: Vec<Handle> = self.handles.lock().await.values().cloned().collect();
        for handle in handles {
            handle.ended().await;
        }
    }

    /// Starts the campaign's task if it has none, or if its own has died.
    async fn handle(&self, campaign: CampaignId) -> Result<Handle, CampaignError> {
        let mut handles = self.handles.lock().await;
        if let Some(handle) = handles.get(&campaign).filter(|it| it.live().is_some()) {
            return Ok(handle.clone());
        }
        let handle = Handle::spawn(self.host.clone(), campaign).await?;
        handles.insert(campaign, handle.clone());
        Ok(handle)
    }
}
