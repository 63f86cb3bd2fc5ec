//! Runs analyses off the runtime, once for each version of the data however many ask.

use std::sync::Arc;

use super::cache::{DataVersion, Scope};
use super::{Queries, QueryError, Result};
use crate::analytics::Snapshot;
use crate::model::Contributions;
use crate::store::StoredCampaign;
use crate::threads::{QUICK, SLOW, Threads};

impl Queries {
    /// The result of `analysis` on the trials as they are now. `key` holds whatever else it
    /// depends on, so that equal keys with one result type mean equal results.
    pub(super) async fn analyse<T: Send + Sync + 'static>(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        key: impl Into<String>,
        analysis: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        self.analyse_again(campaign, scope, key, |snapshot, _| analysis(snapshot))
            .await
    }

    /// Like [`Self::analyse`], for an analysis that may take seconds.
    pub(super) async fn analyse_slowly<T: Send + Sync + 'static>(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        key: impl Into<String>,
        analysis: impl FnOnce(&Snapshot) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        self.analyse_on(&SLOW, campaign, scope, key, |snapshot, _| {
            analysis(snapshot)
        })
        .await
    }

    /// Like [`Self::analyse`], for an analysis that can build on its result for fewer of the trials.
    pub(super) async fn analyse_again<T: Send + Sync + 'static>(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        key: impl Into<String>,
        analysis: impl FnOnce(&Snapshot, Option<&T>) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        self.analyse_on(&QUICK, campaign, scope, key, analysis)
            .await
    }

    async fn analyse_on<T: Send + Sync + 'static>(
        &self,
        threads: &Threads,
        campaign: &StoredCampaign,
        scope: Scope,
        key: impl Into<String>,
        analysis: impl FnOnce(&Snapshot, Option<&T>) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        let slot = self.analyses.slot::<T>(campaign.id, scope, key.into());
        // Those who wait here take their snapshot afterwards, and so share one run on the newest data.
        let mut slot = slot.lock_owned().await;
        let (version, snapshot) = self.versioned_snapshot(campaign, scope).await?;
        if let Some((cached, result)) = &*slot
            && *cached == version
            && let Ok(result) = Arc::clone(result).downcast()
        {
            return Ok(result);
        }
        // The slot goes along, so that the result is kept even if the client has left.
        let running = threads.run(move || {
            let earlier = slot
                .as_ref()
                .filter(|(cached, _)| cached.generation == version.generation)
                .and_then(|(_, result)| result.downcast_ref());
            let result = Arc::new(analysis(&snapshot, earlier));
            *slot = Some((version, result.clone()));
            result
        });
        Ok(running.await?)
    }

    pub async fn snapshot(&self, campaign: &StoredCampaign, scope: Scope) -> Result<Snapshot> {
        Ok(self.versioned_snapshot(campaign, scope).await?.1)
    }

    async fn versioned_snapshot(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
    ) -> Result<(DataVersion, Snapshot)> {
        let history = self.history(campaign).await?;
        let (iteration, trials) = match scope.iteration {
            Some(number) => {
                let iterations = self.store().iterations(campaign.id).await?;
                let iteration = iterations
                    .into_iter()
                    .find(|iteration| iteration.number == number);
                let missing = || QueryError::NoIteration {
                    campaign: campaign.name.clone(),
                    number,
                };
                (iteration.ok_or_else(missing)?, history.of_iteration(number))
            }
            None => (
                self.store().latest_iteration(campaign.id).await?,
                &history.trials[..],
            ),
        };
        let contributions = match scope.iteration {
            Some(_) => Contributions::default(),
            None => history.contributions.clone(),
        };
        let version = DataVersion {
            contributions: contributions.len(),
            generation: history.generation,
            trials: trials.len(),
            space: iteration.number,
        };
        let branches = Arc::clone(&history.branches);
        Ok((
            version,
            Snapshot {
                contributions,
                space: iteration.space,
                trials: trials.to_vec(),
                branches,
                seed: campaign.seed,
            },
        ))
    }
}

/// Runs work on the analysis threads. A panic fails this request and nothing else.
pub(super) async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    Ok(QUICK.run(work).await?)
}
