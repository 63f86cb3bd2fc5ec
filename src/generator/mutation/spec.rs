//! What a mutation run is told.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::coverage::BranchSet;
use crate::space::SeedPart;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutationSpec {
    /// The file of the tests to start from.
    pub seeds: PathBuf,
    /// Read for its constants and its calls.
    pub bitcode: PathBuf,
    pub time: Duration,
    pub random_seed: u64,
    /// The arguments that every test has, and that stay as they are.
    pub fixed: Vec<String>,
    /// The kinds of part that a test may gain. Those that a seed has are changed in any case.
    pub parts: Vec<SeedPart>,
    /// The values of the parameter `option`.
    pub options: Vec<String>,
    pub focus: BranchSet,
    /// A test is written only if it covers something else, or crashes in another place.
    pub covered: BranchSet,
    /// Files and lines.
    pub known_bugs: Vec<(String, u32)>,
}

/// A test to start from.
#[derive(Debug, Serialize, Deserialize)]
pub struct MutationSeed {
    pub ktest: Vec<u8>,
    pub branches: BranchSet,
}

impl MutationSeed {
    /// `seeds` are in the order they were found.
    pub fn save(seeds: &[Self], path: &Path) -> io::Result<()> {
        fs::write(path, postcard::to_stdvec(seeds).map_err(io::Error::other)?)
    }

    pub(super) fn load(path: &Path) -> io::Result<Vec<Self>> {
        postcard::from_bytes(&fs::read(path)?).map_err(io::Error::other)
    }
}
