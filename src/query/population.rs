//! The index of a campaign's trials, which progress, groups and comparisons all read.

use std::sync::Arc;

use super::analysis::compute;
use super::{Queries, Result, Scope};
use crate::analytics::groups::{GroupRule, Members, Population};
use crate::analytics::progress::{Progress, progress};
use crate::store::StoredCampaign;

/// A campaign's trials, and those of them that a request is about.
pub(super) struct Scoped<'a> {
    pub population: &'a Population,
    pub scope: Members,
}

impl<'a> Scoped<'a> {
    fn new(population: &'a Population, scope: Scope) -> Self {
        Self {
            population,
            scope: population.scope(scope.iteration),
        }
    }

    pub fn select(&self, rule: &GroupRule) -> Members {
        self.population.select(rule, &self.scope)
    }
}

impl Queries {
    pub async fn progress(&self, name: &str, scope: Scope) -> Result<Arc<Progress>> {
        let campaign = self.campaign(name).await?;
        self.ask_cached(&campaign, scope, "", move |trials| {
            progress(trials.population, scope.iteration)
        })
        .await
    }

    /// Answers a question that takes milliseconds once the trials are indexed.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        question: impl FnOnce(&Scoped) -> T + Send + 'static,
    ) -> Result<T> {
        let population = self.population(campaign, scope).await?;
        compute(move || question(&Scoped::new(&population, scope))).await
    }

    /// Like [`Self::ask`], and keeps the answer until a trial finishes. See [`Self::analyse`].
    pub(super) async fn ask_cached<T: Send + Sync + 'static>(
        &self,
        campaign: &StoredCampaign,
        scope: Scope,
        key: &str,
        question: impl FnOnce(&Scoped) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        let population = self.population(campaign, scope).await?;
        let key = format!("{scope:?} {key}");
        self.analyse(campaign, Scope::default(), key, move |snapshot| {
            // The answer is kept as that for `snapshot`, which may have a run that just finished.
            let indexed = population.snapshot();
            if snapshot.trials.len() == indexed.trials.len()
                && snapshot.contributions.acc(0) == indexed.contributions.acc(0)
            {
                question(&Scoped::new(&population, scope))
            } else {
                question(&Scoped::new(&population.grown(snapshot), scope))
            }
        })
        .await
    }

    /// One index serves every scope, since a rule may name trials of another iteration.
    async fn population(&self, campaign: &StoredCampaign, scope: Scope) -> Result<Arc<Population>> {
        if scope.iteration.is_some() {
            // Refuses an iteration that does not exist.
            self.snapshot(campaign, scope).await?;
        }
        self.analyse_again(campaign, Scope::default(), "", |snapshot, earlier| {
            earlier.map_or_else(
                || Population::new(snapshot),
                |earlier: &Population| earlier.grown(snapshot),
            )
        })
        .await
    }
}
