//! A space on its way in from files, which still knows where each entry was written.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::error::{Place, SettingsError, SettingsFault};
use super::source::{Source, resolve_from};
use super::{Engine, WorldOptions};
use crate::model::World;
use crate::space::{
    Definition, ENGINE, Edit, Input, OWNED_OPTIONS, Parameter, Space, SpaceError, SpaceLimit, Value,
};

/// A space that ships with kleetune.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Frontier,
    Symetra,
    Symtuner,
    Paradyse,
    Learch,
    Coreutils,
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
        if self.claim(name, origin.clone()) {
            let new = definition.into_parameters(name)?;
            let parameters = &mut self.space.parameters;
            let is_replaced = |it: &Parameter| it.name == name || it.entry_name() == name;
            let position = parameters.iter().position(is_replaced);
            parameters.retain(|it| !is_replaced(it));
            let position = position.unwrap_or(parameters.len());
            self.origins.insert(new[0].entry_name().to_owned(), origin);
            parameters.splice(position..position, new);
            SpaceLimit::Options
                .check(parameters.len())
                .map_err(SpaceError::from)?;
            self.space.fixed.remove(name);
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
        let has_engines = name == ENGINE && self.space.parameter(ENGINE).is_some();
        if has_engines && self.claim(name, origin.clone()) {
            // It stays a parameter, since trials and conditions name their engine by it.
            let (parameter, value) = (name.to_owned(), Some(value));
            self.space
                .refine_unchecked(&Edit::Exclude { parameter, value })?;
        } else if self.claim(name, origin) {
            let rules = self.space.forbidden.clone();
            self.space.settle_conditions(name, &value);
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

    /// Without its fork's options, such a preset would pass stock KLEE off as the fork.
    pub(super) fn insisting_on_fork(mut self, preset: Preset, source: &Source) -> Self {
        if matches!(preset, Preset::Paradyse | Preset::Learch) {
            let options = self
                .origins
                .iter_mut()
                .filter(|(name, _)| Input::named(name).is_none());
            options.for_each(|(_, origin)| *origin = Origin::User(source.at(None)));
        }
        self
    }

    /// Makes `engine` a parameter, if there are several.
    pub(super) fn offer_engines(&mut self, engine: &Engine) {
        if engine.builds.len() > 1 && !self.space.names().any(|name| name == ENGINE) {
            let names = engine.builds.iter().map(|it| it.name.as_str());
            self.space
                .parameters
                .insert(0, Parameter::of_engines(names));
        }
    }

    /// Every value of `engine` must name a build, and the baseline needs one.
    pub(super) fn check_engines(
        &mut self,
        engine: &Engine,
        source: &Source,
    ) -> Result<(), SettingsError> {
        let parameter = self
            .space
            .parameters
            .iter_mut()
            .find(|it| it.name == ENGINE);
        let Some(parameter) = parameter.filter(|_| !engine.builds.is_empty()) else {
            return Ok(());
        };
        if parameter.default == Value::Unset {
            parameter.default = parameter.item_at(0.0);
        }
        let values = parameter
            .examples()
            .into_iter()
            .chain([parameter.baseline().clone()]);
        match values
            .map(|it| it.to_string())
            .find(|it| engine.build(Some(it)).is_none())
        {
            Some(name) => {
                Err(place_of(ENGINE, &self.origins, source)
                    .error(SettingsFault::UnknownBuild(name)))
            }
            None => Ok(()),
        }
    }

    /// Reads each condition as the parameter that it names has it, and settles those on fixed options.
    pub(super) fn resolve_conditions(&mut self, source: &Source) -> Result<(), SettingsError> {
        for (name, value) in self.space.fixed.clone() {
            self.space.settle_conditions(&name, &value);
        }
        for position in 0..self.space.parameters.len() {
            let parameter = &self.space.parameters[position];
            // A space file may depend on the engines of the campaign file that names it.
            let mut when = parameter.when.clone();
            let engines = when
                .0
                .remove_entry(ENGINE)
                .filter(|_| self.space.parameter(ENGINE).is_none());
            let when = if engines.is_some() {
                &when
            } else {
                &parameter.when
            };
            let place = || place_of(parameter.entry_name(), &self.origins, source);
            let mut when = self
                .space
                .normalise_activation(when)
                .map_err(|cause| place().error(cause))?;
            when.0.extend(engines);
            self.space.parameters[position].when = when;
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
