//! Runs one iteration's trials for as long as the campaign runs without a break.
//!
//! A runner is built from the store each time, so resuming, restarting the daemon and starting an
//! iteration are one and the same path, and each checks the target and KLEE again.

mod alarm;
mod engines;
mod folders;
mod intake;
mod mutation;
mod offer;
mod repeats;
mod results;
mod seeds;
mod sharing;
mod single;
mod suspicion;
mod under_way;

use std::collections::{BTreeMap, HashMap};
use std::future::pending;
use std::path::PathBuf;
use std::sync::Arc;

pub use folders::CampaignFolders;
use offer::Intake;
pub(super) use offer::Offer;
use sharing::TimeSharing;
use tokio::sync::watch;
use tokio::task::{JoinError, JoinSet};

use super::error::{Obstacle, Result};
use super::live::{RunningMutation, RunningTrial};
use super::subject::RunSubject;

use super::fingerprint::{self, Discontinuity};
use super::workers::Worker;
use super::{Host, Toolchain, ToolchainError};
use crate::coverage::Meter;
use crate::executor::{AttemptEnd, ClusterJobs, Executor, Halt, executor};
use crate::history::{Histories, History, HistoryEntry};
use crate::model::{BugReport, FinishedTrial, TrialId};
use crate::run::RunFolder;
use crate::settings::{Settings, SingleRun};
use crate::space::Space;
use crate::store::{
    CampaignId, Fingerprint, Iteration, PlannedMutation, PlannedTrial, RunId, Setup, Store,
    StoredCampaign,
};
use crate::threads::unblock;
use crate::toolchain::OptionMismatch;
use crate::tuner::{Corpus, Planner};

/// How one attempt at a run ended.
pub(super) struct Attempt {
    subject: RunSubject,
    folder: RunFolder,
    ending: AttemptEnd,
    /// Absent for one that an earlier daemon ran.
    worker: Option<Worker>,
}

/// Something that a runner was waiting for.
pub(super) enum RunnerStep {
    Ended(Attempt),
    /// A cluster's jobs have moved on.
    Moved,
    Offered(Offer),
}

pub(super) struct Runner {
    store: Store,
    campaign: CampaignId,
    name: String,
    iteration: Iteration,
    toolchain: Toolchain,
    /// What the last engine that is left would reject of the space.
    mismatch: Option<OptionMismatch>,
    folders: CampaignFolders,
    /// Hidden from the target.
    data_dir: PathBuf,
    executor: Box<dyn Executor>,
    /// Present on a cluster.
    jobs: Option<watch::Receiver<ClusterJobs>>,
    planner: Planner,
    corpus: Corpus,
    histories: Histories,
    /// Of the whole campaign, with every trial that this runner has stored.
    history: Arc<History>,
    /// Those that the orchestrator has yet to pass on.
    new_bugs: Vec<BugReport>,
    unfinished: BTreeMap<TrialId, PlannedTrial>,
    /// Those of the unfinished trials that have a worker.
    running: BTreeMap<TrialId, Arc<RunningTrial>>,
    unfinished_mutations: BTreeMap<RunId, PlannedMutation>,
    /// Those of them that have a worker.
    mutating: BTreeMap<RunId, RunningMutation>,
    sharing: TimeSharing,
    single_run: Option<SingleRun>,
    /// Whether the budget allows another trial. If not, a free worker can only go to mutation.
    pub has_trials_left: bool,
    intake: Intake,
    /// Kept until the campaign has queued for its next, or a lesser priority would get it meanwhile.
    freed: Option<Worker>,
    attempts: JoinSet<Attempt>,
    /// Since a trial last finished.
    failed_attempts: HashMap<RunSubject, u32>,
    check: Option<suspicion::FailureCheck>,
    /// How many trials had finished when a check last found the machine sound.
    cleared: usize,
    /// The same for each engine.
    engines_cleared: HashMap<String, usize>,
    /// Whether a check has found the machine broken, so that no further failure is stored.
    is_broken: bool,
    /// Failures from before this runner, when nothing had ever worked.
    unproven: Vec<TrialId>,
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
        let history = host.histories.of(campaign.id).await?;
        let mut toolchain = checked_toolchain(&history, setup, &iteration.space).await?;
        let mismatch = toolchain.engines.take_out_mismatched(&iteration.space);
        let space = toolchain
            .engines
            .narrow(&iteration.space)
            .map_err(ToolchainError::from)?;
        toolchain.fingerprint.engines_out = toolchain.engines.out_of(&iteration.space);

        let tuner = &setup.settings.tuner;
        let since = Self::first_remembered(tuner, iteration.number);
        let mut planner = Planner::new(
            tuner,
            Arc::new(space),
            &history.branches,
            Some(&setup.settings.target),
        )
        .map_err(Obstacle::Tuner)?;
        // In the order they finished, as the tuner saw them then.
        for entry in history.entries() {
            match entry {
                HistoryEntry::Trial(trial) if trial.iteration >= since => planner.observe(trial),
                HistoryEntry::Other(other) if other.run.iteration >= since => {
                    planner.observe_other(&other.run);
                }
                _ => {}
            }
        }
        let corpus = Self::load_corpus(&store, campaign.id, since).await?;
        let mutations = store.unfinished_mutations(campaign.id).await?;
        let sharing = match iteration.space.mutation.is_off() {
            true => TimeSharing::default(),
            false => TimeSharing::of(&history, iteration.number),
        };

