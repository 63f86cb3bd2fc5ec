//! The `[engine]` table: the tools that run and measure a trial.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::error::{SettingsError, SettingsFault};
use super::name::check_name;
use super::source::Source;
use super::units::Span;
use crate::model::{ReplayMode, SandboxChoice};
use crate::space::Value;

/// Each is asked for its options whenever a campaign starts an iteration.
const MOST_BUILDS: usize = 20;

/// What others see in place of a variable's value.
pub const HIDDEN_VALUE: &str = "(hidden)";

/// A command is a program with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    /// It runs only where there are no `builds`.
    pub klee: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<EngineBuild>,
    pub klee_replay: Option<Vec<String>>,
    pub gcov: Option<Vec<String>>,
    pub replay: ReplayMode,
    pub replay_timeout: Span,
    pub sandbox: SandboxChoice,
    /// Has the demo's recording stand in for KLEE.
    #[serde(default)]
    pub playback: Option<Playback>,
}

/// One of a campaign's KLEEs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineBuild {
    pub name: String,
    pub klee: Vec<String>,
    /// Without it, the target's.
    pub bitcode: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
}

/// How fast the demo's recording is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Playback {
    Instant,
    /// Each trial takes its `trial_time`.
    RealTime,
}

impl Engine {
    pub const DEFAULT_REPLAY_TIMEOUT: Span = Span(Duration::from_secs(3));

    /// Replaces the value of each build's variable among the words of a command.
    pub fn conceal_variables_in(&self, command: &mut [String]) {
        for word in command {
            if let Some((name, _)) = word.split_once('=')
                && self.builds.iter().any(|it| it.env.contains_key(name))
            {
                *word = format!("{name}={HIDDEN_VALUE}");
            }
        }
    }

    /// The build of this name, or with none the first.
    pub fn build(&self, name: Option<&str>) -> Option<&EngineBuild> {
        self.builds
            .iter()
            .find(|it| name.is_none_or(|name| it.name == name))
    }
}

impl EngineBuild {
    /// A message that may quote its command, without the values of its variables.
    pub fn concealed_in(&self, message: String) -> String {
        self.env.iter().fold(message, |message, (name, value)| {
            message.replace(
                &format!("{name}={value}"),
                &format!("{name}={HIDDEN_VALUE}"),
            )
        })
    }

    /// The command that runs it with its variables.
    pub fn command(&self) -> Vec<String> {
        let variables = self
            .env
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        let wrapper = (!self.env.is_empty()).then(|| "env".to_owned());
        wrapper
            .into_iter()
            .chain(variables)
            .chain(self.klee.clone())
            .collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EngineTable {
    pub klee: Option<Spanned<Value>>,
    builds: IndexMap<Spanned<String>, BuildTable>,
    klee_replay: Option<Spanned<Value>>,
    gcov: Option<Spanned<Value>>,
    replay: ReplayMode,
    replay_timeout: Option<Span>,
    sandbox: SandboxChoice,
    playback: Option<Playback>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BuildTable {
    klee: Option<Spanned<Value>>,
    bitcode: Option<PathBuf>,
    env: BTreeMap<String, String>,
}

impl EngineTable {
    pub fn resolve(self, source: &Source) -> Result<Engine, SettingsError> {
        let command =
            |value: Option<Spanned<Value>>| value.map(|value| source.command(&value)).transpose();
        let klee = command(self.klee)?.unwrap_or_else(|| vec!["klee".to_owned()]);
        let mut builds = Vec::new();
        for (name, table) in self.builds {
            let (place, name) = (source.place_of(&name), name.into_inner());
            if builds.len() == MOST_BUILDS {
                return Err(place.error(SettingsFault::TooManyBuilds { most: MOST_BUILDS }));
            }
            if check_name(&name).is_err()
                || name == Value::UNSET
                || Value::as_written(&name).to_string() != name
            {
                return Err(place.error(SettingsFault::BadBuildName(name)));
            }
            if let Some(variable) = table.env.keys().find(|it| !is_variable_name(it)) {
                return Err(place.error(SettingsFault::BadVariable(variable.clone())));
            }
            let variables = table.env.iter();
            builds.push(EngineBuild {
                name,
                klee: command(table.klee)?.unwrap_or_else(|| klee.clone()),
                // A missing file takes only this build out.
                bitcode: table.bitcode.map(|it| source.resolve(&it)),
                env: variables
                    .map(|(name, value)| (name.clone(), with_absolute_paths(name, value, source)))
                    .collect(),
            });
        }
        Ok(Engine {
            klee,
            builds,
            klee_replay: command(self.klee_replay)?,
            gcov: command(self.gcov)?,
            replay: self.replay,
            replay_timeout: self
                .replay_timeout
                .unwrap_or(Engine::DEFAULT_REPLAY_TIMEOUT),
            sandbox: self.sandbox,
            playback: self.playback,
        })
    }
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// KLEE runs in a folder of its own, so a path from the campaign file has to be absolute.
fn with_absolute_paths(name: &str, value: &str, source: &Source) -> String {
    let absolute = |part: PathBuf| {
        let may_be_path = name.ends_with("PATH") || part.iter().count() > 1;
        let resolved = source.resolve(&part);
        let is_path = may_be_path && part != Path::new("") && resolved.exists();
        if is_path { resolved } else { part }.display().to_string()
    };
    env::split_paths(value).map(absolute).join(":")
}
