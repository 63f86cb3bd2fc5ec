//! The text of a user's file, and errors that point into it.

use std::fmt;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::text_file::{TextFile, TextFileError};

/// A campaign or space file is a few kilobytes. One this large is some other file.
const LARGEST_FILE: u64 = 4 << 20;

/// A file and, where it is known, a line in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: PathBuf,
    pub line: Option<usize>,
}

impl Place {
    pub fn error(&self, cause: impl fmt::Display) -> SettingsError {
        SettingsError {
            place: self.clone(),
            cause: cause.to_string(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Something wrong in a user's file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct SettingsError {
    pub place: Place,
    pub cause: String,
}

pub(super) struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, SettingsError> {
        let place = Place {
            file: path.to_owned(),
            line: None,
        };
        let TextFile { text, malformed } =
            TextFile::read(path, LARGEST_FILE).map_err(|error| match error {
                TextFileError::Unreadable(error) => place.error(format!("cannot read it: {error}")),
                TextFileError::TooLarge { .. } => {
                    place.error("it is over 4 MiB, so it is no campaign or space file")
                }
            })?;
        if text.trim().is_empty() {
            return Err(place.error("it is empty"));
        }
        if text.contains('\0') {
            return Err(place.error("it is not text; save it as UTF-8"));
        }
        let source = Self {
            path: place.file,
            text,
        };
        if malformed && let Some(offset) = source.first_lost_letter() {
            let place = source.at(Some(offset));
            return Err(place.error("this line is not UTF-8; save the file as UTF-8"));
        }
        Ok(source)
    }

    /// The offset of the first letter that could not be decoded, outside TOML's comments.
    fn first_lost_letter(&self) -> Option<usize> {
        match DeTable::parse(&self.text) {
            Ok(table) => lost_letter_in_table(table.get_ref()),
            Err(_) => self.text.find(char::REPLACEMENT_CHARACTER),
        }
    }

    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T, SettingsError> {
        toml::from_str(&self.text).map_err(|error| {
            self.at(error.span().map(|span| span.start))
                .error(error.message().trim())
        })
    }

    pub fn place_of<T>(&self, value: &Spanned<T>) -> Place {
        self.at(Some(value.span().start))
    }

    /// The place of a byte offset.
    pub fn at(&self, offset: Option<usize>) -> Place {
        let line = |offset| {
            self.text
                .bytes()
                .take(offset)
                .filter(|byte| *byte == b'\n')
                .count()
                + 1
        };
        Place {
            file: self.path.clone(),
            line: offset.map(line),
        }
    }

    /// A path from the file as an absolute one: relative to the file, or with `~/` to the home.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let path = match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.path.parent().unwrap_or(Path::new("")).join(path),
        };
        std::path::absolute(&path).unwrap_or(path)
    }
}

fn lost_letter_in_table(table: &DeTable) -> Option<usize> {
    table.iter().find_map(|(key, value)| {
        let in_key = key.get_ref().contains(char::REPLACEMENT_CHARACTER);
        in_key
            .then(|| key.span().start)
            .or_else(|| lost_letter_in_value(value))
    })
}

fn lost_letter_in_value(value: &Spanned<DeValue>) -> Option<usize> {
    match value.get_ref() {
        DeValue::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
            Some(value.span().start)
        }
        DeValue::Array(items) => items.iter().find_map(lost_letter_in_value),
        DeValue::Table(table) => lost_letter_in_table(table),
        _ => None,
    }
}
