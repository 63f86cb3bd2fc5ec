//! Finds a tuner by its name.

use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::TUNERS;
use super::definition::{Registration, TunerContext, TunerEntryError};
use super::interface::{Tuner, TunerError};
use crate::settings::{DefaultSpace, SettingsError, TunerChoice, TunerEntries, TunerSettings};
use crate::space::Space;

/// The name of a campaign's tuner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
pub struct TunerKind(String);

impl TunerKind {
    pub fn of(settings: &TunerSettings) -> Self {
        Self(settings.choice.kind.clone())
    }

    /// Refuses a space that it cannot work on.
    pub fn check_space(&self, space: &Space) -> Result<(), TunerError> {
        registration(&self.0).map_or(Ok(()), |tuner| (tuner.check_space)(space))
    }

    /// Whether a focus changes what it proposes.
    pub fn heeds_focus(&self) -> bool {
        registration(&self.0).is_some_and(|tuner| tuner.heeds_focus)
    }
}

impl PartialSchema for TunerKind {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(Type::String)
            .enum_values(Some(names()))
            .into()
    }
}

impl ToSchema for TunerKind {}

/// The [`TunerReader`](crate::settings::TunerReader) that knows every registered tuner.
pub fn read_tuner(
    entries: &TunerEntries<'_>,
) -> Result<(TunerChoice, DefaultSpace), SettingsError> {
    let own_keys = TUNERS.iter().flat_map(|tuner| tuner.keys).copied();
    let known = chain(TunerEntries::COMMON_KEYS, own_keys).collect_vec();
    if let Some(key) = entries.keys().find(|key| !known.contains(key)) {
        let cause = TunerEntryError::UnknownKey {
            key: key.to_owned(),
            known,
        };
        return Err(entries.place_of(key).error(cause));
    }
    let chosen = match entries.get::<String>("kind")? {
        None => &TUNERS[0],
        Some(kind) => registration(&kind).ok_or_else(|| {
            let cause = TunerEntryError::UnknownKind {
                kind,
                known: names().collect(),
            };
            entries.place_of("kind").error(cause)
        })?,
    };
    for other in TUNERS.iter().filter(|tuner| tuner.name != chosen.name) {
        (other.refuse_entries)(entries, chosen.name)?;
    }
    Ok(((chosen.read)(entries)?, chosen.default_space))
}

/// Whether a campaign that began with the `old` settings can go on with the `new` ones.
pub fn can_continue(old: &TunerSettings, new: &TunerSettings) -> bool {
    (old.seed, old.fresh_iterations) == (new.seed, new.fresh_iterations)
        && old.choice.kind == new.choice.kind
        && registration(&new.choice.kind)
            .is_some_and(|tuner| (tuner.continues_as)(&old.choice, &new.choice))
}

pub(super) fn build(
    choice: &TunerChoice,
    context: &TunerContext<'_>,
) -> Result<Box<dyn Tuner>, TunerError> {
    let kind = choice.kind.clone();
    match registration(&kind) {
        Some(tuner) => (tuner.build)(choice, context)
            .map_err(|cause| TunerError::UnreadableOptions { kind, cause }),
        None => Err(TunerError::Unknown { kind }),
    }
}

fn registration(name: &str) -> Option<&'static Registration> {
    TUNERS.iter().find(|tuner| tuner.name == name)
}

fn names() -> impl Iterator<Item = &'static str> {
    TUNERS.iter().map(|tuner| tuner.name)
}
