//! A campaign's files in the data directory: its parsed notes, and a folder for each attempt.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Attempt, Result};
use crate::campaign::{CampaignError, RigError, campaign_folder};
use crate::coverage::Meter;
use crate::store::PlannedTrial;
use crate::trial::{TrialEnd, TrialFolder, TrialSpec};

pub struct Folders {
    data_dir: PathBuf,
    campaign: PathBuf,
}

impl Folders {
    pub fn new(data_dir: &Path, campaign: &str) -> Self {
        Self {
            data_dir: data_dir.to_owned(),
            campaign: campaign_folder(data_dir, campaign),
        }
    }

    pub fn data_dir(&self) -> &Path {
        &self.data_dir
    }

    pub fn meter(&self) -> PathBuf {
        self.campaign.join("meter")
    }

    fn trials(&self) -> PathBuf {
        self.campaign.join("trials")
    }

    /// Each attempt has its own, so that one that is still dying cannot disturb the next.
    pub fn of(&self, trial: &PlannedTrial) -> TrialFolder {
        TrialFolder::new(
            self.trials()
                .join(format!("{}-{}", trial.id, trial.attempt)),
        )
    }

    /// Saves the notes, and clears away every old attempt but the finished ones, which it returns.
    pub fn prepare(&self, meter: &Meter, unfinished: &[PlannedTrial]) -> Result<Vec<Attempt>> {
        let trials = self.trials();
        fs::create_dir_all(&trials).map_err(CampaignError::disk(&trials))?;
        meter.save(&self.meter()).map_err(RigError::from)?;
        let mut left_over = Vec::new();
        for entry in fs::read_dir(&trials).map_err(CampaignError::disk(&trials))? {
            let folder = TrialFolder::new(entry.map_err(CampaignError::disk(&trials))?.path());
            let trial = unfinished
                .iter()
                .find(|trial| self.of(trial).path() == folder.path());
            if let (Some(trial), Ok(Some(end @ TrialEnd::Finished(_)))) = (trial, folder.read_end())
            {
                left_over.push(Attempt {
                    trial: trial.id,
                    end,
                    worker: None,
                });
            } else if let Err(error) = folder.remove() {
                tracing::warn!("cannot remove {}: {error}", folder.path().display());
            }
        }
        Ok(left_over)
    }

    pub fn create(
        &self,
        trial: &PlannedTrial,
        mut spec: TrialSpec,
        seed: Option<&[u8]>,
    ) -> Result<TrialFolder> {
        let folder = self.of(trial);
        spec.klee.seed = seed.map(|_| folder.seed_path());
        folder
            .create(&spec)
            .and_then(|()| seed.map_or(Ok(()), |seed| fs::write(folder.seed_path(), seed)))
            .map_err(CampaignError::disk(folder.path()))?;
        Ok(folder)
    }
}
