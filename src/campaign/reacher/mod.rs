//! Carries out one search for lines, whatever the state of its campaign.
//!
//! Like a runner it is built from the store, so starting a search and resuming it are one path.

mod kit;
mod launch;
mod results;

use std::future::{pending, ready};
use std::pin::Pin;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use kit::SearchKit;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::error::{Obstacle, Result};
use super::live::CampaignClock;
use super::runner::CampaignFolders;
use super::workers::Worker;
use super::{Claim, Host, ReachTarget, Workers};
use crate::coverage::BranchSet;
use crate::executor::{AttemptEnd, ClusterJobs, Executor, Halt, JobWorkspace, executor};
use crate::model::reach::{ReachHindrance, ReachSearch, SearchEnd, SearchNumber};
use crate::model::{BranchOrigin, IterationNumber};
use crate::reach::{ReachMeans, Wayfinder, is_open, next_step};
use crate::space::Space;
use crate::store::{CampaignId, Setup, StoredCampaign};
use crate::threads::unblock;
use crate::tuner::Corpus;

/// Something that a reacher was waiting for.
pub(super) enum ReacherStep {
    /// The attempt of this number.
    Ended(u32, AttemptEnd),
    Offered(Worker),
    /// A cluster's jobs have moved on.
    Moved,
}

pub(super) struct Reacher {
    host: Host,
    campaign: CampaignId,
    space: Arc<Space>,
    search: ReachSearch,
    kit: Arc<SearchKit>,
    corpus: Corpus,
    /// The campaign's Acc, as far as the corpus accounts for it.
    known_acc: u32,
    executor: Box<dyn Executor>,
    /// Present on a cluster.
    jobs: Option<watch::Receiver<ClusterJobs>>,
    attempts: JoinSet<(u32, AttemptEnd)>,
    /// Dropping it gives up the place in the queue for workers.
    wanted: Option<Pin<Box<dyn Future<Output = Worker> + Send + Sync>>>,
    clock: CampaignClock,
    /// What the clock must show at least. A cluster's short jobs can pass unseen.
    least_elapsed: f64,
    /// Since a run last finished.
    interruptions: u32,
}

impl Reacher {
    /// Apart from the trials', so that neither takes the other's files or jobs for strays.
    pub fn workspace(host: &Host, campaign: &StoredCampaign) -> JobWorkspace {
        let JobWorkspace { folder, job_name } = host.workspace(campaign);
        JobWorkspace {
            folder: folder.join("reach"),
            job_name: format!("{job_name}-reach"),
        }
    }

    pub async fn start(
        host: &Host,
        campaign: &StoredCampaign,
        setup: &Setup,
        space: Arc<Space>,
        search: ReachSearch,
    ) -> Result<Self> {
        let mut clock = CampaignClock::stopped_at(search.progress.elapsed);
        clock.run_if(true);
        let target =
            ReachTarget::load(&*host.histories.of(campaign.id).await?, setup, &space).await?;
        let workspace = Self::workspace(host, campaign);
        let (kit, search) = {
            let (workspace, data_dir) = (workspace.clone(), host.data_dir.clone());
            unblock(move || {
                (
                    SearchKit::make(target, &search, &workspace, data_dir),
                    search,
                )
            })
            .await
        };

        let executor = executor(&setup.settings.executor, workspace);
        let mut reacher = Self {
            host: host.clone(),
            campaign: campaign.id,
            space,
            least_elapsed: search.progress.elapsed,
            search,
            kit: Arc::new(kit?),
            corpus: Corpus::default(),
            known_acc: 0,
            jobs: executor.jobs(),
            executor,
            attempts: JoinSet::new(),
            wanted: None,
            clock,
            interruptions: 0,
        };
        reacher.load_corpus().await?;
        reacher.recover()?;
        reacher.give_up_functions_without_module();
        Ok(reacher)
    }

    /// By the whole campaign.
    async fn covered(&self) -> Result<BranchSet> {
        let history = self.host.histories.of(self.campaign).await?;
        Ok(history.tally.covered.clone())
    }

    async fn load_corpus(&mut self) -> Result {
        self.known_acc = self.covered().await?.len();
        let mut corpus = Corpus::default();
        let tests = self
            .host
            .store
            .for_each_seed(self.campaign, IterationNumber(0), |test| corpus.add(test));
        tests.await?;
        self.corpus = corpus;
        Ok(())
    }

    /// The warnings can still be sought from `main`.
    fn give_up_functions_without_module(&mut self) {
        let Err(cause) = &self.kit.from_functions else {
            return;
        };
        for (goal, standing) in self.search.goals.iter().zip(&mut self.search.standings) {
            if goal.function.is_some()
                && !std::mem::replace(&mut standing.from_function.is_over, true)
            {
                standing
                    .hindrances
                    .push(ReachHindrance::Failure(cause.to_string()));
            }
        }
    }

