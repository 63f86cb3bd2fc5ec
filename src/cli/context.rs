//! What every verb on the data directory is given.

use super::Result;
use super::client::Client;
use super::output::Printer;
use crate::service::DataDir;

pub(super) struct Context {
    pub data_dir: DataDir,
    pub output: Printer,
}

impl Context {
    pub async fn client(&self) -> Result<Client> {
        Client::connect(&self.data_dir).await
    }
}
