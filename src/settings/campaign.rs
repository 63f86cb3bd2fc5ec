//! A campaign's settings as they are stored: its target and tools, and the other tables.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    Budget, Engine, ExecutorSettings, Notify, OutsideCommand, Review, Schedule, SingleRun,
    TunerSettings, WorldOptions,
};
use crate::coverage::CoverageScope;
use crate::model::World;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub single_run: Option<SingleRun>,
}

impl Settings {
    /// Present if that runs in place of KLEE.
    pub fn outside_command(&self) -> Option<&OutsideCommand> {
        match &self.single_run {
            Some(SingleRun::Command(tool)) => Some(tool),
            Some(SingleRun::Klee) | None => None,
        }
    }

    /// A single run is one trial that has all the time, so an interrupted one gets it again.
    pub(super) fn set_budget(&mut self, budget: Budget) {
        self.budget = match self.single_run {
            None => budget,
            Some(_) => Budget {
                trial_time: budget.total_time.unwrap_or(budget.trial_time),
                trials_per_iteration: 1,
                iterations: 1,
                total_time: None,
                cpu_time: None,
                plateau: None,
                ..budget
            },
        };
    }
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
