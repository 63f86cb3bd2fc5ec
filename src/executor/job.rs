//! A trial as a cluster sees it: what it needs, and where it stands.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::run::RunFolder;

/// The most that generating a job's tests may take. An executor adds room for measuring them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobLimits {
    pub time: Duration,
    pub memory_bytes: u64,
}

pub type ClusterJobs = HashMap<RunFolder, ClusterJob>;

/// A trial's place on a cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Job)]
pub struct ClusterJob {
    /// Slurm's id. Null until it has been submitted.
    #[schema(required)]
    pub id: Option<String>,
    /// Null while it waits.
    #[schema(required)]
    pub node: Option<String>,
    /// Why it waits, in Slurm's words.
    #[schema(required)]
    pub reason: Option<String>,
    #[serde(skip)]
    pub started_at: Option<Timestamp>,
}

impl ClusterJob {
    pub fn is_queued(&self) -> bool {
        self.node.is_none()
    }
}
