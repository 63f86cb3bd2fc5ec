//! What every verb on the data directory is given.

use super::client::Client;
use super::output::Printer;
use super::{Result, waiting};
use crate::query::Queries;
use crate::service::{DataDir, DataDirAccess, Service};
use std::path::PathBuf;

pub(super) struct Context {
    pub data_dir: DataDir,
    pub output: Printer,
}

impl Context {
    pub async fn client(&self) -> Result<Client> {
        Client::connect(&self.data_dir).await
    }

    /// Answers in this process even beside a daemon, and keeps no daemon from starting.
    pub async fn queries(&self) -> Result<Queries> {
        Ok(
            match waiting::for_data_dir(&self.data_dir, DataDir::try_access).await? {
                DataDirAccess::Daemon(_) => Service::open_beside_daemon(&self.data_dir).await?,
                DataDirAccess::InProcess(_lock) => {
                    Service::open(&self.data_dir, None).await?.queries
                }
            },
        )
    }
}

pub(super) fn default_data_dir() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    Some(
        chosen
            .or_else(|| Some(std::env::home_dir()?.join(".local/share")))?
            .join("kleetune"),
    )
}
