//! What every verb on the data directory is given.

use super::Result;
use super::client::Client;
use super::output::Printer;
use crate::service::DataDir;
use std::path::PathBuf;

pub(super) struct Context {
    pub data_dir: DataDir,
    pub output: Printer,
}

impl Context {
    pub async fn client(&self) -> Result<Client> {
        Client::connect(&self.data_dir).await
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
