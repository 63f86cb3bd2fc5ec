//! The text of a file that is imported.

use std::path::Path;

use super::error::{FilePosition, ImportError, ImportFault, NameFile};
use super::limits;
use crate::settings::TextFile;

/// Bytes that are not UTF-8 may remain, as U+FFFD, for a reader that skips titles and notes.
pub(super) fn read_text(path: &Path, most_bytes: u64) -> Result<TextFile, ImportError> {
    let mut file = TextFile::read(path, most_bytes).in_file(path)?;
    if file.text.contains('\0') {
        return Err(ImportError::new(path, ImportFault::NotText));
    }
    if file.text.trim().is_empty() {
        return Err(ImportError::new(path, ImportFault::Empty));
    }
    file.text = without_fences(file.text);
    Ok(file)
}

/// JSON has no titles or notes, so all of it must be UTF-8.
pub(super) fn read_json_text(path: &Path, most_bytes: u64) -> Result<String, ImportError> {
    let TextFile { text, malformed } = read_text(path, most_bytes)?;
    let is_lost = |line: &str| line.contains(char::REPLACEMENT_CHARACTER);
    if malformed && let Some(line) = text.lines().position(is_lost) {
        let cause = ImportFault::NotUtf8.at(FilePosition::Line(line as u64 + 1));
        return Err(ImportError::new(path, cause));
    }
    let values = memchr::memchr_iter(b',', text.as_bytes()).count();
    ImportFault::limit(values, limits::JSON_VALUES, "values").in_file(path)?;
    Ok(text)
}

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
