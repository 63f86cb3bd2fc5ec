//! A campaign's searches for lines. They run one after another, in any state of the campaign, and
//! take its workers before its trials do. What goes wrong ends the search, and never the campaign.

use super::Orchestrator;
use crate::campaign::error::Result;
use crate::campaign::reacher::{Reacher, ReacherStep};
use crate::campaign::runner::Runner;
use crate::campaign::{CampaignError, Claim};
use crate::executor::{Halt, executor};
use crate::model::reach::{SearchEnd, SearchNumber};
use crate::sandbox::remove_folder;
use crate::threads::unblock;

impl Orchestrator {
    /// Takes every step that is due, until a search waits for a worker or a run, or none is left.
    pub(super) async fn advance_searches(&mut self) {
        while self.may_have_search {
            let ended = match self.seek_reach_run().await {
                Ok(Some((number, end))) => self.end_search(number, end).await,
                Ok(None) => return,
                Err(error) => Err(error),
            };
            if let Err(error) = ended {
                tracing::error!(
                    campaign = self.campaign.name,
                    "cannot go on with its search: {error}"
                );
                self.halt_search(Halt::Cancel).await;
                self.may_have_search = false;
            }
        }
    }

    /// Says which search has come to which end, if one has.
    async fn seek_reach_run(&mut self) -> Result<Option<(SearchNumber, SearchEnd)>> {
        let (Some(workers), Some(setup)) = (&self.host.workers, &self.campaign.setup) else {
            return Ok(None);
        };
        let reacher = match &mut self.reacher {
            Some(reacher) => reacher,
            None => {
                let (store, campaign) = (&self.host.store, self.campaign.id);
                let search = match store.unfinished_search(campaign).await? {
                    Some(number) => store.search(campaign, number).await?,
                    None => None,
                };
                let Some(search) = search else {
                    self.may_have_search = false;
                    return Ok(None);
                };
                let (number, space) = (search.number, self.iteration.space.clone());
                match Reacher::start(&self.host, &self.campaign, setup, space, search).await {
                    Ok(reacher) => self.reacher.insert(reacher),
                    Err(error) => return Ok(Some((number, failure(&error)))),
                }
            }
        };
        let trials = self.runner.as_ref().map_or(0, Runner::running_count);
        let room = workers.allowed(&setup.settings).saturating_sub(trials);
        let end = reacher.seek(workers, Claim::of(self.campaign.id, &setup.settings), room);
        Ok(end.map(|end| (reacher.number(), end)))
    }

    pub(super) async fn take_reach_step(&mut self, step: ReacherStep) -> Result {
        let Some(reacher) = &mut self.reacher else {
            return Ok(());
        };
        let (search, elapsed) = (reacher.number(), self.clock.seconds());
        let gain = match step {
            ReacherStep::Moved => Ok(None),
            ReacherStep::Offered(worker) => reacher.launch(worker).await.map(|()| None),
            ReacherStep::Ended(number, end) => {
                let gain = reacher.collect(number, end, self.iteration.number, elapsed);
                gain.await.map(Some)
            }
        };
        match (gain, &mut self.runner) {
            (Err(error), _) => self.end_search(search, failure(&error)).await,
            (Ok(None), _) => Ok(()),
            (Ok(Some(gain)), runner) => {
                if let Some(runner) = runner {
                    runner.follow_reach(gain.tests).await?;
                }
                self.notify_of(gain.bugs);
                Ok(())
            }
        }
    }

    /// One that has ended stays as it is.
    pub(super) async fn end_search(&mut self, number: SearchNumber, end: SearchEnd) -> Result {
        let search = match self.reacher.take_if(|it| it.number() == number) {
            Some(mut reacher) => {
                reacher.halt(Halt::Cancel).await;
                Some(reacher.into_search().await)
            }
            None => self.host.store.search(self.campaign.id, number).await?,
        };
        let Some(mut search) = search.filter(|it| it.progress.end.is_none()) else {
            return Ok(());
        };
        if self.host.store.unfinished_search(self.campaign.id).await? == Some(number) {
            // A cancelled job may still be writing there. The next search clears up after it.
            if let Err(error) = self.discard_reach_runs().await {
                tracing::warn!(campaign = self.campaign.name, "{error}");
            }
        }
        search.progress.under_way.clear();
        search.progress.end = Some(end);
        let mut writer = self.host.store.write(self.campaign.id).await?;
        writer
            .update_search(&search, &Vec::from_iter(0..search.goals.len()))
            .await?;
        writer.commit().await?;
        Ok(())
    }

    /// The search goes on when the campaign next advances.
    pub(super) async fn halt_search(&mut self, how: Halt) {
        if let Some(mut reacher) = self.reacher.take() {
            reacher.halt(how).await;
        }
    }

    /// Cancels the runs, also those of an earlier daemon, and deletes all that they have left.
    pub(super) async fn discard_reach_runs(&mut self) -> Result {
        self.halt_search(Halt::Cancel).await;
        let workspace = Reacher::workspace(&self.host, &self.campaign);
        let folder = workspace.folder.clone();
        if let Some(setup) = self
            .campaign
            .setup
            .as_ref()
            .filter(|_| workspace.may_have_jobs())
        {
            executor(&setup.settings.executor, workspace)
                .halt(Halt::Cancel)
                .await;
        }
        unblock(move || remove_folder(&folder).map_err(CampaignError::disk(&folder))).await
    }
}

fn failure(error: &CampaignError) -> SearchEnd {
    SearchEnd::Failed {
        reason: error.to_string(),
    }
}
