//! What a parameter's name says about it.

use std::sync::LazyLock;

use crate::settings::{LoadedSpace, Preset};
use crate::space::{Input, Kind, Parameter, SEED_FILE};

pub(super) const ARG: &str = "arg";
pub(super) const ARG_AFTER: &str = "arg-after";
pub(super) const SYM_FILES: &str = "sym-files";
pub(super) const SYM_FILES_COUNT: &str = "sym-files-1";
pub(super) const SYM_FILES_SIZE: &str = "sym-files-2";

static PRESET_PARAMETERS: LazyLock<Vec<Parameter>> = LazyLock::new(|| {
    let presets = [Preset::Symetra, Preset::Symtuner].map(LoadedSpace::preset);
    presets
        .into_iter()
        .flat_map(|preset| preset.space.parameters)
        .collect()
});

/// The names that are spelt right for certain.
pub(super) fn well_known<'a>() -> impl Iterator<Item = &'a str> {
    let presets = PRESET_PARAMETERS
        .iter()
        .map(|parameter| parameter.name.as_str());
    presets.chain([ARG, "sym-args", SYM_FILES, SYM_FILES_COUNT, SYM_FILES_SIZE])
}

/// What a preset says of the parameter, or nothing.
pub(super) fn description(name: &str) -> String {
    let known = PRESET_PARAMETERS
        .iter()
        .find(|parameter| parameter.name == name);
    known
        .map(|parameter| parameter.description.clone())
        .unwrap_or_default()
}

/// The kind that a parameter has whatever its values look like.
pub(super) fn conventional_kind(name: &str) -> Option<Kind> {
    match Input::named(name) {
        Some(
            Input::Arg
            | Input::ArgAfter
            | Input::Option
            | Input::SymArgs
            | Input::SymFiles
            | Input::SeedPart,
        ) => Some(Kind::Categorical),
        Some(input) if input.is_flag() => Some(Kind::Boolean),
        Some(Input::WindowPosition) => Some(Kind::Float),
        Some(_) => Some(Kind::Integer),
        None => (name == SEED_FILE).then_some(Kind::Categorical),
    }
}

pub(super) fn takes_numbers(name: &str) -> bool {
    PRESET_PARAMETERS
        .iter()
        .any(|parameter| parameter.name == name && parameter.kind.is_numeric())
}

pub(super) fn is_symbolic_input(name: &str) -> bool {
    Input::named(name).is_some_and(Input::is_symbolic)
}

pub(super) fn is_verbatim(name: &str) -> bool {
    Input::named(name).is_some_and(Input::is_verbatim)
}

/// Whether KLEE takes the option's number as seconds.
pub(super) fn is_duration(name: &str) -> bool {
    name.ends_with("-time") || name.ends_with("-interval")
}

/// A name less what varies when people type it: case, spacing and leading dashes.
pub(super) fn key(name: &str) -> String {
    let words = name
        .split(|letter: char| letter.is_whitespace() || matches!(letter, '-' | '_' | '\''))
        .filter(|word| !word.is_empty());
    itertools::join(words, "-").to_lowercase()
}
