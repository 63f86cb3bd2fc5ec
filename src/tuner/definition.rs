//! What a tuner's file provides, besides the [`Tuner`] itself, so that a campaign can choose it.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::interface::{Tuner, TunerError};
use crate::coverage::BranchTable;
use crate::settings::{DefaultSpace, Preset, SettingsError, Target, TunerChoice, TunerEntries};
use crate::space::Space;

/// One kind of tuner. The type that implements this holds the tuner's options, and is stored with
/// the campaign, so it has named fields or none, and only gains fields that have defaults.
pub(super) trait TunerDefinition: Serialize + DeserializeOwned + PartialEq {
    /// Its `kind` in a campaign file.
    const NAME: &str;
    /// Its own entries under `[tuner]`.
    const KEYS: &[&str] = &[];
    const DEFAULT_SPACE: DefaultSpace = DefaultSpace {
        preset: Preset::Symtuner,
        has_target_options: false,
    };
    /// Whether a focus changes what it proposes.
    const HEEDS_FOCUS: bool = false;

    /// Reads the entries of [`Self::KEYS`].
    fn read(entries: &TunerEntries<'_>) -> Result<Self, SettingsError>;

    /// Refuses a space that it cannot work on.
    fn check_space(_space: &Space) -> Result<(), TunerError> {
        Ok(())
    }

    fn build(self, context: &TunerContext<'_>) -> Box<dyn Tuner>;

    /// Refuses this tuner's entries in a file that has chosen another.
    fn refuse_entries(entries: &TunerEntries<'_>, chosen: &str) -> Result<(), SettingsError> {
        match Self::KEYS.iter().find(|key| entries.has(key)) {
            Some(key) => Err(misplaced_entry::<Self>(entries, key, chosen)),
            None => Ok(()),
        }
    }

    /// Whether a campaign that began with these options can go on with `newer`.
    fn continues_as(&self, newer: &Self) -> bool {
        self == newer
    }
}

/// The error for an entry of the tuner `T` in a file that has chosen another.
pub(super) fn misplaced_entry<T: TunerDefinition>(
    entries: &TunerEntries<'_>,
    key: &str,
    chosen: &str,
) -> SettingsError {
    entries.place_of("kind").error(TunerEntryError::Misplaced {
        key: key.to_owned(),
        owner: T::NAME,
        chosen: chosen.to_owned(),
    })
}

/// What can be wrong under `[tuner]` for any tuner, worded as serde words it for the other tables.
#[derive(Debug, thiserror::Error)]
pub(super) enum TunerEntryError {
    #[error("unknown field `{key}`, expected one of `{}`", known.join("`, `"))]
    UnknownKey {
        key: String,
        known: Vec<&'static str>,
    },
    #[error("unknown variant `{kind}`, expected one of `{}`", known.join("`, `"))]
    UnknownKind {
        kind: String,
        known: Vec<&'static str>,
    },
    #[error("`{key}` is for the tuner {owner}, not {chosen}")]
    Misplaced {
        key: String,
        owner: &'static str,
        chosen: String,
    },
}

/// What a tuner is built from.
pub(super) struct TunerContext<'a> {
    pub space: &'a Arc<Space>,
    pub branches: &'a Arc<BranchTable>,
    /// Absent where no program is behind the branches, as in a benchmark.
    pub target: Option<&'a Target>,
    /// The campaign's random seed.
    pub seed: u64,
}

/// A [`TunerDefinition`] with its type erased, so that all fit in one list.
pub(super) struct Registration {
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub default_space: DefaultSpace,
    pub heeds_focus: bool,
    pub read: fn(&TunerEntries<'_>) -> Result<TunerChoice, SettingsError>,
    pub build: fn(&TunerChoice, &TunerContext<'_>) -> serde_json::Result<Box<dyn Tuner>>,
    pub refuse_entries: fn(&TunerEntries<'_>, &str) -> Result<(), SettingsError>,
    pub check_space: fn(&Space) -> Result<(), TunerError>,
    pub continues_as: fn(&TunerChoice, &TunerChoice) -> bool,
}

impl Registration {
    pub const fn of<T: TunerDefinition>() -> Self {
        Self {
            name: T::NAME,
            keys: T::KEYS,
            default_space: T::DEFAULT_SPACE,
            heeds_focus: T::HEEDS_FOCUS,
            read: |entries| {
                let options = serde_json::to_value(T::read(entries)?)
                    .and_then(serde_json::from_value)
                    .map_err(|error| entries.place_of("kind").error(error))?;
                let kind = T::NAME.to_owned();
                Ok(TunerChoice { kind, options })
            },
            build: |choice, context| Ok(T::deserialize(&choice.options)?.build(context)),
            refuse_entries: T::refuse_entries,
            check_space: T::check_space,
            continues_as: |old, new| {
                let options = [old, new].map(|choice| T::deserialize(&choice.options));
                matches!(options, [Ok(old), Ok(new)] if old.continues_as(&new))
            },
        }
    }
}
