//! The attempts that an executor has in hand, those of an earlier daemon included.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::folders::CampaignFolders;
use super::{Attempt, Result, RunSubject, Runner};
use crate::campaign::Host;
use crate::campaign::error::Obstacle;
use crate::campaign::live::{RunningMutation, RunningTrial};
use crate::campaign::workers::Worker;
use crate::executor::{AttemptEnd, ClusterJob, RunningAttempt};
use crate::run::RunFolder;
use crate::store::{PlannedTrial, StoredCampaign};

impl Runner {
    /// Whether a trial has finished in its folder or may be on a cluster, so that only a runner can tell.
    pub async fn has_left_over(host: &Host, campaign: &StoredCampaign) -> Result<bool> {
        let workspace = host.workspace(campaign);
        let folders = CampaignFolders::new(&workspace);
        let unfinished = host.store.unfinished_trials(campaign.id).await?;
        let mutations = host.store.unfinished_mutations(campaign.id).await?;
        let of_trials = unfinished.iter().map(|it| folders.of(it));
        let mut all = of_trials.chain(mutations.iter().map(|it| folders.of_mutation(it)));
        Ok(all.any(|it| workspace.may_have_jobs() || CampaignFolders::result_in(&it).is_some()))
    }

    /// Adopts the attempts that are still under way, and returns those that have finished.
    pub(super) fn recover(&mut self, trial_time: Duration) -> Result<Vec<Attempt>> {
        let trials = self.unfinished.keys().copied().map(RunSubject::Trial);
        let mutations = self
            .unfinished_mutations
            .keys()
            .copied()
            .map(RunSubject::Mutation);
        let unfinished = trials
            .chain(mutations)
            .filter_map(|it| Some((it, self.folder_of(it)?)));
        let (subjects, folders): (Vec<_>, Vec<_>) = unfinished.unzip();
        let mut adopted = self.executor.adopt(&folders).map_err(Obstacle::JobsLost)?;
        let (mut kept, mut finished) = (Vec::new(), Vec::new());
        for (subject, folder) in subjects.into_iter().zip(folders) {
            if let Some(running) = adopted.remove(&folder) {
                match subject {
                    RunSubject::Trial(trial) => {
                        self.list(&self.unfinished[&trial].clone(), trial_time);
                    }
                    RunSubject::Mutation(run) => {
                        self.list_mutation(run, self.sharing.next_length());
                    }
                }
                self.watch(subject, folder.clone(), running, Worker::ELSEWHERE);
            } else if let Some(result) = CampaignFolders::result_in(&folder) {
                finished.push(Attempt {
                    subject,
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

    /// That of the latest attempt, while the run is unfinished.
    fn folder_of(&self, subject: RunSubject) -> Option<RunFolder> {
        Some(match subject {
            RunSubject::Trial(trial) => self.folders.of(self.unfinished.get(&trial)?),
            RunSubject::Mutation(run) => self
                .folders
                .of_mutation(self.unfinished_mutations.get(&run)?),
        })
    }

    pub(super) fn watch(
        &mut self,
        subject: RunSubject,
        folder: RunFolder,
        running: RunningAttempt,
        worker: Worker,
    ) {
        self.attempts.spawn(async move {
            Attempt {
                subject,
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
        for (run, running) in &mut self.mutating {
            let folder = self
                .unfinished_mutations
                .get(run)
                .map(|it| self.folders.of_mutation(it));
            if let Some(job) = folder.and_then(|folder| jobs.get(&folder)) {
                running.started_at = job.started_at.unwrap_or(running.started_at);
                running.job = Some(job.clone());
            }
        }
    }

    /// For each run under way, whether it waits in a cluster's queue.
    pub(super) fn are_queued(&self) -> impl Iterator<Item = bool> {
        let of_trials = self.running.values().map(|it| &it.job);
        let jobs = of_trials.chain(self.mutating.values().map(|it| &it.job));
        jobs.map(|job| job.as_ref().is_some_and(ClusterJob::is_queued))
    }

    /// Gives up the trials that a cluster has not started, since no more are wanted.
    pub fn withdraw_queued(&self) {
        if self.are_queued().any(|is_queued| is_queued) {
            self.executor.withdraw_queued();
        }
    }

    /// Of runs of any kind.
    pub fn running_count(&self) -> u32 {
        (self.running.len() + self.mutating.len()) as u32
    }

    pub fn running_trial_count(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn running_mutations(&self) -> Vec<RunningMutation> {
        self.mutating.values().cloned().collect()
    }

    pub fn running_trials(&self) -> Vec<Arc<RunningTrial>> {
        self.running.values().cloned().collect()
    }
}
