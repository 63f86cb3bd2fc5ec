//! The text of a user's file, and errors that point into it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;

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
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
            .map_err(|error| place.error(format!("cannot read it: {error}")))?;
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(place.error("it is over 4 MiB, so it is no campaign or space file"));
        }
        // Editors on Windows add a byte-order mark, and some of them save UTF-16 or Latin-1.
        let (mut text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            text = encoding_rs::WINDOWS_1252.decode(&bytes).0;
        }
        if text.trim().is_empty() {
            return Err(place.error("it is empty"));
        }
        Ok(Self {
            path: place.file,
            text: text.into_owned(),
        })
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
