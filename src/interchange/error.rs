//! Why an input was refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// An input that cannot be read, is ambiguous, or contradicts another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct ImportError {
    file: PathBuf,
    cause: String,
}

impl ImportError {
    pub(super) fn new(file: &Path, cause: impl Display) -> Self {
        Self {
            file: file.to_owned(),
            cause: cause.to_string(),
        }
    }
}

/// Names the file that a reader of text was given.
pub(super) trait InFile<T> {
    fn in_file(self, file: &Path) -> Result<T, ImportError>;
}

impl<T, Cause: Display> InFile<T> for Result<T, Cause> {
    fn in_file(self, file: &Path) -> Result<T, ImportError> {
        self.map_err(|cause| ImportError::new(file, cause))
    }
}

/// The user's text in quotes, cut short enough for a message of one line.
pub(super) fn quoted(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of a list, and how many more there are.
pub(super) fn some_of(items: &[impl Display]) -> String {
    const MOST_ITEMS: usize = 8;
    let shown = itertools::join(items.iter().take(MOST_ITEMS), ", ");
    match items.len().saturating_sub(MOST_ITEMS) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// serde_json's message, which for bad syntax is too terse to stand alone.
pub(super) fn json_cause(error: serde_json::Error) -> String {
    if error.is_data() {
        error.to_string()
    } else {
        format!("it is not valid JSON: {error}")
    }
}
