//! The folder and the job name that keep one campaign's trials apart from all others.

use std::path::PathBuf;

/// Where an executor keeps one campaign's files, and what it calls the campaign's jobs.
#[derive(Clone, Debug)]
pub struct JobWorkspace {
    /// Holds the files of the running trials.
    pub folder: PathBuf,
    pub job_name: String,
}

impl JobWorkspace {
    /// How every `job_name` starts, so that the jobs of all campaigns can be counted together.
    pub const JOB_NAME_PREFIX: &str = "kleetune-";

    pub(super) fn submissions(&self) -> PathBuf {
        self.folder.join("jobs")
    }

    /// Whether a daemon has submitted jobs and not cancelled them.
    pub fn may_have_jobs(&self) -> bool {
        self.submissions().exists()
    }
}
