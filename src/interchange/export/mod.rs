//! The formats that a campaign is written in. Each function builds its files in memory.

mod commands;
mod lcov;
mod space_file;
mod symtuner_space;
mod test_suite;

use std::path::PathBuf;

pub use self::commands::{CommandContext, commands};
pub use self::space_file::space_file;
pub use self::symtuner_space::symtuner_space;
pub use self::test_suite::TestSuite;
use super::Archive;
use super::symetra::{self, Layout};
use crate::space::Space;

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportedFile {
    /// Relative to the export's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl ExportedFile {
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            path: path.into(),
            bytes: bytes.into(),
        }
    }
}

/// The campaign lacks what a format is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("the campaign has no finished trial yet")]
    Trials,
    #[error("no trial has covered a branch, so there is no best configuration")]
    Coverage,
    #[error("this needs each trial's branch set; import the campaign with --coverage")]
    BranchSets,
    #[error("this needs the branches' places; import the campaign with --branches")]
    Places,
    #[error("the campaign has no tests; an import keeps them only from KLEE's output folders")]
    Tests,
}

/// Symetra's files, but for the source code.
pub fn symetra_files(campaign: &str, archive: &Archive) -> Result<Vec<ExportedFile>, Unavailable> {
    require_trials(archive)?;
    Ok(symetra::write(campaign, archive))
}

/// One row for each trial.
pub fn csv(archive: &Archive) -> Result<Vec<u8>, Unavailable> {
    require_trials(archive)?;
    Ok(symetra::write_trials(archive, Layout::TrialsInRows))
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

/// Symetra's files do not name the runtime.
fn with_runtime(space: &Space) -> Space {
    let mut space = space.clone();
    space.add_runtime();
    space
}

#[cfg(test)]
mod tests;
