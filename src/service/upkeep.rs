//! Looking after the data directory: backups, deleting, and health.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service, ServiceError};
use crate::campaign::unblock;
use crate::sandbox::{free_disk_bytes, remove_folder};
use crate::store::State;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Backup {
    /// A file that does not exist yet, by its absolute path on the daemon's machine.
    #[schema(value_type = String)]
    pub file: PathBuf,
}

impl Service {
    pub async fn back_up(&self, backup: Backup) -> Result<Backup> {
        let file = &backup.file;
        let fault = match file.parent() {
            _ if file.is_relative() => "the path must be absolute",
            _ if file.symlink_metadata().is_ok() => "it exists already; name a new file",
            Some(folder) if folder.is_dir() => {
                return Ok(self.store().back_up(file).await.map(|()| backup.clone())?);
            }
            _ => "its folder does not exist",
        };
        Err(ServiceError::Invalid(format!(
            "cannot back up to {}: {fault}",
            file.display()
        )))
    }

    /// Refuses a campaign that is still to run, since that is more likely a slip than a wish.
    pub async fn delete(&self, name: &str) -> Result<()> {
        // While this is held, no command can start the campaign's task again.
        let mut handles = self.handles.lock().await;
        let campaign = self.campaign(name).await?;
        if matches!(campaign.state, State::Running | State::Review { .. }) {
            return Err(ServiceError::Conflict(format!(
                "{name} has not ended; `kleetune stop {name}` first"
            )));
        }
        if let Some(handle) = handles.remove(&campaign.id) {
            handle.end().await;
        }
        let folder = self.host.workspace(&campaign).folder;
        let removed = unblock(move || remove_folder(&folder)).await;
        removed.map_err(|cause| {
            ServiceError::Failed(format!("cannot delete the folder of {name}: {cause}"))
        })?;
        let mut writer = self.store().write(campaign.id).await?;
        writer.delete_campaign().await?;
        writer.commit().await?;
        self.histories.lock().await.remove(&campaign.id);
        self.forks.lock().await.remove(&campaign.id);
        self.analyses
            .lock()
            .await
            .retain(|(id, ..), _| *id != campaign.id);
        Ok(())
    }

    pub async fn is_healthy(&self) -> bool {
        self.store().ping().await.is_ok()
    }

    pub fn free_disk_bytes(&self) -> Option<u64> {
        free_disk_bytes(&self.host.data_dir)
    }
}
