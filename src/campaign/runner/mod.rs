//! Runs one iteration's trials for as long as the campaign runs without a break.
//!
//! A runner is built from the store each time, so resuming, restarting the daemon and starting an
//! iteration are one and the same path, and each checks the target and KLEE again.

mod alarm;
mod folders;
mod results;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use folders::Folders;
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::rig::check_continuity;
use super::workers::Worker;
use super::{CampaignError, Host, Rig, RigError, RunningTrial, unblock};
use crate::executor::{Executor, executor};
use crate::settings::Settings;
use crate::store::{CampaignId, Iteration, PlannedTrial, Setup, Store, StoredCampaign, Writer};
use crate::trial::{FinishedTrial, Protection, TrialEnd, TrialId};
use crate::tuner::{Corpus, Planner};

type Result<T = ()> = std::result::Result<T, CampaignError>;

/// How one attempt at a trial ended.
pub(super) struct Attempt {
    trial: TrialId,
    end: TrialEnd,
}

pub(super) struct Runner {
    store: Store,
    campaign: CampaignId,
    iteration: Iteration,
    rig: Rig,
    folders: Folders,
    executor: Arc<dyn Executor>,
    planner: Planner,
    corpus: Corpus,
    /// Of the whole campaign, in the order of their ids.
    finished: Vec<Arc<FinishedTrial>>,
    unfinished: BTreeMap<TrialId, PlannedTrial>,
    /// Those of the unfinished trials that have a worker.
    running: BTreeMap<TrialId, RunningTrial>,
    attempts: JoinSet<Attempt>,
    cancel: CancellationToken,
    interruptions_in_a_row: u32,
}

impl Runner {
    /// Also returns the attempts that finished while no daemon was there to store them.
    pub async fn start(
        host: &Host,
        campaign: &StoredCampaign,
        setup: &Setup,
        iteration: &Iteration,
    ) -> Result<(Self, Vec<Attempt>)> {
        let store = host.store.clone();
        let rig = checked_rig(&store, campaign, setup, iteration).await?;

        let tuner = &setup.settings.tuner;
        let mut finished = store.finished_trials(campaign.id, 0).await?;
        finished.sort_by_key(|trial| trial.id);
        let forgotten = if tuner.fresh_iterations {
            finished.partition_point(|trial| trial.iteration < iteration.number)
        } else {
            0
        };
        let mut planner = Planner::new(tuner, Arc::clone(&iteration.space));
        finished[forgotten..]
            .iter()
            .for_each(|trial| planner.observe(trial));
        let mut corpus = Corpus::default();
        if let Some(first) = finished.get(forgotten).map(|trial| trial.id) {
            store
                .for_each_test(campaign.id, |test| {
                    if test.trial >= first {
                        corpus.add(test)
                    }
                })
                .await?;
        }

        let unfinished = store.unfinished_trials(campaign.id).await?;
        let folders = Folders::new(&host.data_dir, &campaign.name);
        let left_over = folders.prepare(&rig.meter, &unfinished)?;
        let runner = Self {
            store,
            campaign: campaign.id,
            iteration: iteration.clone(),
            rig,
            folders,
            executor: executor(&setup.settings.executor),
            planner,
            corpus,
            finished,
            unfinished: unfinished
                .into_iter()
                .map(|trial| (trial.id, trial))
                .collect(),
            running: BTreeMap::new(),
            attempts: JoinSet::new(),
            cancel: CancellationToken::new(),
            interruptions_in_a_row: 0,
        };
        Ok((runner, left_over))
    }

    pub fn protection(&self) -> Protection {
        self.rig.fingerprint.protection
    }

