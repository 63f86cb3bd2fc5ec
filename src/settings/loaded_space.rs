//! A space on its way in from files, which still knows where each entry was written.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::WorldOptions;
use super::error::{Place, SettingsError, SettingsFault};
use super::source::{Source, resolve_from};
use crate::model::World;
use crate::space::{Definition, OWNED_OPTIONS, Space, SpaceError, Value};

/// A space that ships with kleetune.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Frontier,
    Symetra,
    Symtuner,
}

/// Who wrote an entry of the space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Preset,
    User(Place),
}

#[derive(Clone, Debug, Default)]
pub struct LoadedSpace {
    pub space: Space,
    /// By the name of the parameter or fixed option.
    pub origins: BTreeMap<String, Origin>,
    /// Whether the user's own entries may be dropped like a preset's, where KLEE lacks them.
    pub drop_unknown_options: bool,
    /// Whether the target's options are still to be read from its help.
    pub wants_target_options: bool,
    /// What was changed on the way in.
    pub notices: Vec<String>,
}

impl LoadedSpace {
    /// Adds a parameter, in place of any entry of that name.
    pub(super) fn define(
        &mut self,
        name: &str,
        definition: Definition,
        origin: Origin,
    ) -> Result<(), SettingsFault> {
        if self.claim(name, origin) {
            let parameter = definition.into_parameter(name)?;
            self.space.fixed.remove(name);
            match self
                .space
                .parameters
                .iter_mut()
                .find(|known| known.name == name)
            {
                Some(known) => *known = parameter,
                None => self.space.parameters.push(parameter),
            }
        }
        Ok(())
    }

    /// Adds a fixed option, in place of any entry of that name. An unset one only takes that away.
    pub(super) fn fix(
        &mut self,
        name: &str,
        value: Value,
        origin: Origin,
    ) -> Result<(), SettingsFault> {
        if self.claim(name, origin) {
            let rules = self.space.forbidden.clone();
            self.space.drop_option(name);
            if value != Value::UNSET.into() {
                self.space.fix(name, value)?;
            }
            // With this much of it always met, the rest of a forbidden combination is forbidden.
            let value = self.space.fixed.get(name).unwrap_or(&Value::Unset);
            for mut rule in rules {
                let whole = rule.clone();
                if rule.0.remove(name).is_some_and(|it| it.matches(value)) {
                    if rule.0.is_empty() {
                        return Err(SettingsFault::FixedAtForbidden(whole));
                    }
                    self.space.forbidden.push(rule);
                }
            }
        }
        Ok(())
    }

    fn claim(&mut self, name: &str, origin: Origin) -> bool {
        if OWNED_OPTIONS.contains(&name) {
            if let Origin::User(place) = origin {
                self.notices.push(format!(
                    "{place}: kleetune sets --{name} itself, so this entry is ignored"
                ));
            }
            return false;
        }
        self.origins.insert(name.to_owned(), origin);
        true
    }

    /// Makes each path absolute, from the file that names it.
    pub(super) fn resolve_paths(&mut self, source: &Source) -> Result<(), SettingsError> {
        self.space.resolve_paths(|name, written| {
            let place = place_of(name, &self.origins, source);
            let path = resolve_from(&place.file, written);
            match path.metadata() {
                Ok(_) => Ok(path),
                Err(cause) => Err(place.error(SettingsFault::MissingFile { path, cause })),
            }
        })
    }

    /// Takes out the options that describe the target's world, and adds what they say to `world`.
    pub(super) fn move_world_options(
        &mut self,
        world: &mut World,
        source: &Source,
    ) -> Result<(), SettingsError> {
        WorldOptions::take_from(&mut self.space)
            .add_to(world)
            .map_err(|error| place_of(error.option, &self.origins, source).error(error))?;
        match self.space.unusable_paths().first() {
            Some(fault @ SpaceError::PartOfWorld(name)) => {
                Err(place_of(name, &self.origins, source).error(fault.clone()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn finish(mut self, source: &Source) -> Result<Self, SettingsError> {
        // A file may also name it to take it away.
        if !self.origins.contains_key("posix-runtime")
            && let Some(added) = self.space.add_runtime()
        {
            self.notices.push(format!(
                "the space has symbolic inputs, so every trial gets {added}"
            ));
        }
        self.space
            .validate()
            .map_err(|cause| source.at(None).error(cause))?;
        Ok(self)
    }
}

fn place_of(name: &str, origins: &BTreeMap<String, Origin>, source: &Source) -> Place {
    match origins.get(name) {
        Some(Origin::User(place)) => place.clone(),
        Some(Origin::Preset) | None => source.at(None),
    }
}
