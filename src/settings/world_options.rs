//! KLEE's `--env-file` and `--run-in-dir`. Given to KLEE, they would not reach the replays, so they
//! are taken out of the space and become part of the target's world.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{TextFile, TextFileError};
use crate::model::{World, WorldFile};
use crate::space::{ENV_FILE, RUN_IN_DIR, Space};

/// Linux starts no program with much more.
const LARGEST_ENV_FILE: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorldOptions {
    env_file: Option<PathBuf>,
    run_in_dir: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use {} as {option}: {cause}", path.display())]
pub struct WorldOptionError {
    pub option: &'static str,
    path: PathBuf,
    cause: WorldOptionFault,
}

#[derive(Debug, thiserror::Error)]
enum WorldOptionFault {
    #[error(transparent)]
    Folder(io::Error),
    #[error(transparent)]
    Text(TextFileError),
    #[error("it is not UTF-8 text with a NAME=VALUE on each line")]
    Malformed,
}

impl WorldOptions {
    /// Takes them out of the fixed options.
    pub fn take_from(space: &mut Space) -> Self {
        let mut take = |name| Some(space.fixed.remove(name)?.items().last()?.to_string().into());
        Self {
            env_file: take(ENV_FILE),
            run_in_dir: take(RUN_IN_DIR),
        }
    }

    /// The variables and files that `world` has already stay as they are.
    pub fn add_to(&self, world: &mut World) -> Result<(), WorldOptionError> {
        let fault = |option, path: &Path| {
            let path = path.to_owned();
            move |cause| WorldOptionError {
                option,
                path,
                cause,
            }
        };
        if let Some(path) = &self.env_file {
            for (name, value) in variables_in(path).map_err(fault(ENV_FILE, path))? {
                world.variables.entry(name).or_insert(value);
            }
        }
        if let Some(path) = &self.run_in_dir {
            path.read_dir()
                .map_err(WorldOptionFault::Folder)
                .map_err(fault(RUN_IN_DIR, path))?;
            let folder = WorldFile::working_folder(path.clone());
            if !world.files.contains(&folder) {
                world.files.insert(0, folder);
            }
        }
        Ok(())
    }
}

/// As KLEE reads them: each line without the space around it, and with no quoting.
fn variables_in(path: &Path) -> Result<Vec<(String, String)>, WorldOptionFault> {
    let file = TextFile::read(path, LARGEST_ENV_FILE).map_err(WorldOptionFault::Text)?;
    if file.malformed || file.text.contains('\0') {
        return Err(WorldOptionFault::Malformed);
    }
    let lines = file.text.lines().map(str::trim);
    let pairs = lines.filter_map(|line| line.split_once('='));
    Ok(pairs
        .filter(|(name, _)| !name.is_empty() && !name.starts_with('#'))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect())
}