    pub fn running_count(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn running_trials(&self) -> Vec<RunningTrial> {
        self.running.values().cloned().collect()
    }

    /// Of this iteration.
    pub fn finished_count(&self) -> u32 {
        self.finished_in_iteration().len() as u32
    }

    fn finished_in_iteration(&self) -> &[Arc<FinishedTrial>] {
        &self.finished[self
            .finished
            .partition_point(|trial| trial.iteration < self.iteration.number)..]
    }

    /// An interrupted trial if there is one, else the baseline or the tuner's proposal.
    pub fn plan_trial(&mut self, settings: &Settings, time_left: Option<Duration>) -> PlannedTrial {
        if let Some(interrupted) = self
            .unfinished
            .values()
            .find(|trial| !self.running.contains_key(&trial.id))
        {
            return PlannedTrial {
                attempt: interrupted.attempt + 1,
                ..interrupted.clone()
            };
        }
        let last = self
            .finished
            .last()
            .map(|trial| trial.id)
            .max(self.unfinished.keys().next_back().copied());
        let id = TrialId(last.map_or(1, |last| last.0 + 1));
        let baseline = self.unfinished.is_empty() && self.finished_count() == 0;
        let trial_time = settings.budget.trial_time.0;
        let mut proposal = if baseline {
            self.planner.baseline(id, &self.corpus)
        } else {
            let unfinished: Vec<_> = self
                .unfinished
                .values()
                .map(|trial| &trial.proposal)
                .collect();
            self.planner
                .propose(id, &self.corpus, &unfinished, trial_time)
        };
        if let (Some(time), Some(left)) = (&mut proposal.time, time_left) {
            *time = left.max(trial_time).min(*time);
        }
        PlannedTrial {
            id,
            iteration: self.iteration.number,
            baseline,
            proposal,
            attempt: 1,
        }
    }

    /// Starts the trial, and returns the transaction that records it.
    pub async fn start_trial(
        &mut self,
        trial: PlannedTrial,
        settings: &Settings,
        worker: Worker,
    ) -> Result<Writer> {
        self.check_untouched()?;
        let seed = match trial.proposal.seed {
            Some(test) => self
                .store
                .test(self.campaign, test)
                .await?
                .map(|test| test.ktest),
            None => None,
        };
        let spec = self.rig.trial_spec(
            settings,
            &self.iteration.space,
            &trial.proposal,
            &self.folders.meter(),
            self.folders.data_dir(),
        );
        let running = RunningTrial {
            id: trial.id,
            baseline: trial.baseline,
            started_at: Timestamp::now(),
            trial_time: spec.klee.time.as_secs_f64(),
            configuration: trial.proposal.configuration.clone(),
        };
        let folder = self.folders.create(&trial, spec, seed.as_deref())?;
        let mut writer = self.store.write(self.campaign).await?;
        writer.start_trial(&trial).await?;

        let (id, end) = (trial.id, self.executor.run(folder, self.cancel.clone()));
        self.attempts.spawn(async move {
            let end = end.await;
            drop(worker);
            Attempt { trial: id, end }
        });
        self.running.insert(id, running);
        self.unfinished.insert(id, trial);
        Ok(writer)
    }

    /// Waits for an attempt to end, for ever if none runs. It is safe to cancel.
    pub async fn next_attempt(&mut self) -> Attempt {
        let attempt = match self.attempts.join_next().await {
            Some(Ok(attempt)) => attempt,
            Some(Err(error)) => std::panic::resume_unwind(error.into_panic()),
            None => std::future::pending().await,
        };
        self.running.remove(&attempt.trial);
        attempt
    }

    /// Cancels the running trials, and waits until their processes are gone.
    pub async fn halt(mut self, elapsed: f64) {
        self.cancel.cancel();
        while !self.attempts.is_empty() {
            let attempt = self.next_attempt().await;
            if let Err(error) = self.collect(attempt, elapsed).await {
                tracing::debug!("while cancelling trials: {error}");
            }
        }
    }

    fn check_untouched(&self) -> Result {
        self.rig.touched_file().map_or(Ok(()), |file| {
            Err(CampaignError::Stuck(format!(
                "{} changed while the campaign ran; `resume` goes on if it is still the same build",
                file.display()
            )))
        })
    }
}

async fn checked_rig(
    store: &Store,
    campaign: &StoredCampaign,
    setup: &Setup,
    iteration: &Iteration,
) -> Result<Rig> {
    let settings = setup.settings.clone();
    let rig = unblock(move || Rig::check(&settings)).await?;
    check_continuity(&setup.fingerprint, &rig.fingerprint, &setup.settings)?;
    // The notes lie beside the binary, and can be rebuilt without it.
    if *rig.meter.table() != store.branches(campaign.id).await? {
        return Err(RigError::Rebuilt(setup.settings.target.binary.clone()).into());
    }
    match rig.klee.mismatches(&iteration.space).first() {
        Some(mismatch) => Err(CampaignError::Stuck(format!(
            "{}; take it out with `kleetune refine`, then start the next iteration",
            mismatch.message
        ))),
        None => Ok(rig),
    }
}
