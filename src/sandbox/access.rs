//! The files that a sandboxed program may read and write.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// What a program may touch. The paths exist, and lead through no link.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct FileAccess {
    pub writable: PathBuf,
    pub readable: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
}

impl FileAccess {
    pub fn hides(&self, path: &Path) -> bool {
        self.hidden.iter().any(|hidden| path.starts_with(hidden))
    }
}
