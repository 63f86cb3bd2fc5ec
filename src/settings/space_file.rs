//! Our own space format: the tables of a space file, which a campaign's `[space]` may hold too.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::source::Source;
use super::{LoadedSpace, Origin, Place, SettingsError};
use crate::space::{Combination, Condition, Definition, Edit, Value};

pub(super) type Fixed = IndexMap<Spanned<String>, Value>;
pub(super) type Parameters = IndexMap<Spanned<String>, Definition>;
pub(super) type Forbid = Vec<Spanned<BTreeMap<String, Value>>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SpaceTables {
    pub fixed: Fixed,
    pub parameters: Parameters,
    pub forbid: Forbid,
    pub focus: Vec<String>,
}

impl SpaceTables {
    pub fn add_to(
        self,
        loaded: &mut LoadedSpace,
        source: &Source,
        origin: fn(Place) -> Origin,
    ) -> Result<(), SettingsError> {
        for (key, value) in self.fixed {
            let (name, place) = (key.get_ref().trim_start_matches('-'), source.place_of(&key));
            if self
                .parameters
                .keys()
                .any(|tuned| tuned.get_ref().trim_start_matches('-') == name)
            {
                return Err(place.error(format!(
                    "{name} is both a parameter and a fixed option; keep one"
                )));
            }
            loaded
                .fix(name, value, origin(place.clone()))
                .map_err(|cause| place.error(cause))?;
        }
        for (key, definition) in self.parameters {
            let (name, place) = (key.get_ref().trim_start_matches('-'), source.place_of(&key));
            loaded
                .define(name, definition, origin(place.clone()))
                .map_err(|cause| place.error(cause))?;
        }
        loaded.space.focus.extend(self.focus);
        for rule in self.forbid {
            let place = source.place_of(&rule);
            let conditions = rule
                .into_inner()
                .into_iter()
                .map(|(name, value)| (name, Condition::read(value)));
            let edit = Edit::Forbid {
                combination: Combination(conditions.collect()),
            };
            loaded.space = loaded
                .space
                .refined([&edit])
                .map_err(|cause| place.error(cause))?;
        }
        Ok(())
    }
}
