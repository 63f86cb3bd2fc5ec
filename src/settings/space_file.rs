//! Our own space format: the tables of a space file, which a campaign's `[space]` may hold too.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::error::SettingsFault;
use super::source::Source;
use super::{LoadedSpace, Origin, Place, Preset, SettingsError, symtuner_file};
use crate::space::{Combination, Condition, Definition, Edit, SpaceError, SpaceLimit, Value};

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
        let sizes = [
            (
                SpaceLimit::Options,
                self.fixed.len() + self.parameters.len(),
            ),
            (
                SpaceLimit::Rules,
                loaded.space.forbidden.len() + self.forbid.len(),
            ),
            (
                SpaceLimit::Focus,
                loaded.space.focus.len() + self.focus.len(),
            ),
        ];
        for (limit, count) in sizes {
            limit
                .check(count)
                .map_err(|cause| source.at(None).error(cause))?;
        }
        for (key, value) in self.fixed {
            let (name, place) = (key.get_ref().trim_start_matches('-'), source.place_of(&key));
            if self
                .parameters
                .keys()
                .any(|tuned| tuned.get_ref().trim_start_matches('-') == name)
            {
                return Err(place.error(SettingsFault::TunedAndFixed(name.to_owned())));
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
        loaded.resolve_conditions(source)?;
        loaded.space.focus.extend(self.focus);
        let baseline = loaded.space.baseline();
        for rule in self.forbid {
            let place = source.place_of(&rule);
            let conditions = rule
                .into_inner()
                .into_iter()
                .map(|(name, value)| (name, Condition::read(value)));
            let edit = Edit::Forbid {
                combination: Combination(conditions.collect()),
            };
            loaded
                .space
                .refine_unchecked(&edit)
                .map_err(|cause| place.error(cause))?;
            if let Some(rule) = loaded
                .space
                .forbidden
                .last()
                .filter(|rule| loaded.space.meets(&baseline, rule))
            {
                return Err(place.error(SpaceError::ForbiddenBaseline(rule.clone())));
            }
        }
        Ok(())
    }
}

impl LoadedSpace {
    pub fn preset(preset: Preset) -> Self {
        let text = match preset {
            Preset::Coreutils => include_str!("../../configs/spaces/coreutils.toml"),
            Preset::Frontier => include_str!("../../configs/spaces/frontier.toml"),
            Preset::Learch => include_str!("../../configs/spaces/learch.toml"),
            Preset::Paradyse => include_str!("../../configs/spaces/paradyse.toml"),
            Preset::Symetra => include_str!("../../configs/spaces/symetra.toml"),
            Preset::Symtuner => include_str!("../../configs/spaces/symtuner.toml"),
        };
        let source = Source::new("preset".into(), text.to_owned());
        let mut loaded = Self::default();
        source
            .parse_toml()
            .and_then(|tables: SpaceTables| tables.add_to(&mut loaded, &source, |_| Origin::Preset))
            .expect("the tests load every preset");
        loaded
    }

    /// Reads a space file of ours, or one of SymTuner's.
    pub fn read(path: &Path) -> Result<Self, SettingsError> {
        let source = Source::read(path)?;
        let mut loaded = Self::default();
        // No TOML file begins with a brace, or with the slash of a comment.
        if source.text.trim_start().starts_with(['{', '/'])
            || path.extension().is_some_and(|it| it == "json")
        {
            symtuner_file::add_to(&mut loaded, &source)?;
        } else {
            source
                .parse_toml::<SpaceTables>()?
                .add_to(&mut loaded, &source, Origin::User)?;
        }
        Ok(loaded)
    }
}
