//! How programs are found.

use std::path::{self, Path, PathBuf};

/// The absolute path of the executable that a shell would run for `name`.
pub fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    path::absolute(which::which(name.as_ref()).ok()?).ok()
}
