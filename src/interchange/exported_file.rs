//! What an export consists of.

use std::path::PathBuf;

/// One file of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportedFile {
    /// Relative to the export's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub kind: ExportedKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportedKind {
    Plain,
    Executable,
    /// It is listed since it may be empty, and has no bytes.
    Folder,
}

impl ExportedKind {
    /// Before the umask.
    pub fn mode(self) -> u32 {
        match self {
            Self::Plain => 0o666,
            Self::Executable | Self::Folder => 0o777,
        }
    }
}

impl ExportedFile {
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            path: path.into(),
            bytes: bytes.into(),
            kind: ExportedKind::Plain,
        }
    }
}
