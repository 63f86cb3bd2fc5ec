//! The histories that are in memory, topped up from the store when someone asks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Mutex as AsyncMutex;

use super::History;
use super::costs::RunningCosts;
use crate::analytics::costs::CostSums;
use crate::coverage::BranchTable;
use crate::model::{FinishedRun, ForkSite, IterationNumber, TrialId};
use crate::store::{CampaignId, Store, StoreError};
use crate::threads::unblock;

/// Where one trial forked most.
pub type TrialForks = Arc<(TrialId, Vec<ForkSite>)>;

#[derive(Clone)]
pub struct Histories {
    store: Store,
    loaded: Arc<Mutex<HashMap<CampaignId, LoadedHistory>>>,
}

#[derive(Clone)]
struct LoadedHistory {
    history: Arc<AsyncMutex<Option<Arc<History>>>>,
    /// Large and seldom wanted, so they are read on demand. The number is their generation.
    forks: Arc<AsyncMutex<(u32, Vec<TrialForks>)>>,
    costs: Arc<AsyncMutex<RunningCosts>>,
    last_used: Instant,
}

impl Histories {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            loaded: Arc::default(),
        }
    }

    /// The campaign's history with every run that has been stored. It stays in memory for as long
    /// as it is held.
    pub async fn of(&self, campaign: CampaignId) -> Result<Arc<History>, StoreError> {
        self.top_up(campaign, || ()).await
    }

    /// Brings a history that is held up to date, without copying it for its holder's sake.
    pub async fn refresh(
        &self,
        campaign: CampaignId,
        held: &mut Arc<History>,
    ) -> Result<(), StoreError> {
        *held = self.top_up(campaign, || let_go(held)).await?;
        Ok(())
    }

    /// [`Self::refresh`] for the one who has just stored `run` as the campaign's `sequence`th. It is
    /// not read back if it is all that is missing.
    pub async fn add_stored(
        &self,
        campaign: CampaignId,
        held: &mut Arc<History>,
        run: FinishedRun,
        sequence: Option<u32>,
    ) -> Result<(), StoreError> {
        let mut slot = self.touch(campaign).history.lock_owned().await;
        let is_just_before =
            |known: &&mut Arc<History>| sequence == Some(known.run_count() as u32 + 1);
        let Some(known) = slot.as_mut().filter(is_just_before) else {
            drop(slot);
            return self.refresh(campaign, held).await;
        };
        let_go(held);
        Arc::make_mut(known).add(run);
        *held = Arc::clone(known);
        Ok(())
    }

    /// `before_change` is called once nothing can fail any more.
    async fn top_up(
        &self,
        campaign: CampaignId,
        before_change: impl FnOnce(),
    ) -> Result<Arc<History>, StoreError> {
        let mut slot = self.touch(campaign).history.lock_owned().await;
        loop {
            let known = match slot.take() {
                Some(known) => known,
                None => {
                    let generation = self.store.generation(campaign).await?;
                    Arc::new(History::new(
                        generation,
                        self.store.branches(campaign).await?,
                    ))
                }
            };
            let known = slot.insert(known);
            let new = self
                .store
                .finished_runs(campaign, known.run_count())
                .await?;
            // Read last, so that runs which were rewritten or deleted meanwhile are never shown.
            if self.store.generation(campaign).await? != known.generation {
                *slot = None;
            } else if new.is_empty() {
                return Ok(Arc::clone(known));
            } else {
                before_change();
                // The slot goes along, so that the work is kept even if the client has left.
                let top_up = move || {
                    let history = slot.as_mut().expect("it was filled above");
                    new.into_iter()
                        .for_each(|run| Arc::make_mut(history).add(run));
                    Arc::clone(history)
                };
                return Ok(unblock(top_up).await);
            }
        }
    }

    /// The forks of each finished run, in the order they finished.
    pub async fn forks(&self, campaign: CampaignId) -> Result<Vec<TrialForks>, StoreError> {
        let mut slot = self.touch(campaign).forks.lock_owned().await;
        let generation = self.store.generation(campaign).await?;
        if slot.0 != generation {
            *slot = (generation, Vec::new());
        }
        let known = &mut slot.1;
        let new = self.store.fork_sites(campaign, known.len()).await?;
        known.extend(new.into_iter().map(Arc::new));
        Ok(known.clone())
    }

    /// What the finished trials cost: those of one iteration, or else all.
    pub async fn costs(
        &self,
        campaign: CampaignId,
        iteration: Option<IterationNumber>,
    ) -> Result<CostSums, StoreError> {
        let mut costs = self.touch(campaign).costs.lock_owned().await;
        costs.top_up(&self.store, campaign).await?;
        Ok(costs.sums(iteration))
    }

    /// Drops the histories that nobody holds or has asked for lately, and says whose they were.
    pub fn drop_idle(&self, idle_for: Duration) -> Vec<CampaignId> {
        let mut loaded = self.loaded();
        let idle = loaded.extract_if(|_, it| it.last_used.elapsed() >= idle_for && !it.is_held());
        idle.map(|(campaign, _)| campaign).collect()
    }

    fn touch(&self, campaign: CampaignId) -> LoadedHistory {
        let last_used = Instant::now();
        self.loaded()
            .entry(campaign)
            .and_modify(|it| it.last_used = last_used)
            .or_insert_with(|| LoadedHistory {
                history: Arc::default(),
                forks: Arc::default(),
                costs: Arc::default(),
                last_used,
            })
            .clone()
    }

    fn loaded(&self) -> MutexGuard<'_, HashMap<CampaignId, LoadedHistory>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A history with no other holder can grow in place.
