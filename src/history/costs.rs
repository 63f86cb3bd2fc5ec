//! The sums of a campaign's cost profiles, which are too large to keep one by one.

use std::collections::BTreeMap;

use crate::analytics::costs::CostSums;
use crate::model::IterationNumber;
use crate::store::{CampaignId, Store, StoreError};

#[derive(Default)]
pub(super) struct RunningCosts {
    generation: u32,
    /// The sequence number of the last run that was added.
    latest: i64,
    iterations: BTreeMap<IterationNumber, CostSums>,
}

impl RunningCosts {
    pub async fn top_up(&mut self, store: &Store, campaign: CampaignId) -> Result<(), StoreError> {
        loop {
            let new = store.cost_profiles(campaign, self.latest).await?;
            let generation = store.generation(campaign).await?;
            if generation != self.generation {
                *self = Self {
                    generation,
                    ..Self::default()
                };
                continue;
            }
            if new.is_empty() {
                return Ok(());
            }
            for run in new {
                self.latest = run.sequence;
                if let Some(profile) = run.profile {
                    let sums = self.iterations.entry(run.iteration).or_default();
                    sums.add(profile);
                }
            }
        }
    }

    /// Of one iteration, or else of all.
    pub fn sums(&self, iteration: Option<IterationNumber>) -> CostSums {
        let mut sums = CostSums::default();
        for (&number, more) in &self.iterations {
            if iteration.is_none_or(|wanted| wanted == number) {
                sums.merge(more);
            }
        }
        sums
    }
}
