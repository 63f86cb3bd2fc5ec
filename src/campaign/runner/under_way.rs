//! The attempts that an executor has in hand, those of an earlier daemon included.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;

use super::folders::CampaignFolders;
use super::{Attempt, Result, Runner};
use crate::campaign::Host;
use crate::campaign::error::Obstacle;
use crate::campaign::live::RunningTrial;
use crate::campaign::workers::Worker;
use crate::executor::{AttemptEnd, ClusterJob, RunningAttempt};
use crate::store::{PlannedTrial, StoredCampaign};

impl Runner {
    /// Whether a trial has finished in its folder or may be on a cluster, so that only a runner can tell.
    pub async fn has_left_over(host: &Host, campaign: &StoredCampaign) -> Result<bool> {
        let workspace = host.workspace(campaign);
        let folders = CampaignFolders::new(&workspace);
        let unfinished = host.store.unfinished_trials(campaign.id).await?;
        let mut trials = unfinished.iter();
        Ok(trials.any(|trial| workspace.may_have_jobs() || folders.result_of(trial).is_some()))
    }

    /// Adopts the attempts that are still under way, and returns those that have finished.
    pub(super) fn recover(&mut self, trial_time: Duration) -> Result<Vec<Attempt>> {
        let unfinished = self.unfinished.values().cloned().collect_vec();
        let folders = unfinished
            .iter()
            .map(|it| self.folders.of(it))
            .collect_vec();
        let mut adopted = self.executor.adopt(&folders).map_err(Obstacle::JobsLost)?;
        let (mut kept, mut finished) = (Vec::new(), Vec::new());
        for (trial, folder) in unfinished.iter().zip(folders) {
            if let Some(running) = adopted.remove(&folder) {
                self.list(trial, trial_time);
                self.watch(trial, running, Worker::ELSEWHERE);
            } else if let Some(result) = self.folders.result_of(trial) {
                finished.push(Attempt {
                    trial: trial.id,
                    folder: folder.clone(),
                    ending: AttemptEnd::Finished(result),
                    worker: None,
                });
            } else {
                continue;
            }
            kept.push(folder);
        }
        self.folders.prepare(&self.toolchain.meter, &kept)?;
        Ok(finished)
    }

    /// Shows the trial among the running ones. `trial_time` is the budget's.
    pub(super) fn list(&mut self, trial: &PlannedTrial, trial_time: Duration) {
        let proposal = &trial.proposal;
        let time = proposal.exploring.or(proposal.time).unwrap_or(trial_time);
        let running = RunningTrial {
            id: trial.id,
            baseline: trial.baseline,
            started_at: Timestamp::now(),
            trial_time: time.as_secs_f64(),
            configuration: proposal.configuration.clone(),
            job: self.jobs.is_some().then(ClusterJob::default),
        };
        self.running.insert(trial.id, Arc::new(running));
    }

    pub(super) fn watch(&mut self, trial: &PlannedTrial, running: RunningAttempt, worker: Worker) {
        let (trial, folder) = (trial.id, self.folders.of(trial));
        self.attempts.spawn(async move {
            Attempt {
                trial,
                folder,
                ending: running.await,
                worker: Some(worker),
            }
        });
    }

    /// Takes over the executor's view of the jobs.
    pub(super) fn follow_jobs(&mut self) {
        let Some(jobs) = self.jobs.as_ref().map(|jobs| jobs.borrow()) else {
            return;
        };
        for (id, running) in &mut self.running {
            let folder = self.unfinished.get(id).map(|trial| self.folders.of(trial));
            let job = folder.and_then(|folder| jobs.get(&folder));
            if let Some(job) = job.filter(|job| running.job.as_ref() != Some(job)) {
                let running = Arc::make_mut(running);
                running.started_at = job.started_at.unwrap_or(running.started_at);
                running.job = Some(job.clone());
            }
        }
    }

    /// Gives up the trials that a cluster has not started, since no more are wanted.
    pub fn withdraw_queued(&self) {
        if self.running.values().any(|trial| trial.is_queued()) {
            self.executor.withdraw_queued();
        }
    }

    pub fn running_count(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn running_trials(&self) -> Vec<Arc<RunningTrial>> {
        self.running.values().cloned().collect()
    }
}
