//! What a campaign is doing at this moment, which the store does not know.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Hold;
use crate::executor::ClusterJob;
use crate::model::TrialId;
use crate::sandbox::Stopwatch;
use crate::space::Configuration;

#[derive(Clone, Debug, Default)]
pub struct Live {
    /// Whether this daemon runs the campaign's trials when its state allows.
    pub hosted: bool,
    pub clock: CampaignClock,
    pub hold: Option<Hold>,
    /// Why it is paused, where the store could not take that down.
    pub unstored_pause: Option<String>,
    pub running: Vec<Arc<RunningTrial>>,
    pub mutating: Vec<RunningMutation>,
}

/// A mutation run that is under way, or waits in a cluster's queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunningMutation {
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    /// How long it searches.
    pub seconds: f64,
    /// Null for a run on the daemon's machine.
    #[schema(required)]
    pub job: Option<ClusterJob>,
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
        self.job.as_ref().is_some_and(ClusterJob::is_queued)
    }
}

/// A campaign's wall time, less pauses, reviews and freezes of the daemon.
#[derive(Clone, Copy, Debug, Default)]
pub struct CampaignClock {
    seconds: f64,
    running_since: Option<Stopwatch>,
}

impl CampaignClock {
    pub(super) fn stopped_at(seconds: f64) -> Self {
        Self {
            seconds,
            running_since: None,
        }
    }

    pub(super) fn run_if(&mut self, should_run: bool) {
        *self = Self {
            seconds: self.seconds(),
            running_since: should_run.then(Stopwatch::start),
        };
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
            + self
                .running_since
                .map_or(0.0, |since| since.elapsed().as_secs_f64())
    }
}