    /// Adopts an earlier daemon's runs that are under way or have finished, and forgets its others.
    fn recover(&mut self) -> Result {
        let attempts = std::mem::take(&mut self.search.progress.under_way);
        let folders: Vec<_> = attempts
            .iter()
            .map(|it| self.kit.folder_of(&self.search, it.number))
            .collect();
        let mut adopted = self.executor.adopt(&folders).map_err(Obstacle::JobsLost)?;
        let mut kept = Vec::new();
        for (attempt, folder) in attempts.into_iter().zip(folders) {
            let finished = || {
                let end = AttemptEnd::Finished(CampaignFolders::result_in(&folder)?);
                Some(Box::pin(ready(end)) as BoxFuture<_>)
            };
            if let Some(running) = adopted.remove(&folder).or_else(finished) {
                let number = attempt.number;
                self.attempts.spawn(async move { (number, running.await) });
                self.search.progress.under_way.push(attempt);
                kept.push(folder);
            }
        }
        self.kit.keep_only(&kept);
        Ok(())
    }

    pub fn number(&self) -> SearchNumber {
        self.search.number
    }

    /// The workers that it has or waits for.
    pub fn worker_count(&self) -> u32 {
        self.attempts.len() as u32 + u32::from(self.wanted.is_some())
    }

    /// Works toward one more run if it may have `room` at once, and says so if the search is at its end.
    pub fn seek(&mut self, workers: &Workers, claim: Claim, room: u32) -> Option<SearchEnd> {
        // Waiting for a worker or in a cluster's queue takes nothing from its time.
        let is_started = |jobs: &watch::Receiver<ClusterJobs>| {
            jobs.borrow().values().any(|job| !job.is_queued())
        };
        self.clock
            .run_if(!self.attempts.is_empty() && self.jobs.as_ref().is_none_or(is_started));
        self.search.progress.elapsed = self.clock.seconds().max(self.least_elapsed);
        let (search, means) = (&self.search, self.means());
        if search.progress.has_looked
            && !(0..search.goals.len()).any(|goal| is_open(search, goal, means))
        {
            return Some(SearchEnd::Done);
        }
        if search.progress.has_looked && search.seconds_left() == 0.0 {
            self.wanted = None;
            self.executor.withdraw_queued();
            return self.attempts.is_empty().then_some(SearchEnd::TimeOver);
        }
        if self.attempts.len() as u32 >= room || next_step(search, means).is_none() {
            self.wanted = None;
        } else if self.wanted.is_none() {
            self.wanted = Some(match self.jobs {
                Some(_) => Box::pin(ready(Worker::ELSEWHERE)),
                None => Box::pin(workers.take(claim)),
            });
        }
        None
    }

    fn means(&self) -> ReachMeans {
        let seeds = || {
            self.corpus
                .tests()
                .iter()
                .filter(|_| self.space.whole_seed().is_some())
        };
        ReachMeans {
            inputs: self.kit.target.command.inputs,
            has_seeds: seeds().next().is_some(),
            has_unbounded_seeds: seeds().any(|it| it.origin != BranchOrigin::Klee),
        }
    }

    fn wayfinder(&self) -> Wayfinder<'_> {
        Wayfinder::new(self.kit.graph.as_ref(), self.corpus.tests())
    }

    /// Waits until there is something to do. It is safe to cancel.
    pub async fn next_step(&mut self) -> ReacherStep {
        let moved = async {
            match &mut self.jobs {
                Some(jobs) => jobs.changed().await.ok(),
                None => None,
            }
        };
        let offered = async { Some(self.wanted.as_mut()?.await) };
        let step = tokio::select! {
            biased;
            Some(ended) = self.attempts.join_next() => {
                let (number, end) = ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
                ReacherStep::Ended(number, end)
            }
            Some(()) = moved => ReacherStep::Moved,
            Some(worker) = offered => ReacherStep::Offered(worker),
            else => pending().await,
        };
        self.wanted
            .take_if(|_| matches!(step, ReacherStep::Offered(_)));
        step
    }

    /// Ends its runs, and waits until their local processes are gone. What they leave is found again.
    pub async fn halt(&mut self, how: Halt) {
        self.wanted = None;
        self.executor.halt(how).await;
        while self.attempts.join_next().await.is_some() {}
    }

    /// The search, with how near it has come to each goal that it has not reached.
    pub async fn into_search(mut self) -> ReachSearch {
        unblock(move || {
            let (search, wayfinder) = (&self.search, self.wayfinder());
            let table = self.kit.target.toolchain.meter.table();
            let missed = (0..search.goals.len()).filter(|it| !search.is_reached(*it));
            let nearest: Vec<_> = missed
                .map(|goal| (goal, wayfinder.nearest(search, goal, table)))
                .collect();
            for (goal, nearest) in nearest {
                self.search.standings[goal].nearest = nearest;
            }
            self.search
        })
        .await
    }
}
