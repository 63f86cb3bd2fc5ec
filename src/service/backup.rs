//! Copying the database.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::error::PathFault;
use super::{Result, Service, ServiceError};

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
        let cause = match file.parent() {
            _ if file.is_relative() => PathFault::Relative,
            _ if file.symlink_metadata().is_ok() => PathFault::Exists,
            Some(folder) if folder.is_dir() => {
                return Ok(self.store().back_up(file).await.map(|()| backup.clone())?);
            }
            _ => PathFault::NoParent,
        };
        Err(ServiceError::BackupFile {
            path: backup.file,
            cause,
        })
    }
}
