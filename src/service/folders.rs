//! The folders of the daemon's machine, for choosing a target's files.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::error::PathFault;
use super::{Result, ServiceError};
use crate::settings::with_home;
use crate::threads::unblock;

/// Enough for a build folder. In a larger one, a part of the name finds a file.
const MOST_ENTRIES: usize = 1000;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FolderRequest {
    /// A folder or a file in it, absolute or from `~`. Without it, where the daemon was started.
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
    /// Only the names that have this in them, in any case. Hidden ones are listed if it starts with a dot.
    pub containing: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FolderListing {
    pub path: String,
    /// Null at the root.
    #[schema(required)]
    pub parent: Option<String>,
    /// Folders first, then by kind and name.
    pub entries: Vec<FolderEntry>,
    /// How many more there are.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
pub struct FolderEntry {
    pub kind: FileKind,
    pub name: String,
}

/// As far as a file's name and mode tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Folder,
    Bitcode,
    Executable,
    Other,
}

impl FolderRequest {
    pub async fn list(self) -> Result<FolderListing> {
        let path = self.path.unwrap_or_else(|| ".".into());
        let part = self.containing.unwrap_or_default().to_lowercase();
        unblock(move || list(&path, &part).map_err(|cause| ServiceError::Folder { path, cause }))
            .await
    }
}

fn list(path: &Path, part: &str) -> std::result::Result<FolderListing, PathFault> {
    let folder = folder_at(path).map_err(PathFault::Unreadable)?;
    // A campaign file could not hold a name that is not UTF-8.
    let names = fs::read_dir(&folder)
        .map_err(PathFault::Unreadable)?
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut entries: Vec<FolderEntry> = names
        .filter(|name| !name.starts_with('.') || part.starts_with('.'))
        .filter(|name| name.to_lowercase().contains(part))
        .filter_map(|name| {
            let kind = FileKind::of(&folder.join(&name))?;
            Some(FolderEntry { kind, name })
        })
        .collect();
    entries.sort_unstable();
    let left_out = entries.len().saturating_sub(MOST_ENTRIES);
    entries.truncate(MOST_ENTRIES);
    let text = |path: &Path| path.to_str().map(str::to_owned);
    Ok(FolderListing {
        path: text(&folder).ok_or(PathFault::NotUtf8)?,
        parent: folder.parent().and_then(text),
        entries,
        left_out,
    })
}

fn folder_at(path: &Path) -> io::Result<PathBuf> {
    let mut real = with_home(path).canonicalize()?;
    if !real.is_dir() {
        real.pop();
    }
    Ok(real)
}

impl FileKind {
    /// Nothing for a device, a pipe or a broken link.
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        if metadata.is_dir() {
            Some(Self::Folder)
        } else if !metadata.is_file() {
            None
        } else if path.extension().is_some_and(|it| it == "bc") {
            Some(Self::Bitcode)
        } else if metadata.permissions().mode() & 0o111 != 0 {
            Some(Self::Executable)
        } else {
            Some(Self::Other)
        }
    }
}
