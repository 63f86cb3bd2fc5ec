//! What a campaign can ask of an executor.

use std::collections::HashMap;
use std::io;

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::{ClusterJobs, JobLimits};
use crate::model::{RunEnd, RunResult};
use crate::run::RunFolder;

/// Runs the trials of one campaign until it is halted.
pub trait Executor: Send + Sync {
    /// Runs the trial whose spec is in `folder`, which no other attempt has ever had.
    fn run(&self, folder: RunFolder, limits: JobLimits) -> RunningAttempt;

    /// Brings every [`RunningAttempt`] to its end. A trial that finishes first still counts as finished.
    fn halt(&self, how: Halt) -> BoxFuture<'_, ()>;

    /// Takes over those of these attempts that an earlier daemon left under way, before any is run.
    fn adopt(&self, _unfinished: &[RunFolder]) -> io::Result<HashMap<RunFolder, RunningAttempt>> {
        Ok(HashMap::new())
    }

    /// Where each trial stands, if they go through a queue.
    fn jobs(&self) -> Option<watch::Receiver<ClusterJobs>> {
        None
    }

    /// Cancels the trials that have not started.
    fn withdraw_queued(&self) {}
}

pub type RunningAttempt = BoxFuture<'static, AttemptEnd>;

/// How one attempt at a trial ended.
#[derive(Debug, PartialEq)]
pub enum AttemptEnd {
    Finished(Box<RunResult>),
    /// Something is wrong that may well strike the next attempt too.
    Failed(String),
    /// It cannot start, and no other attempt can, until the user changes a setting.
    Blocked(String),
    /// The cluster took its node away, or someone else cancelled it.
    Displaced(String),
    Cancelled,
    /// It goes on, for the next daemon to adopt.
    Detached,
}

impl From<RunEnd> for AttemptEnd {
    fn from(end: RunEnd) -> Self {
        match end {
            RunEnd::Finished(result) => Self::Finished(result),
            RunEnd::Interrupted { reason } => Self::Failed(reason),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Cancel,
    /// Leave running what can outlive the daemon, and cancel the rest.
    Detach,
}
