//! How a campaign's tests are replayed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::harness_library_folder;
use crate::model::{ReplayMode, World};
use crate::sandbox::{WorldFilesError, check_files, find_program};
use crate::settings::Engine;

/// How tests are replayed and measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplaySpec {
    /// The target, built with `--coverage`.
    pub binary: PathBuf,
    /// The build's notes, parsed once for the campaign and saved.
    pub meter: PathBuf,
    pub mode: ReplayMode,
    /// klee-replay or a wrapper with its arguments, where it is installed.
    pub klee_replay: Option<Vec<String>>,
    /// The cap on the time that one replay computes or sleeps.
    pub timeout: Duration,
    /// What the target finds around it, in the generator as in every replay.
    #[serde(flatten)]
    pub world: World,
}

/// Why tests cannot be replayed on what the user named.
#[derive(Debug, thiserror::Error)]
pub enum ReplaySpecError {
    #[error("{} does not exist", .0.display())]
    MissingFile(PathBuf),
    #[error("{} is not executable", .0.display())]
    NotExecutable(PathBuf),
    #[error(transparent)]
    Files(#[from] WorldFilesError),
}

impl ReplaySpec {
    /// The replays of a target that belongs to no campaign, with a campaign's default settings.
    pub fn new(binary: &Path, meter: PathBuf, mut world: World) -> Result<Self, ReplaySpecError> {
        if let Some(missing) = world.files.iter().find(|file| !file.source.exists()) {
            return Err(ReplaySpecError::MissingFile(missing.source.clone()));
        }
        check_files(&world)?;
        let library = find_program("klee").and_then(|klee| harness_library_folder(binary, &klee));
        world.library_folders.extend(library);
        // A bare name is a file here, and not a program on `PATH`.
        let executable = std::path::absolute(binary).ok().and_then(find_program);
        Ok(Self {
            binary: executable.ok_or_else(|| ReplaySpecError::NotExecutable(binary.to_owned()))?,
            meter,
            mode: ReplayMode::default(),
            klee_replay: find_program("klee-replay").map(|path| vec![path.display().to_string()]),
            timeout: Engine::DEFAULT_REPLAY_TIMEOUT.0,
            world,
        })
    }
}
