//! The outside of a campaign's task.

use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::orchestrator::Orchestrator;
use super::{CampaignError, Command, Hold, Host};
use crate::executor::ClusterJob;
use crate::model::TrialId;
use crate::space::Configuration;
use crate::store::CampaignId;

/// A command, and where the notices for its sender go.
pub(super) type Message = (Command, oneshot::Sender<Result<Vec<String>, CampaignError>>);

/// What a campaign is doing at this moment, which the store does not know.
#[derive(Clone, Debug, Default)]
pub struct Live {
    /// Whether this daemon runs the campaign's trials when its state allows.
    pub hosted: bool,
    pub clock: Clock,
    pub hold: Option<Hold>,
    /// Why it is paused, where the store could not take that down.
    pub unstored_pause: Option<String>,
    pub running: Vec<Arc<RunningTrial>>,
}

/// A trial that is running now, or waits in a cluster's queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunningTrial {
    pub id: TrialId,
    pub baseline: bool,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    /// KLEE's time in seconds.
    pub trial_time: f64,
    pub configuration: Configuration,
    /// Null for a trial on the daemon's machine.
    #[schema(required)]
    pub job: Option<ClusterJob>,
}

impl RunningTrial {
    pub fn is_queued(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.node.is_none())
    }
}

/// A campaign's wall time, less pauses and reviews.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    seconds: f64,
    running_since: Option<Instant>,
}

impl Clock {
    pub(super) fn stopped_at(seconds: f64) -> Self {
        Self {
            seconds,
            running_since: None,
        }
    }

    pub(super) fn run_if(&mut self, should_run: bool) {
        *self = Self {
            seconds: self.seconds(),
            running_since: should_run.then(Instant::now),
        };
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
            + self
                .running_since
                .map_or(0.0, |since| since.elapsed().as_secs_f64())
    }
}

#[derive(Clone, Debug)]
pub struct Handle {
    messages: mpsc::Sender<Message>,
    live: watch::Receiver<Live>,
    stop: CancellationToken,
}

impl Handle {
    /// Starts the campaign's task, which runs no trial until a command asks it to.
    pub async fn spawn(host: Host, campaign: CampaignId) -> Result<Self, CampaignError> {
        let (messages, inbox) = mpsc::channel(16);
        let (publisher, live) = watch::channel(Live::default());
        let stop = host.shutdown.child_token();
        let host = Host {
            shutdown: stop.clone(),
            ..host
        };
        tokio::spawn(
            Orchestrator::load(host, campaign, publisher)
                .await?
                .run(inbox),
        );
        Ok(Self {
            messages,
            live,
            stop,
        })
    }

    /// Waits until the command has taken effect, and returns what the user should be told.
    pub async fn send(&self, command: Command) -> Result<Vec<String>, CampaignError> {
        let (reply, answer) = oneshot::channel();
        self.messages
            .send((command, reply))
            .await
            .map_err(|_| CampaignError::Gone)?;
        answer.await.map_err(|_| CampaignError::Gone)?
    }

    /// Has the task cancel its trials and end, and waits until it has.
    pub async fn end(&self) {
        self.stop.cancel();
        self.messages.closed().await;
    }

    /// Absent once the task has ended.
    pub fn live(&self) -> Option<Live> {
        (!self.messages.is_closed()).then(|| self.live.borrow().clone())
    }
}
