//! The formats that a campaign is written in. Each function builds its files in memory.

mod commands;
mod error;
mod lcov;
mod space_file;
mod symtuner_space;
mod test_suite;

pub use self::commands::{CommandContext, commands, rerun_command};
pub use self::error::Unavailable;
pub use self::space_file::space_file;
pub use self::symtuner_space::symtuner_space;
pub use self::test_suite::TestSuite;
use super::Archive;
pub use super::exported_file::ExportedFile;
use super::symetra::{self, TrialsLayout};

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

/// An lcov tracefile of all trials, and a notice if it leaves branches out.
pub fn lcov(archive: &Archive) -> Result<(String, Option<String>), Unavailable> {
    require_trials(archive)?;
    let sets = archive.trials.iter().map(|trial| trial.branches.as_ref());
    let sets: Vec<_> = sets.collect::<Option<_>>().ok_or(Unavailable::BranchSets)?;
    if archive.branches.is_empty() {
        return Err(Unavailable::Places);
    }
    let unplaced = archive
        .branches
        .iter()
        .filter(|(_, branch)| &*branch.file == Archive::UNKNOWN_FILE);
    let notice = Some(unplaced.count())
        .filter(|count| *count > 0)
        .map(|count| format!("{count} covered branches have no known place, and are left out"));
    Ok((lcov::write(&archive.branches, &sets), notice))
}

fn require_trials(archive: &Archive) -> Result<(), Unavailable> {
    archive.trials.first().map(drop).ok_or(Unavailable::Trials)
}

#[cfg(test)]
mod tests;
