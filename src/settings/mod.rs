//! The campaign file, parsed and validated.

mod campaign_file;
mod error;
mod executor;
mod loaded_space;
mod name;
mod schedule;
mod source;
mod space_file;
mod starter;
mod symtuner_file;
mod tuner;

use crate::model::{ReplayMode, SandboxChoice};
mod syntax;
#[cfg(test)]
mod tests;
mod text_file;
mod units;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

pub use campaign_file::{CampaignFile, Places};
pub use error::{Place, SettingsError};
pub use executor::{ExecutorSettings, SlurmSettings};
pub use loaded_space::{LoadedSpace, Origin, Preset};
pub use name::{NameError, check_name, repeat_name, series_of};
pub use schedule::{Opening, Schedule};
use serde::{Deserialize, Serialize};
pub use starter::starter_file;
pub use syntax::StrayText;
pub use text_file::{TextFile, TextFileError};
pub use tuner::{DefaultSpace, TunerChoice, TunerEntries, TunerReader, TunerSettings};
pub use units::{AmountError, Memory, Span};
use utoipa::ToSchema;

/// What a campaign keeps of its file, with every path absolute. The space is stored apart,
/// since it has versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub target: Target,
    pub engine: Engine,
    pub tuner: TunerSettings,
    pub budget: Budget,
    pub review: Review,
    pub schedule: Schedule,
    pub notify: Notify,
    pub executor: ExecutorSettings,
}

/// The program under test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub bitcode: PathBuf,
    pub binary: PathBuf,
    /// Concrete arguments, given before any that the space adds.
    pub args: Vec<String>,
    /// Files that the target finds in its working folder.
    pub files: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
}

/// The tools that run and measure a trial. A command is a program with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    pub klee: Vec<String>,
    pub klee_replay: Option<Vec<String>>,
    pub gcov: Option<Vec<String>>,
    pub replay: ReplayMode,
    pub replay_timeout: Span,
    pub sandbox: SandboxChoice,
    /// Has the demo's recording stand in for KLEE.
    #[serde(default)]
    pub playback: Option<Playback>,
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
}

/// The `[budget]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// KLEE's `--max-time`.
    #[schema(required)]
    pub trial_time: Span,
    #[serde(deserialize_with = "units::count")]
    #[schema(required)]
    pub trials_per_iteration: u32,
    #[serde(deserialize_with = "units::count")]
    #[schema(required)]
    pub iterations: u32,
    /// Wall time, less pauses and reviews.
    pub total_time: Option<Span>,
    /// The sum of the trials' times.
    pub cpu_time: Option<Span>,
    /// The campaign ends once Acc has not risen for this much of its wall time.
    pub plateau: Option<Span>,
    /// Trials at once. Without it, as many as cores and memory hold, or 100 on a cluster.
    #[serde(deserialize_with = "units::optional_count")]
    pub workers: Option<u32>,
    /// The cap on one trial's resident memory.
    #[schema(required)]
    pub memory: Memory,
    /// With less than this free on the data directory's disk, the campaign pauses.
    #[schema(required)]
    pub disk_reserve: Memory,
    /// How long KLEE may take to start exploring.
    #[schema(required)]
    pub startup_time: Span,
    /// How long KLEE may take to halt.
    #[schema(required)]
    pub grace_time: Span,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            trial_time: Span(Duration::from_secs(30)),
            trials_per_iteration: 100,
            iterations: 3,
            total_time: None,
            cpu_time: None,
            plateau: None,
            disk_reserve: Memory(200 << 20),
            workers: None,
            memory: Memory(6 << 30),
            startup_time: Span(Duration::from_mins(5)),
            grace_time: Span(Duration::from_mins(1)),
        }
    }
}

impl Budget {
    /// This budget with the entries that differ between two versions of the campaign file, so
    /// that an unchanged file does not take back what `kleetune budget` changed.
    pub fn following(self, old_file: &Self, new_file: &Self) -> Self {
        fn pick<T: PartialEq>(current: T, old: T, new: T) -> T {
            if old == new { current } else { new }
        }
        let (old, new) = (old_file, new_file);
        Self {
            trial_time: pick(self.trial_time, old.trial_time, new.trial_time),
            trials_per_iteration: pick(
                self.trials_per_iteration,
                old.trials_per_iteration,
                new.trials_per_iteration,
            ),
            iterations: pick(self.iterations, old.iterations, new.iterations),
            total_time: pick(self.total_time, old.total_time, new.total_time),
            cpu_time: pick(self.cpu_time, old.cpu_time, new.cpu_time),
            plateau: pick(self.plateau, old.plateau, new.plateau),
            workers: pick(self.workers, old.workers, new.workers),
            memory: pick(self.memory, old.memory, new.memory),
            ..*new
        }
    }
}

/// The `[review]` table: what happens when an iteration ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub mode: ReviewMode,
    /// How long to wait before going on.
    pub timeout: Option<Span>,
    pub on_timeout: Fallback,
}

/// How a campaign goes on when nobody has reviewed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fallback {
    /// With the draft as it stands.
    #[default]
    Continue,
    /// With the well-supported suggestions added to it.
    Autopilot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewMode {
    #[default]
    Wait,
    Continue,
    Autopilot,
}

/// The `[notify]` table: who is told, and of what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notify {
    pub webhook: Option<String>,
    pub command: Option<Hook>,
    pub on: Vec<Occasion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub words: Vec<String>,
    /// Where it runs: the folder of the campaign file.
    pub directory: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "lowercase")]
pub enum Occasion {
    Review,
    Finished,
    /// By itself, and not by a user.
    Paused,
    Bug,
}
