//! The text of a file that is imported.

use std::path::Path;

use super::error::ImportError;
use crate::settings::{TextFile, TextFileError};

/// Bytes that are not UTF-8 may remain, as U+FFFD, for a reader that skips titles and notes.
pub(super) fn read_text(path: &Path, most_bytes: u64) -> Result<TextFile, ImportError> {
    let mut file = TextFile::read(path, most_bytes).map_err(|error| match error {
        TextFileError::TooLarge { .. } => ImportError::new(
            path,
            format!("{error}; import the trials in several campaigns"),
        ),
        TextFileError::Unreadable(_) => ImportError::new(path, error),
    })?;
    if file.text.contains('\0') {
        return Err(ImportError::new(path, NOT_TEXT));
    }
    if file.text.trim().is_empty() {
        return Err(ImportError::new(path, "it is empty"));
    }
    file.text = without_fences(file.text);
    Ok(file)
}

/// JSON has no titles or notes, so all of it must be UTF-8.
pub(super) fn read_json_text(path: &Path, most_bytes: u64) -> Result<String, ImportError> {
    let TextFile { text, malformed } = read_text(path, most_bytes)?;
    let is_lost = |line: &str| line.contains(char::REPLACEMENT_CHARACTER);
    if malformed && let Some(line) = text.lines().position(is_lost) {
        let cause = format!("line {}: {NOT_UTF8}", line + 1);
        return Err(ImportError::new(path, cause));
    }
    Ok(text)
}

pub(super) const NOT_UTF8: &str = "this is not UTF-8; save the file as UTF-8";
const NOT_TEXT: &str = "it is a workbook, an archive or some other file that is not UTF-8 text; \
                        unpack it, or save it as UTF-8 (a sheet as CSV)";

/// Text copied from Markdown keeps its line numbers, and loses the lines around it.
fn without_fences(text: String) -> String {
    let fenced = text
        .trim_end()
        .strip_prefix("```")
        .and_then(|text| text.strip_suffix("```"));
    match fenced.and_then(|text| text.split_once('\n')) {
        Some((_language, inside)) => format!("\n{inside}"),
        None => text,
    }
}
