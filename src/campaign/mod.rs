//! One campaign's orchestrator: iterations, budget and review.
//!
//! One task owns a campaign's state, and everything else sends it messages through a [`Handle`].

mod autopilot;
mod commands;
mod draft;
mod error;
mod handle;
mod limits;
mod machine;
mod notify;
mod orchestrator;
mod runner;
pub mod threads;
mod toolchain;
mod workers;

use std::path::PathBuf;

pub use commands::{BudgetChange, Command};
pub use draft::Draft;
pub use error::CampaignError;
pub use handle::{Handle, Live, RunningTrial};
pub use limits::Hold;
use tokio_util::sync::CancellationToken;
pub use toolchain::{RigError, Toolchain};
pub use workers::{Claim, Workers};

use crate::executor::JobWorkspace;
use crate::store::{Store, StoredCampaign};

/// What the campaigns of one process share.
#[derive(Clone, Debug)]
pub struct Host {
    pub store: Store,
    /// Hidden from targets. Each campaign has a folder in it.
    pub data_dir: PathBuf,
    /// Absent in a process that is no daemon, and so runs no trials.
    pub workers: Option<Workers>,
    pub shutdown: CancellationToken,
}

impl Host {
    /// Where the campaign keeps the files of its running trials, and what it calls their jobs.
    pub fn workspace(&self, campaign: &StoredCampaign) -> JobWorkspace {
        let name = &campaign.name;
        // Another data directory may have a campaign of the same name, or a copy of this one.
        let origin = format!("{} {}", self.data_dir.display(), campaign.created_at);
        let job_name = format!("kleetune-{name}-{:08x}", crc32fast::hash(origin.as_bytes()));
        let slurm = campaign
            .setup
            .as_ref()
            .and_then(|setup| setup.settings.executor.slurm());
        let folder = match slurm.and_then(|slurm| slurm.shared_dir.as_ref()) {
            Some(shared) => shared.join(&job_name),
            None => self.data_dir.join("campaigns").join(name),
        };
        JobWorkspace { folder, job_name }
    }
}

/// Runs blocking work off the runtime's threads. A panic goes on in the caller.
pub async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}
