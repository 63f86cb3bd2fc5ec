//! The formats that a campaign is written in. Each function builds its files in memory.

mod bundle;
mod commands;
mod error;
mod ktests;
mod lcov;
mod report;
mod selection;
mod space_file;
mod suite;
mod symtuner_space;

pub use self::bundle::{TargetEntry, TestBundle};
pub use self::commands::{CommandContext, commands, rerun_command};
pub use self::error::Unavailable;
use self::error::{branch_sets, require_trials};
pub use self::ktests::ktests;
pub use self::report::{ReportContext, ReportedSource, html_report};
pub use self::selection::TestSuite;
pub use self::space_file::space_file;
pub use self::suite::runnable_suite;
pub use self::symtuner_space::symtuner_space;
use super::Archive;
pub use super::exported_file::{ExportedFile, ExportedKind};
use super::symetra::{self, TrialsLayout};
use super::wording::scope_comment;

/// Symetra's files, but for the source code.
pub fn symetra_files(campaign: &str, archive: &Archive) -> Result<Vec<ExportedFile>, Unavailable> {
    require_trials(archive)?;
    Ok(symetra::write(campaign, archive))
}

/// One row for each trial.
pub fn csv(archive: &Archive) -> Result<Vec<u8>, Unavailable> {
    require_trials(archive)?;
    Ok(symetra::write_trials(archive, TrialsLayout::TrialsInRows))
}

/// An lcov tracefile of all runs, and a notice if it leaves branches out.
pub fn lcov(archive: &Archive) -> Result<(String, Option<String>), Unavailable> {
    let sets = branch_sets(archive)?;
    let unplaced = archive
        .branches
        .iter()
        .filter(|(_, branch)| &*branch.file == Archive::UNKNOWN_FILE);
    let notice = Some(unplaced.count())
        .filter(|count| *count > 0)
        .map(|count| format!("{count} covered branches have no known place, and are left out"));
    let origins = archive.mixed_origins();
    let origins = origins.map(|it| format!("# Branches by who covered them first: {it}\n"));
    let tracefile = scope_comment(&archive.scope)
        + &origins.unwrap_or_default()
        + &lcov::write(&archive.branches, &sets);
    Ok((tracefile, notice))
}

#[cfg(test)]
mod tests;