        let unfinished = store.unfinished_trials(campaign.id).await?;
        let workspace = host.workspace(campaign);
        let folders = CampaignFolders::new(&workspace);
        let executor = executor(&setup.settings.executor, workspace);
        let unproven = alarm::failures_before_any_success(
            &history.trials,
            history.of_iteration(iteration.number),
        );
        let mut runner = Self {
            mismatch,
            store,
            campaign: campaign.id,
            name: campaign.name.clone(),
            iteration: iteration.clone(),
            toolchain,
            folders,
            data_dir: host.data_dir.clone(),
            jobs: executor.jobs(),
            executor,
            planner,
            corpus,
            histories: host.histories.clone(),
            history,
            new_bugs: Vec::new(),
            freed: None,
            unfinished: unfinished
                .into_iter()
                .map(|trial| (trial.id, trial))
                .collect(),
            running: BTreeMap::new(),
            unfinished_mutations: mutations.into_iter().map(|it| (it.run, it)).collect(),
            mutating: BTreeMap::new(),
            sharing,
            single_run: setup.settings.single_run.clone(),
            has_trials_left: true,
            intake: Intake::Closed,
            attempts: JoinSet::new(),
            failed_attempts: HashMap::new(),
            check: None,
            cleared: host.store.cleared_trials(campaign.id).await?,
            engines_cleared: HashMap::new(),
            is_broken: false,
            unproven,
        };
        let left_over = runner.recover(setup.settings.budget.trial_time.0)?;
        Ok((runner, left_over))
    }

    pub fn check_space(&self) -> Result {
        self.mismatch.as_ref().map_or(Ok(()), |mismatch| {
            Err(Obstacle::UnknownToKlee(mismatch.clone()).into())
        })
    }

    pub fn fingerprint(&self) -> &Fingerprint {
        &self.toolchain.fingerprint
    }

    pub fn history(&self) -> Arc<History> {
        Arc::clone(&self.history)
    }

    pub fn take_new_bugs(&mut self) -> Vec<BugReport> {
        std::mem::take(&mut self.new_bugs)
    }

    fn finished_in_iteration(&self) -> &[Arc<FinishedTrial>] {
        self.history.of_iteration(self.iteration.number)
    }

    /// Waits until there is something to do, for ever if nothing is under way. It is safe to cancel.
    pub async fn next_step(&mut self) -> RunnerStep {
        tokio::select! {
            biased;
            Some(ended) = self.attempts.join_next() => RunnerStep::Ended(self.release(ended)),
            () = moved(self.jobs.as_mut()) => {
                self.follow_jobs();
                RunnerStep::Moved
            }
            offer = self.intake.next_offer() => RunnerStep::Offered(offer),
        }
    }

    fn release(&mut self, ended: std::result::Result<Attempt, JoinError>) -> Attempt {
        let mut attempt =
            ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        match attempt.subject {
            RunSubject::Trial(trial) => drop(self.running.remove(&trial)),
            RunSubject::Mutation(run) => drop(self.mutating.remove(&run)),
        }
        self.freed = attempt.worker.take();
        attempt
    }

    /// Ends the running trials, and waits until their local processes and the tuner's are gone.
    pub async fn halt(mut self, how: Halt, elapsed: f64) -> Vec<BugReport> {
        self.intake = Intake::Closed;
        self.executor.halt(how).await;
        while let Some(ended) = self.attempts.join_next().await {
            let attempt = self.release(ended);
            if let Err(error) = self.collect(attempt, elapsed).await {
                tracing::debug!("while cancelling trials: {error}");
            }
        }
        self.planner.close(&self.corpus).await;
        self.new_bugs
    }
}

async fn moved(jobs: Option<&mut watch::Receiver<ClusterJobs>>) {
    if let Some(jobs) = jobs
        && jobs.changed().await.is_ok()
    {
        return;
    }
    pending::<()>().await;
}

/// The campaign's tools and target, if they are those that its branches were measured with.
/// A build that has changed is out, unless it is the last of the space.
pub async fn checked_toolchain(
    history: &History,
    setup: &Setup,
    space: &Space,
) -> Result<Toolchain> {
    let settings = setup.settings.clone();
    let mut toolchain = unblock(move || Toolchain::check(&settings)).await?;
    toolchain
        .fingerprint
        .machines
        .clone_from(&setup.fingerprint.machines);
    fingerprint::check_target(&setup.fingerprint, &toolchain.fingerprint, &setup.settings)?;
    for (name, change) in fingerprint::check_klees(&setup.fingerprint, &mut toolchain.fingerprint)?
    {
        if !toolchain.engines.take_out(&name, &change, space) {
            return Err(change.into());
        }
    }
    if *toolchain.meter.table() != *history.branches {
        // The campaign may name generated sources by the paths in their `#line`.
        let Settings { target, engine, .. } = setup.settings.clone();
        let meter = move || Meter::with_recorded_paths(&target.binary, engine.gcov.as_deref());
        let meter = unblock(meter).await.map_err(ToolchainError::from)?;
        let meter = meter.within(&setup.settings.coverage);
        toolchain.meter = meter.map_err(ToolchainError::from)?;
    }
    // The notes lie beside the binary, and can be rebuilt without it.
    if *toolchain.meter.table() != *history.branches {
        return Err(Discontinuity::Rebuilt(setup.settings.target.binary.clone()).into());
    }
    Ok(toolchain)
}
