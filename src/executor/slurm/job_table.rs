//! Keeps a user's campaigns from filling the controller's table of jobs.
//!
//! The table holds `MaxJobCount` jobs for the whole cluster, and an ended job stays in it for
//! `MinJobAge`. Short trials can therefore fill it with few jobs running, and then nobody can submit.

use std::fmt;
use std::time::Duration;

use super::backoff::Backoff;
use super::commands::SlurmCommands;

/// Slurm's own default, for a cluster that does not say.
const DEFAULT_CAPACITY: usize = 10_000;
/// All of a user's campaigns together take one part in so many.
const PARTS: usize = 4;

pub(super) struct JobTable {
    /// `MaxJobCount`, once it is known.
    capacity: Option<usize>,
    /// The jobs of the user's campaigns at the last count, and those of this one since.
    held: usize,
    counting: Backoff,
}

impl JobTable {
    pub fn new(interval: Duration) -> Self {
        Self {
            capacity: None,
            held: 0,
            counting: Backoff::new(interval),
        }
    }

    /// How many more jobs may be submitted now.
    pub async fn room(&mut self, commands: &SlurmCommands) -> usize {
        if self.counting.is_due() {
            self.count(commands).await;
        }
        self.share().saturating_sub(self.held)
    }

    pub fn add(&mut self, jobs: usize) {
        self.held += jobs;
    }

    async fn count(&mut self, commands: &SlurmCommands) {
        if self.capacity.is_none() {
            self.capacity = commands.max_job_count().await;
        }
        match commands.count_jobs_of_all_campaigns().await {
            Ok(held) => {
                self.held = held;
                self.counting.succeeded();
            }
            Err(error) => {
                tracing::warn!("cannot count the jobs: {error}");
                self.counting.failed();
            }
        }
    }

    fn share(&self) -> usize {
        self.capacity.unwrap_or(DEFAULT_CAPACITY).div_ceil(PARTS)
    }
}

/// Why there is no room.
impl fmt::Display for JobTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Slurm still lists {} or more of kleetune's jobs, a quarter of its MaxJobCount",
            self.share()
        )
    }
}
