//! Executors start, watch and cancel trial processes, and do nothing else.

mod local;
mod slurm;

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use utoipa::ToSchema;

use crate::klee::KleeSpec;
use crate::model::{RunEnd, RunResult};
use crate::run::RunFolder;
use crate::settings::ExecutorSettings;

/// Runs the trials of one campaign until it is halted.
pub trait Executor: Send + Sync {
    /// Runs the trial whose spec is in `folder`, which no other attempt has ever had.
    fn run(&self, folder: RunFolder, spec: &KleeSpec) -> Running;

    /// Brings every [`Running`] to its end. A trial that finishes first still counts as finished.
    fn halt(&self, how: Halt) -> BoxFuture<'_, ()>;

    /// Takes over those of these attempts that an earlier daemon left under way, before any is run.
    fn adopt(&self, _unfinished: &[RunFolder]) -> io::Result<HashMap<RunFolder, Running>> {
        Ok(HashMap::new())
    }

    /// Where each trial stands, if they go through a queue.
    fn jobs(&self) -> Option<watch::Receiver<Jobs>> {
        None
    }

    /// Cancels the trials that have not started.
    fn withdraw_queued(&self) {}
}

pub type Running = BoxFuture<'static, Ending>;

/// How one attempt at a trial ended.
#[derive(Debug, PartialEq)]
pub enum Ending {
    Finished(Box<RunResult>),
    /// Something is wrong that may well strike the next attempt too.
    Failed(String),
    /// The cluster took its node away, or someone else cancelled it.
    Displaced(String),
    Cancelled,
    /// It goes on, for the next daemon to adopt.
    Detached,
}

impl From<RunEnd> for Ending {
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

pub type Jobs = HashMap<RunFolder, Job>;

/// A trial's place on a cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Job {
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

/// What sets one campaign's trials apart from all others.
#[derive(Clone, Debug)]
pub struct Site {
    /// Holds the files of the running trials.
    pub folder: PathBuf,
    pub job_name: String,
}

impl Site {
    fn submissions(&self) -> PathBuf {
        self.folder.join("jobs")
    }

    /// Whether a daemon has submitted jobs and not cancelled them.
    pub fn may_have_jobs(&self) -> bool {
        self.submissions().exists()
    }
}

pub fn executor(settings: &ExecutorSettings, site: Site) -> Box<dyn Executor> {
    match settings {
        ExecutorSettings::Local => Box::new(local::Local::default()),
        ExecutorSettings::Slurm(settings) => Box::new(slurm::Slurm::start(settings, site)),
    }
}
