//! The parameters that keep most of a seed concrete, and those that they leave without effect.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::input::{WINDOW_ADDS, WINDOW_POSITION, WINDOW_REPLACES};
use super::remedy::ASSUMPTION_PREFIX;
use super::{Configuration, Input, Parameter, SEED_FILE, SEED_PART, SeedPart, Space, Value};

/// Which bytes of its seed a trial makes symbolic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowChoice {
    pub part: SeedPart,
    /// The kinds of part that the space makes symbolic at all.
    pub allowed: Vec<SeedPart>,
    /// From 0 to 1: which argument or file, and where in it.
    pub position: f64,
    /// How many of the seed's bytes become symbolic.
    pub replaces: usize,
    /// How many symbolic bytes are inserted after those.
    pub adds: usize,
}

/// Whether a parameter has an effect in a trial with a window, or in one without.
///
/// A window has no assumptions: the seed's concrete bytes could fail one, and so end every path.
pub fn has_effect(parameter: &str, has_window: bool) -> bool {
    match Input::named(parameter) {
        Some(input) => input.has_effect(has_window),
        None => !(has_window && parameter.starts_with(ASSUMPTION_PREFIX)),
    }
}

impl Configuration {
    /// Without the values that have no effect in a trial with a window, or in one without.
    pub fn given_window(mut self, has_window: bool) -> Self {
        let is_idle = |name: &&str| !has_effect(name, has_window);
        let idle = self.iter().map(|(name, _)| name).filter(is_idle);
        for name in idle.map(str::to_owned).collect_vec() {
            self.set(&name, Value::Unset);
        }
        self
    }
}

impl Space {
    /// The window that a configuration asks for.
    pub fn window_of(&self, configuration: &Configuration) -> Option<WindowChoice> {
        let part = self.seed_part(configuration)?;
        let number = |name| self.value_in(configuration, name).as_f64();
        let whole = self.whole_seed()?;
        Some(WindowChoice {
            part,
            position: number(WINDOW_POSITION).unwrap_or(whole.position),
            replaces: number(WINDOW_REPLACES).map_or(whole.replaces, |it| it as usize),
            adds: number(WINDOW_ADDS).map_or(whole.adds, |it| it as usize),
            ..whole
        })
    }

    /// The window that gives a trial its seed's shape. A space without symbolic inputs has none.
    pub fn whole_seed(&self) -> Option<WindowChoice> {
        let allowed = self.symbolic_parts().collect_vec();
        (!allowed.is_empty()).then_some(WindowChoice {
            part: SeedPart::All,
            allowed,
            position: 0.0,
            replaces: 0,
            adds: 0,
        })
    }

    /// Whether a seeded trial may have a window.
    pub fn has_windows(&self) -> bool {
        self.given_names().any(|name| name == SEED_PART) && self.allows_part(SeedPart::All)
    }

    /// Whether a window may lie in such a part. It may not where no trial has symbolic bytes.
    pub fn allows_part(&self, part: SeedPart) -> bool {
        self.symbolic_parts().any(|allowed| match part {
            SeedPart::All => true,
            SeedPart::NewArgument => allowed == SeedPart::Argument,
            part => allowed == part,
        })
    }

    /// Tells whether the configuration's other values leave a parameter without effect. A trial has
    /// no value for such a parameter.
    pub fn inactive_in<'a>(
        &self,
        configuration: &'a Configuration,
    ) -> impl Fn(&Parameter) -> bool + use<'a> {
        let has_window = self.seed_part(configuration).is_some();
        move |it| !has_effect(&it.name, has_window) || !it.when.holds(configuration)
    }

    pub(super) fn without_inactive(&self, configuration: Configuration) -> Configuration {
        let has_window = self
            .seed_part(&self.without_unmet(configuration.clone()))
            .is_some();
        self.without_unmet(configuration.given_window(has_window))
    }

    fn seed_part(&self, configuration: &Configuration) -> Option<SeedPart> {
        let given =
            |name| Some(self.value_in(configuration, name)).filter(|it| **it != Value::Unset);
        let part = given(SEED_PART).filter(|_| given(SEED_FILE).is_some())?;
        SeedPart::of(part).filter(|part| self.allows_part(*part))
    }

    fn value_in<'a>(&'a self, configuration: &'a Configuration, name: &str) -> &'a Value {
        self.fixed.get(name).unwrap_or(configuration.get(name))
    }

    fn symbolic_parts(&self) -> impl Iterator<Item = SeedPart> {
        self.given_names()
            .filter_map(|name| SeedPart::made_by(Input::named(name)?))
    }

    /// The names for which some trial has a value.
    fn given_names(&self) -> impl Iterator<Item = &str> {
        let tuned = self.parameters.iter();
        let tuned = tuned.filter(|it| it.excluded.is_none() || *it.baseline() != Value::Unset);
        let fixed = self
            .fixed
            .iter()
            .filter(|(_, value)| **value != Value::Unset);
        let names = tuned.map(|it| &it.name).chain(fixed.map(|(name, _)| name));
        names.map(String::as_str)
    }
}
