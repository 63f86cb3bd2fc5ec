//! `kleetune backup`: a copy of the database, also while a daemon runs.

use std::path::PathBuf;

use super::context::Context;
use super::{Result, failed};
use crate::service::Backup;

#[derive(clap::Args)]
#[command(after_help = "To restore it, put the file into an empty data directory as kleetune.db.")]
pub struct BackupArgs {
    /// The file to write, which must not exist
    file: PathBuf,
}

pub async fn run(BackupArgs { file }: BackupArgs, context: &Context) -> Result {
    let file = std::path::absolute(file).map_err(failed)?;
    let backup: Backup = context
        .client()
        .await?
        .post("/backups", &Backup { file })
        .await?;
    context.output.show(&backup, |backup| {
        format!("Backed up to {}", backup.file.display())
    })
}
