//! A campaign's files while it runs: its parsed notes, its prepared modules, and a folder for each attempt.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::campaign::error::Result;
use crate::campaign::{CampaignError, RemediedCopies, ToolchainError};
use crate::coverage::Meter;
use crate::executor::JobWorkspace;
use crate::model::{RunEnd, RunResult, TrialId};
use crate::run::RunFolder;
use crate::store::{PlannedMutation, PlannedTrial};

pub struct CampaignFolders(PathBuf);

impl CampaignFolders {
    pub fn new(workspace: &JobWorkspace) -> Self {
        Self(workspace.folder.clone())
    }

    pub fn meter(&self) -> PathBuf {
        self.0.join("meter")
    }

    pub fn modules(&self) -> PathBuf {
        self.0.join("modules")
    }

    pub fn remedied(&self) -> RemediedCopies {
        RemediedCopies::within(&self.0)
    }

    fn trials(&self) -> PathBuf {
        self.0.join("trials")
    }

    /// Each attempt has its own, so that one that is still dying cannot disturb the next. The id of
    /// a discarded trial is given out again in the next iteration.
    pub fn of(&self, trial: &PlannedTrial) -> RunFolder {
        let name = format!("{}-{}-{}", trial.id, trial.iteration, trial.attempt);
        RunFolder::new(self.trials().join(name))
    }

    pub fn of_mutation(&self, planned: &PlannedMutation) -> RunFolder {
        let PlannedMutation {
            run,
            iteration,
            attempt,
        } = planned;
        RunFolder::new(
            self.trials()
                .join(format!("mutation-{}-{iteration}-{attempt}", run.0)),
        )
    }

    pub fn for_repeat(&self, trial: TrialId) -> RunFolder {
        let name = format!("repeat-{trial}-{}", Timestamp::now().as_microsecond());
        RunFolder::new(self.trials().join(name))
    }

    /// With nobody there to see who killed a KLEE, its trial had better run again.
    pub fn result_in(folder: &RunFolder) -> Option<Box<RunResult>> {
        match folder.read_end() {
            Ok(Some(RunEnd::Finished(result))) if !result.outcome.is_a_kill() => Some(result),
            _ => None,
        }
    }

    /// Saves the notes, and clears away every old attempt that is not to be kept.
    pub fn prepare(&self, meter: &Meter, kept: &[RunFolder]) -> Result {
        let trials = self.trials();
        // On a cluster's scratch disk, others must not swap a job's files.
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&trials)
            .map_err(CampaignError::disk(&trials))?;
        meter.save(&self.meter()).map_err(ToolchainError::from)?;
        for entry in fs::read_dir(&trials).map_err(CampaignError::disk(&trials))? {
            let folder = RunFolder::new(entry.map_err(CampaignError::disk(&trials))?.path());
            if !kept.contains(&folder)
                && let Err(error) = folder.remove()
            {
                tracing::warn!("cannot remove {}: {error}", folder.path().display());
            }
        }
        Ok(())
    }
}
