//! What the campaigns of one process share.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use super::workers::Workers;
use crate::executor::JobWorkspace;
use crate::history::Histories;
use crate::store::{Store, StoredCampaign};

#[derive(Clone)]
pub struct Host {
    pub store: Store,
    pub histories: Histories,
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
        let hash = crc32fast::hash(origin.as_bytes());
        let job_name = format!("{}{name}-{hash:08x}", JobWorkspace::JOB_NAME_PREFIX);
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
