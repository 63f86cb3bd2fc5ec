//! Reads a source file that a campaign's branch table names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::interchange::Sources;
use crate::settings::{TextFile, TextFileError};
use crate::store::StoredCampaign;

/// Enough for SQLite's amalgamation.
const MOST_BYTES: u64 = 16 << 20;

pub struct SourceText {
    pub text: String,
    /// Why it may not be the text that was measured.
    pub doubt: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("the campaign was imported without its source code; import it with --source")]
    NoFolder,
    #[error("{file} is not under the source folder {}", folder.display())]
    NotInFolder { file: String, folder: PathBuf },
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: TextFileError },
    #[error("cannot read {}: it is not a plain file", .0.display())]
    NotAFile(PathBuf),
}

/// `last_line` is that of the file's last branch.
pub fn read(
    campaign: &StoredCampaign,
    file: &str,
    last_line: u32,
) -> Result<SourceText, SourceError> {
    let path = match (&campaign.source_dir, &campaign.setup) {
        // An import's table may be a stranger's, so its paths count only within the folder.
        (Some(folder), _) => {
            Sources::locate(file, folder).ok_or_else(|| SourceError::NotInFolder {
                file: file.to_owned(),
                folder: folder.clone(),
            })?
        }
        (None, Some(_)) => PathBuf::from(file),
        (None, None) => return Err(SourceError::NoFolder),
    };
    // Opening a pipe would wait for ever.
    if fs::metadata(&path).is_ok_and(|file| !file.is_file()) {
        return Err(SourceError::NotAFile(path));
    }
    let text = match TextFile::read(&path, MOST_BYTES) {
        Ok(file) => file.text,
        Err(cause) => return Err(SourceError::Unreadable { path, cause }),
    };
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let setup = campaign.setup.as_ref();
    let built = setup.and_then(|setup| modified(&setup.settings.target.binary));
    let doubt = if text.lines().count() < last_line as usize {
        Some("ends before its last branch, so it is not the text that was measured")
    } else if built.is_some_and(|built| modified(&path) > Some(built)) {
        Some("is newer than the target's binary, so its lines may have moved")
    } else {
        None
    };
    let doubt = doubt.map(|doubt| format!("{} {doubt}", path.display()));
    Ok(SourceText { text, doubt })
}
