//! Reads a user's file as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub struct TextFile {
    pub text: String,
    /// Whether some bytes were neither, and now read as U+FFFD. That is harmless in a comment, and
    /// must be refused in a value.
    pub malformed: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum TextFileError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is larger than the limit of {} MiB", most_bytes >> 20)]
    TooLarge { most_bytes: u64 },
}

impl TextFile {
    pub fn read(path: &Path, most_bytes: u64) -> Result<Self, TextFileError> {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        // A pipe has no size to check beforehand.
        if file.metadata()?.len() > most_bytes
            || file.take(most_bytes + 1).read_to_end(&mut bytes)? as u64 > most_bytes
        {
            return Err(TextFileError::TooLarge { most_bytes });
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Self {
            text: text.into_owned(),
            malformed,
        })
    }
}
