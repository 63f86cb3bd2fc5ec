//! The `[executor]` table: where trials run.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::error::SettingsFault;
use super::source::Source;
use super::{Memory, SettingsError, Span};

/// With these, `sbatch` would not return at once, or its jobs could not be found again.
const REFUSED_ARGS: [&str; 10] = [
    "--array",
    "-a",
    "--clusters",
    "-M",
    "--wait",
    "-W",
    "--wrap",
    "--test-only",
    "--quiet",
    "-Q",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ExecutorSettings {
    Local,
    Slurm(Box<SlurmSettings>),
}

impl ExecutorSettings {
    pub fn slurm(&self) -> Option<&SlurmSettings> {
        match self {
            Self::Local => None,
            Self::Slurm(settings) => Some(settings),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlurmSettings {
    pub partition: Option<String>,
    pub account: Option<String>,
    pub qos: Option<String>,
    /// What a job asks for. Without them, what its trial may need.
    pub memory: Option<Memory>,
    pub time: Option<Span>,
    /// Further arguments of `sbatch`.
    pub args: Vec<String>,
    /// Shell commands that a job runs first.
    pub setup: Vec<String>,
    /// Holds the trials' files, in place of the data directory.
    pub shared_dir: Option<PathBuf>,
    pub status_interval: Span,
    /// How long after its job's end a result may take to show.
    pub result_wait: Span,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ExecutorTable {
    kind: ExecutorKind,
    partition: Option<String>,
    account: Option<String>,
    qos: Option<String>,
    memory: Option<Memory>,
    time: Option<Span>,
    args: Vec<Spanned<String>>,
    setup: Vec<String>,
    shared_dir: Option<Spanned<PathBuf>>,
    status_interval: Option<Span>,
    result_wait: Option<Span>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ExecutorKind {
    #[default]
    Local,
    Slurm,
}

impl ExecutorTable {
    pub fn resolve(self, source: &Source) -> Result<ExecutorSettings, SettingsError> {
        if self == Self::default() {
            return Ok(ExecutorSettings::Local);
        }
        if self.kind == ExecutorKind::Local {
            let place = source.at(source.text.find("[executor]"));
            return Err(place.error(SettingsFault::SlurmEntriesWithoutSlurm));
        }
        for arg in &self.args {
            let word = arg.get_ref();
            // A short option's value may follow it at once, as in `-Mother`.
            let short = word.get(..2).filter(|start| *start != "--");
            let name = short.or(word.split('=').next()).unwrap_or_default();
            if REFUSED_ARGS.contains(&name) {
                let cause = SettingsFault::RefusedSbatchOption(name.to_owned());
                return Err(source.place_of(arg).error(cause));
            }
        }
        let shared_dir = self.shared_dir.map(|folder| {
            let path = source.resolve(folder.get_ref());
            let real = path.canonicalize().ok().filter(|real| real.is_dir());
            real.ok_or_else(|| {
                let cause = SettingsFault::NotAFolder(path);
                source.place_of(&folder).error(cause)
            })
        });
        let mut setup = self.setup;
        setup.retain(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
        Ok(ExecutorSettings::Slurm(Box::new(SlurmSettings {
            partition: self.partition,
            account: self.account,
            qos: self.qos,
            memory: self.memory,
            time: self.time,
            args: self.args.into_iter().map(Spanned::into_inner).collect(),
            setup,
            shared_dir: shared_dir.transpose()?,
            status_interval: self
                .status_interval
                .unwrap_or(Span(Duration::from_secs(30))),
            result_wait: self.result_wait.unwrap_or(Span(Duration::from_mins(2))),
        })))
    }
}
