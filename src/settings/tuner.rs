//! The `[tuner]` table. Which tuners there are, and what their own entries mean, is for a
//! [`TunerReader`] to say.

use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use toml::de::DeTable;

use super::Preset;
use super::error::{Place, SettingsError};
use super::source::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TunerSettings {
    pub choice: TunerChoice,
    pub seed: u64,
    /// Whether each iteration starts with nothing learned and no seeds.
    pub fresh_iterations: bool,
}

/// A tuner's name, and its own options in the form that it stores them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TunerChoice {
    pub kind: String,
    #[serde(flatten)]
    pub options: serde_json::Map<String, serde_json::Value>,
}

impl TunerChoice {
    /// A tuner that has no options.
    pub fn named(kind: &str) -> Self {
        Self {
            kind: kind.to_owned(),
            options: serde_json::Map::new(),
        }
    }
}

/// The space of a campaign file that names none.
#[derive(Clone, Copy, Debug)]
pub struct DefaultSpace {
    pub preset: Preset,
    /// Whether a preset gains the target's own options as a parameter.
    pub has_target_options: bool,
}

/// Finds the tuner that the entries choose, and refuses those that it has no use for.
pub type TunerReader = fn(&TunerEntries<'_>) -> Result<(TunerChoice, DefaultSpace), SettingsError>;

/// The entries that mean the same for every tuner.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TunerTable {
    seed: Option<u64>,
    fresh_iterations: bool,
}

impl TunerTable {
    pub fn resolve(
        self,
        source: &Source,
        table: DeTable,
        read_tuner: TunerReader,
    ) -> Result<(TunerSettings, DefaultSpace), SettingsError> {
        let (choice, default_space) = read_tuner(&TunerEntries { source, table })?;
        let settings = TunerSettings {
            choice,
            seed: self.seed.unwrap_or(1),
            fresh_iterations: self.fresh_iterations,
        };
        Ok((settings, default_space))
    }
}

/// The entries under `[tuner]`, not yet interpreted. Errors point at their lines.
pub struct TunerEntries<'a> {
    source: &'a Source,
    table: DeTable<'a>,
}

impl TunerEntries<'_> {
    /// The keys that every tuner has.
    pub const COMMON_KEYS: [&'static str; 3] = ["kind", "seed", "fresh_iterations"];

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.table.keys().map(|key| key.get_ref().as_ref())
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, SettingsError> {
        let value = self.table.get(key).cloned();
        value
            .map(|value| T::deserialize(value.into_deserializer()))
            .transpose()
            .map_err(|error| self.source.toml_error(error))
    }

    /// An entry that is a program with its arguments.
    pub fn command(&self, key: &str) -> Result<Option<Vec<String>>, SettingsError> {
        let value = self.get(key)?;
        value.map(|value| self.source.command(&value)).transpose()
    }

    /// The folder of the campaign file.
    pub fn folder(&self) -> PathBuf {
        self.source.resolve(Path::new("."))
    }

    /// The entry's line, or the file if it has no such entry.
    pub fn place_of(&self, key: &str) -> Place {
        self.source
            .at(self.table.get(key).map(|value| value.span().start))
    }
}
