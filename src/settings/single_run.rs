//! The `[single_run]` table: one run for the whole time, in place of tuning.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::error::{SettingsError, SettingsFault};
use super::source::Source;
use crate::model::BranchOrigin;
use crate::space::Value;

/// What runs for the whole of a campaign's time. Each of its tests counts from when it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SingleRun {
    /// KLEE, on the space's defaults.
    Klee,
    Command(OutsideCommand),
}

/// A tool that kleetune does not steer. Its commands still have their placeholders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutsideCommand {
    /// It prepares, before the clock starts.
    pub before: Option<Vec<String>>,
    pub command: Vec<String>,
    /// It may convert the tests, once the clock has stopped.
    pub after: Option<Vec<String>>,
    /// That of the file which names it.
    pub folder: PathBuf,
    /// A glob pattern, below its output folder.
    pub tests: String,
    /// The target's arguments for a test that is no `.ktest` file.
    pub args: Vec<String>,
    pub origin: BranchOrigin,
    pub is_sandboxed: bool,
}

impl OutsideCommand {
    /// Those that it starts, and that no placeholder names.
    pub fn programs(&self) -> impl Iterator<Item = &String> {
        let commands = self.before.iter().chain([&self.command]).chain(&self.after);
        commands
            .filter_map(|words| words.first())
            .filter(|it| !it.contains('{'))
    }
}

impl SingleRun {
    pub fn origin(&self) -> BranchOrigin {
        match self {
            Self::Klee => BranchOrigin::Klee,
            Self::Command(command) => command.origin,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SingleRunTable {
    before: Option<Spanned<Value>>,
    command: Option<Spanned<Value>>,
    after: Option<Spanned<Value>>,
    tests: Option<Spanned<String>>,
    args: Option<Vec<String>>,
    origin: Option<BranchOrigin>,
    sandbox: Option<bool>,
}

impl SingleRunTable {
    pub fn resolve(table: &Spanned<Self>, source: &Source) -> Result<SingleRun, SettingsError> {
        let (place, this) = (source.place_of(table), table.get_ref());
        let Some(command) = &this.command else {
            return match this {
                Self {
                    before: None,
                    command: None,
                    after: None,
                    tests: None,
                    args: None,
                    origin: None,
                    sandbox: None,
                } => Ok(SingleRun::Klee),
                _ => Err(place.error(SettingsFault::NoOutsideCommand)),
            };
        };
        let origin = this.origin.filter(|it| *it != BranchOrigin::Examples);
        let origin = origin.ok_or_else(|| place.error(SettingsFault::NoOrigin))?;
        if let Some(tests) = this.tests.as_ref().filter(|it| !is_pattern(it.get_ref())) {
            return Err(source.place_of(tests).error(SettingsFault::BadTestPattern));
        }
        let words = |value: &Option<_>| value.as_ref().map(|it| source.command(it)).transpose();
        let tests = this.tests.as_ref().map(Spanned::get_ref);
        Ok(SingleRun::Command(OutsideCommand {
            before: words(&this.before)?,
            command: source.command(command)?,
            after: words(&this.after)?,
            folder: source.resolve(Path::new(".")),
            tests: tests.map_or("**/*.ktest", String::as_str).to_owned(),
            args: this.args.clone().unwrap_or_default(),
            origin,
            is_sandboxed: this.sandbox.unwrap_or(true),
        }))
    }
}

fn is_pattern(text: &str) -> bool {
    let mut parts = Path::new(text).components();
    glob::Pattern::new(text).is_ok() && parts.all(|it| matches!(it, Component::Normal(_)))
}
