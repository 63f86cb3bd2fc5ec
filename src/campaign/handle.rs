//! The outside of a campaign's task.

use tokio::sync::{mpsc, oneshot, watch};

use super::command::{Command, CommandMessage};
use super::live::Live;
use super::orchestrator::Orchestrator;
use super::{CampaignError, Host};
use crate::store::CampaignId;

#[derive(Clone, Debug)]
pub struct Handle {
    messages: mpsc::Sender<CommandMessage>,
    live: watch::Receiver<Live>,
}

impl Handle {
    /// Starts the campaign's task, which runs no trial until a command asks it to.
    pub async fn spawn(host: Host, campaign: CampaignId) -> Result<Self, CampaignError> {
        let (messages, inbox) = mpsc::channel(16);
        let (publisher, live) = watch::channel(Live::default());
        // Its own token, so that the task can end itself.
        let host = Host {
            shutdown: host.shutdown.child_token(),
            ..host
        };
        tokio::spawn(
            Orchestrator::load(host, campaign, publisher)
                .await?
                .run(inbox),
        );
        Ok(Self { messages, live })
    }

    pub async fn send(&self, command: Command) -> Result<Vec<String>, CampaignError> {
        let (reply, answer) = oneshot::channel();
        self.messages
            .send((command, reply))
            .await
            .map_err(|_| CampaignError::TaskEnded)?;
        answer.await.map_err(|_| CampaignError::TaskEnded)?
    }

    pub async fn ended(&self) {
        self.messages.closed().await;
    }

    /// Absent once the task has ended.
    pub fn live(&self) -> Option<Live> {
        (!self.messages.is_closed()).then(|| self.live.borrow().clone())
    }
}
