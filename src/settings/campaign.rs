//! A campaign's settings as they are stored: its target and tools, and the other tables.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Budget, ExecutorSettings, Notify, Review, Schedule, Span, TunerSettings, WorldOptions,
};
use crate::coverage::CoverageScope;
use crate::model::{ReplayMode, SandboxChoice, World};

/// What a campaign keeps of its file, with every path absolute. The space is stored apart,
/// since it has versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub target: Target,
    #[serde(default)]
    pub coverage: CoverageScope,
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
    #[serde(flatten)]
    pub world: World,
    /// What the world has from the command lines of an import, and not from the campaign file.
    #[serde(default)]
    pub imported: WorldOptions,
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
