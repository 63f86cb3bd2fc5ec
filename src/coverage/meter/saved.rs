//! The file that carries a meter to each trial: a signature, a checksum, then postcard's encoding.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{Meter, MeterError};

/// Its number changes with any type that a [`Meter`] holds.
const SIGNATURE: &[u8] = b"kleetune meter 2\n";

impl Meter {
    /// Replaces the file in one step, so a trial never loads half of it.
    pub fn save(&self, path: &Path) -> Result<(), MeterError> {
        let write = || -> io::Result<()> {
            let body = postcard::to_stdvec(self).map_err(io::Error::other)?;
            let checksum = crc32fast::hash(&body).to_le_bytes();
            let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            file.write_all(&[SIGNATURE, &checksum, &body].concat())?;
            file.as_file().sync_data()?;
            file.persist(path)?;
            Ok(())
        };
        write().map_err(MeterError::io("write", path))
    }

    pub fn load(path: &Path) -> Result<Self, MeterError> {
        let bytes = fs::read(path).map_err(MeterError::io("read", path))?;
        bytes
            .strip_prefix(SIGNATURE)
            .and_then(<[u8]>::split_first_chunk)
            .filter(|(checksum, body)| crc32fast::hash(body).to_le_bytes() == **checksum)
            .and_then(|(_, body)| postcard::from_bytes(body).ok())
            .ok_or_else(|| MeterError::BadSave(path.to_owned()))
    }
}

/// Spells a file and a function once for each run of branches that share them.
pub mod compact_table {
    use std::sync::Arc;

    use itertools::Itertools;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::coverage::{Branch, BranchTable};

    /// A file and a function, then lines and indices.
    type BranchRun = ((Arc<str>, Arc<str>), Vec<(u32, u32)>);

    pub fn serialize<S: Serializer>(table: &BranchTable, serializer: S) -> Result<S::Ok, S::Error> {
        let runs: Vec<BranchRun> = table
            .iter()
            .map(|(_, branch)| branch)
            .chunk_by(|branch| (branch.file.clone(), branch.function.clone()))
            .into_iter()
            .map(|(names, run)| (names, run.map(|at| (at.line, at.index)).collect()))
            .collect();
        runs.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<BranchTable, D::Error> {
        let branches = |((file, function), places): BranchRun| {
            places.into_iter().map(move |(line, index)| Branch {
                file: file.clone(),
                line,
                function: function.clone(),
                index,
            })
        };
        let runs = Vec::<BranchRun>::deserialize(input)?;
        Ok(runs.into_iter().flat_map(branches).collect())
    }
}

/// Serde's own encoding of a path refuses one that is not UTF-8.
pub mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(input).map(PathBuf::from)
    }
}
