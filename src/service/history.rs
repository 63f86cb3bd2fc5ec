//! Each campaign's finished trials in memory, topped up from the store when someone asks.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::{Result, Service};
use crate::analytics::{Figures, Tally, figures};
use crate::campaign::unblock;
use crate::coverage::BranchTable;
use crate::model::{FinishedTrial, IterationNumber, TrialId};
use crate::store::{CampaignId, StoredCampaign};

/// Enough for a curve a few centimetres wide.
const SPARKLINE_POINTS: usize = 40;

pub(super) type Histories = Mutex<HashMap<CampaignId, Arc<Mutex<Option<Arc<History>>>>>>;

/// A campaign's results at one moment.
#[derive(Clone)]
pub(super) struct History {
    pub generation: u32,
    /// In the order of their ids.
    pub trials: Vec<Arc<FinishedTrial>>,
    pub branches: Arc<BranchTable>,
    pub tally: Tally,
    by_iteration: HashMap<IterationNumber, Tally>,
    /// Acc as each trial finished.
    acc: Vec<Option<u32>>,
}

impl History {
    fn new(generation: u32, branches: BranchTable) -> Self {
        Self {
            generation,
            trials: Vec::new(),
            branches: Arc::new(branches),
            tally: Tally::default(),
            by_iteration: HashMap::new(),
            acc: Vec::new(),
        }
    }

    fn add(&mut self, trial: Arc<FinishedTrial>) {
        self.tally.add(&trial);
        self.by_iteration
            .entry(trial.iteration)
            .or_default()
            .add(&trial);
        self.acc.push(self.tally.acc());
        let position = self.trials.partition_point(|other| other.id < trial.id);
        self.trials.insert(position, trial);
    }

    /// Acc at even steps through the trials, or nothing if an import leaves it unknown.
    pub fn sparkline(&self) -> Vec<u32> {
        let steps = self
            .acc
            .chunks(self.acc.len().div_ceil(SPARKLINE_POINTS).max(1));
        steps
            .map(|step| *step.last()?)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    pub fn of_iteration(&self, iteration: IterationNumber) -> &[Arc<FinishedTrial>] {
        let start = self
            .trials
            .partition_point(|trial| trial.iteration < iteration);
        let end = self
            .trials
            .partition_point(|trial| trial.iteration <= iteration);
        &self.trials[start..end]
    }

    pub fn figures_of(&self, iteration: IterationNumber) -> Figures {
        let tally = self.by_iteration.get(&iteration);
        tally.map_or_else(|| figures(&[]), Tally::figures)
    }

    pub fn trial(&self, id: TrialId) -> Option<&Arc<FinishedTrial>> {
        self.trials
            .binary_search_by_key(&id, |trial| trial.id)
            .ok()
            .map(|index| &self.trials[index])
    }
}

impl Service {
    pub(super) async fn history(&self, campaign: &StoredCampaign) -> Result<Arc<History>> {
        let slot = Arc::clone(self.histories.lock().await.entry(campaign.id).or_default());
        let mut slot = slot.lock_owned().await;
        let history = match slot.take_if(|known| known.generation == campaign.generation) {
            Some(known) => known,
            None => Arc::new(History::new(
                campaign.generation,
                self.store().branches(campaign.id).await?,
            )),
        };
        let known = slot.insert(history).trials.len();
        let new = self.store().finished_trials(campaign.id, known).await?;
        // The slot goes along, so that the work is kept even if the client has left.
        let top_up = move || {
            let history = slot.as_mut().expect("it was filled above");
            new.into_iter()
                .for_each(|trial| Arc::make_mut(history).add(trial));
            Arc::clone(history)
        };
        Ok(unblock(top_up).await)
    }
}