fn let_go(held: &mut Arc<History>) {
    *held = Arc::new(History::new(0, BranchTable::default()));
}

impl LoadedHistory {
    fn is_held(&self) -> bool {
        self.history.try_lock().map_or(true, |history| {
            history.as_ref().is_some_and(|it| Arc::strong_count(it) > 1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::fixtures::{add_trial, campaign_in_new_store};

    #[tokio::test]
    async fn readers_share_one_copy_of_each_trial() {
        let (_folder, store, campaign) = campaign_in_new_store().await;
        let histories = Histories::new(store.clone());
        add_trial(&store, campaign, 2).await;
        let earlier = histories.of(campaign).await.unwrap();

        add_trial(&store, campaign, 1).await;
        let later = histories.of(campaign).await.unwrap();

        assert_eq!((earlier.trials.len(), later.trials.len()), (1, 2));
        assert!(Arc::ptr_eq(&earlier.trials[0], &later.trials[1]));
        let order: Vec<_> = later.in_finishing_order().map(|it| it.id.0).collect();
        assert_eq!(order, [2, 1]);
    }

    #[tokio::test]
    async fn a_history_with_one_holder_grows_in_place() {
        let (_folder, store, campaign) = campaign_in_new_store().await;
        let histories = Histories::new(store.clone());
        let mut held = histories.of(campaign).await.unwrap();
        let place = Arc::as_ptr(&held) as usize;

        add_trial(&store, campaign, 1).await;
        histories.refresh(campaign, &mut held).await.unwrap();

        assert_eq!((held.trials.len(), Arc::as_ptr(&held) as usize), (1, place));
    }

    #[tokio::test]
    async fn a_run_that_is_handed_over_counts_once_and_after_all_before_it() {
        let (_folder, store, campaign) = campaign_in_new_store().await;
        let histories = Histories::new(store.clone());
        let mut held = histories.of(campaign).await.unwrap();
        for id in 1..=3 {
            add_trial(&store, campaign, id).await;
        }
        let runs = store.finished_runs(campaign, 0).await.unwrap();

        let mut counts = Vec::new();
        for sequence in [1, 3, 3] {
            let run = runs[sequence as usize - 1].clone();
            let added = histories.add_stored(campaign, &mut held, run, Some(sequence));
            added.await.unwrap();
            counts.push(held.trials.len());
        }

        assert_eq!(counts, [1, 3, 3]);
    }

    #[tokio::test]
    async fn a_retracted_trial_leaves_the_history_and_the_forks() {
        let (_folder, store, campaign) = campaign_in_new_store().await;
        let histories = Histories::new(store.clone());
        add_trial(&store, campaign, 1).await;
        histories.of(campaign).await.unwrap();
        histories.forks(campaign).await.unwrap();

        let mut writer = store.write(campaign).await.unwrap();
        writer.retract_trials(&[TrialId(1)]).await.unwrap();
        writer.commit().await.unwrap();
        add_trial(&store, campaign, 2).await;

        let (history, forks) = (
            histories.of(campaign).await.unwrap(),
            histories.forks(campaign).await.unwrap(),
        );
        assert_eq!(
            (history.trials.len(), history.trials[0].id),
            (1, TrialId(2))
        );
        assert_eq!((forks.len(), forks[0].0), (1, TrialId(2)));
    }

    #[tokio::test]
    async fn a_history_is_dropped_once_it_is_neither_held_nor_used_and_loads_again() {
        let (_folder, store, campaign) = campaign_in_new_store().await;
        let histories = Histories::new(store.clone());
        add_trial(&store, campaign, 1).await;
        let held = histories.of(campaign).await.unwrap();
        let trial = Arc::downgrade(&held.trials[0]);

        assert_eq!(histories.drop_idle(Duration::ZERO), []);
        drop(held);
        assert_eq!(histories.drop_idle(Duration::MAX), []);
        assert_eq!(histories.drop_idle(Duration::ZERO), [campaign]);

        assert!(trial.upgrade().is_none());
        assert_eq!(histories.of(campaign).await.unwrap().trials.len(), 1);
    }
}
