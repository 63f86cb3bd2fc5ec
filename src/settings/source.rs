//! The text of a user's file, and places in it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::{Place, SettingsError, SettingsFault};
use super::syntax::StrayText;
use super::text_file::{TextFile, TextFileError};
use crate::space::Value;

/// A campaign or space file is a few kilobytes. One this large is some other file.
const LARGEST_FILE: u64 = 4 << 20;

pub(super) struct Source {
    pub path: PathBuf,
    pub text: String,
    /// The offset of each line feed.
    line_ends: Vec<usize>,
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Self {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self {
            path,
            text,
            line_ends,
        }
    }

    pub fn read(path: &Path) -> Result<Self, SettingsError> {
        let place = Place {
            file: path.to_owned(),
            line: None,
        };
        let TextFile { text, malformed } =
            TextFile::read(path, LARGEST_FILE).map_err(|error| match error {
                TextFileError::Unreadable(error) => place.error(SettingsFault::Unreadable(error)),
                TextFileError::TooLarge { .. } => place.error(SettingsFault::TooLarge),
            })?;
        if text.trim().is_empty() {
            return Err(place.error(SettingsFault::Empty));
        }
        if text.contains('\0') {
            return Err(place.error(SettingsFault::NotText));
        }
        let source = Self::new(place.file, text);
        if malformed && let Some(offset) = source.first_lost_letter() {
            let place = source.at(Some(offset));
            return Err(place.error(SettingsFault::NotUtf8));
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
        toml::from_str(&self.text).map_err(|error| self.toml_error(error))
    }

    /// The file's entries, each with its place.
    pub fn table(&self) -> Result<DeTable<'_>, SettingsError> {
        let table = DeTable::parse(&self.text).map_err(|error| self.toml_error(error))?;
        Ok(table.into_inner())
    }

    /// Reads entries that come from [`Self::table`].
    pub fn read_table<T: DeserializeOwned>(&self, table: DeTable) -> Result<T, SettingsError> {
        T::deserialize(toml::de::Deserializer::from(Spanned::new(0..0, table)))
            .map_err(|error| self.toml_error(error))
    }

    pub fn toml_error(&self, error: toml::de::Error) -> SettingsError {
        let place = self.at(error.span().map(|span| span.start));
        let line = place.line.and_then(|line| self.text.lines().nth(line - 1));
        let stray = line.and_then(StrayText::in_line);
        place.error(stray.map_or(SettingsFault::Toml(error), SettingsFault::Stray))
    }

    /// A bare program name is left for `PATH`; one with a slash is relative to the file.
    pub fn command(&self, value: &Spanned<Value>) -> Result<Vec<String>, SettingsError> {
        let mut words: Vec<String> = value
            .get_ref()
            .items()
            .iter()
            .map(Value::to_string)
            .collect();
        let Some(program) = words.first_mut().filter(|program| !program.is_empty()) else {
            return Err(self.place_of(value).error(SettingsFault::EmptyCommand));
        };
        if program.contains('/') && !program.starts_with('{') {
            *program = self
                .resolve(Path::new(program))
                .to_string_lossy()
                .into_owned();
        }
        Ok(words)
    }

    pub fn place_of<T>(&self, value: &Spanned<T>) -> Place {
        self.at(Some(value.span().start))
    }

    /// The place of a byte offset.
    pub fn at(&self, offset: Option<usize>) -> Place {
        let line = |offset| self.line_ends.partition_point(|end| *end < offset) + 1;
        Place {
            file: self.path.clone(),
            line: offset.map(line),
        }
    }

    pub fn resolve(&self, path: &Path) -> PathBuf {
        resolve_from(&self.path, path)
    }
}

/// A path from `file` as an absolute one: relative to the file, or with `~/` to the home.
pub(super) fn resolve_from(file: &Path, path: &Path) -> PathBuf {
    let path = file.parent().unwrap_or(Path::new("")).join(with_home(path));
    std::path::absolute(&path).unwrap_or(path)
}

/// The path with the home in place of a leading `~`.
pub fn with_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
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
