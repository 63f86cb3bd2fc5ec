//! Each campaign's finished trials in memory, topped up from the store when someone asks.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::{Result, Service};
use crate::analytics::{Figures, figures};
use crate::campaign::unblock;
use crate::coverage::{BranchSet, BranchTable};
use crate::store::{CampaignId, StoredCampaign};
use crate::trial::{FinishedTrial, IterationNumber, TrialId};

/// Enough for a curve a few centimetres wide.
const SPARKLINE_POINTS: usize = 40;

pub(super) type Histories = Mutex<HashMap<CampaignId, Arc<Mutex<Option<Arc<History>>>>>>;

/// A campaign's results at one moment.
pub(super) struct History {
    pub generation: u32,
    /// In the order of their ids.
    pub trials: Vec<Arc<FinishedTrial>>,
    pub branches: Arc<BranchTable>,
    /// The branches that any trial is known to have covered.
    pub covered: BranchSet,
    pub figures: Figures,
    by_iteration: HashMap<IterationNumber, Figures>,
    pub sparkline: Vec<u32>,
}

impl History {
    fn new(
        generation: u32,
        mut trials: Vec<Arc<FinishedTrial>>,
        branches: Arc<BranchTable>,
    ) -> Self {
        trials.sort_by_key(|trial| trial.id);
        let iterations = trials.chunk_by(|one, other| one.iteration == other.iteration);
        Self {
            generation,
            branches,
            covered: BranchSet::union_of(trials.iter().filter_map(|trial| trial.branches.as_ref())),
            figures: figures(&trials),
            by_iteration: iterations
                .map(|trials| (trials[0].iteration, figures(trials)))
                .collect(),
            sparkline: sparkline(&trials),
            trials,
        }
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
        self.by_iteration
            .get(&iteration)
            .copied()
            .unwrap_or_else(|| figures(&[]))
    }

    pub fn trial(&self, id: TrialId) -> Option<&Arc<FinishedTrial>> {
        self.trials
            .binary_search_by_key(&id, |trial| trial.id)
            .ok()
            .map(|index| &self.trials[index])
    }
}

/// Acc at even steps through the trials, or nothing if an import leaves it unknown.
fn sparkline(trials: &[Arc<FinishedTrial>]) -> Vec<u32> {
    let mut covered = Some(BranchSet::new());
    let steps = trials.chunks(trials.len().div_ceil(SPARKLINE_POINTS).max(1));
    let points = steps.map(|step| {
        let sets: Option<Vec<_>> = step.iter().map(|trial| trial.branches.as_ref()).collect();
        covered = covered
            .take()
            .zip(sets)
            .map(|(covered, sets)| &covered | &BranchSet::union_of(sets));
        covered
            .as_ref()
            .map(BranchSet::len)
            .or(step.last()?.stated_acc)
    });
    points.collect::<Option<_>>().unwrap_or_default()
}

impl Service {
    pub(super) async fn history(&self, campaign: &StoredCampaign) -> Result<Arc<History>> {
        let slot = Arc::clone(self.histories.lock().await.entry(campaign.id).or_default());
        let mut slot = slot.lock().await;
        let known = slot
            .clone()
            .filter(|known| known.generation == campaign.generation);
        let mut trials = self
            .store()
            .finished_trials(
                campaign.id,
                known.as_ref().map_or(0, |known| known.trials.len()),
            )
            .await?;
        let branches = match known {
            Some(known) if trials.is_empty() => return Ok(known),
            Some(known) => {
                trials.splice(..0, known.trials.iter().cloned());
                Arc::clone(&known.branches)
            }
            None => Arc::new(self.store().branches(campaign.id).await?),
        };
        let generation = campaign.generation;
        let history = Arc::new(unblock(move || History::new(generation, trials, branches)).await);
        *slot = Some(Arc::clone(&history));
        Ok(history)
    }
}
