//! Executors start, watch and cancel trial processes, and do nothing else.

mod interface;
mod job;
mod local;
mod slurm;
mod workspace;

pub use interface::{AttemptEnd, Executor, Halt, RunningAttempt};
pub use job::{ClusterJob, ClusterJobs, JobLimits};
pub use workspace::JobWorkspace;

use crate::settings::ExecutorSettings;

pub fn executor(settings: &ExecutorSettings, workspace: JobWorkspace) -> Box<dyn Executor> {
    match settings {
        ExecutorSettings::Local => Box::new(local::LocalExecutor::default()),
        ExecutorSettings::Slurm(settings) => {
            Box::new(slurm::SlurmExecutor::start(settings, workspace))
        }
    }
}
