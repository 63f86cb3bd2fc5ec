//! Effects, failures, suggested refinements, and the report that gathers them.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::mutation;
use super::{Queries, Result, Scope};
use crate::analytics::Snapshot;
use crate::analytics::effects::{Effects, Objective, ObjectiveUnavailable, effects};
use crate::analytics::engines::{EngineShare, engine_shares};
use crate::analytics::failures::{Failures, failures};
use crate::analytics::groups::Population;
use crate::analytics::progress::{Progress, progress};
use crate::analytics::suggestions::{
    DraftPreview, Drafted, Price, PriceStep, Suggestion, preview, price_of_set, suggestions,
};
use crate::analytics::symptoms::TRIALS_WITH_ACCOUNTS;
use crate::campaign::Draft;
use crate::coverage::{BranchSet, ScopeSummary};
use crate::model::{IterationNumber, TestId, TrialAccount};
use crate::space::{ENGINE, Space};
use crate::store::StoredCampaign;

/// What to score trials by.
#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Scoring {
    /// Without it, coverage. One that the campaign lacks the data for is bad input.
    #[serde(default)]
    #[param(inline)]
    pub objective: Objective,
}

/// Every explanation of a campaign or an iteration, all from the same trials.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CampaignReport {
    pub campaign: String,
    /// Null for the whole campaign.
    #[schema(required)]
    pub iteration: Option<IterationNumber>,
    /// The source files that every figure counts. Null if all do.
    #[schema(required)]
    pub scope: Option<ScopeSummary>,
    #[serde(flatten)]
    pub effects: Effects,
    pub failures: Failures,
    pub suggestions: Vec<Suggestion>,
    /// Why no suggestion rests on the effects, which leaves the gaps to work on. Null if the model is usable.
    #[serde(default)]
    #[schema(required)]
    pub inconclusive: Option<String>,
    /// Why to turn mutation on. Null unless it is off and KLEE has stalled.
    #[serde(default)]
    #[schema(required)]
    pub mutation_advice: Option<String>,
    pub progress: Progress,
    /// Empty unless the campaign has several.
    #[serde(default)]
    #[schema(required)]
    pub engines: Vec<EngineShare>,
}

/// All suggestions, and what they come to together.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SuggestionSet {
    /// That of the draft which they go on from.
    pub revision: u32,
    pub suggestions: Vec<Suggestion>,
    /// Why no suggestion rests on the effects, which leaves the gaps to work on. Null if the model is usable.
    #[serde(default)]
    #[schema(required)]
    pub inconclusive: Option<String>,
    /// What all of them add to the price of the draft. They may rule out the same trials.
    pub price: Price,
    /// What each adds to those before it. They add up to `price`.
    pub steps: Vec<PriceStep>,
}

impl Queries {
    pub async fn effects(
        &self,
        name: &str,
        scope: Scope,
        objective: Objective,
    ) -> Result<Arc<Effects>> {
        let campaign = self.campaign(name).await?;
        let failures = self.failures(name, scope).await?;
        // A trial may finish between these steps, and what was made without it must not be kept.
        let key = format!("{objective} {}", failures.overall.trials);
        let analysis = move |snapshot: &Snapshot| {
            effects(snapshot, objective).map(|it| Arc::new(it.with_failing_values(&failures)))
        };
        let effects = self.analyse_slowly(&campaign, scope, key, analysis);
        Ok(Arc::unwrap_or_clone(effects.await?)?)
    }

    pub async fn failures(&self, name: &str, scope: Scope) -> Result<Arc<Failures>> {
        self.analyse_slowly(&self.campaign(name).await?, scope, "", failures)
            .await
    }

    /// Suggestions for the space as the draft leaves it. An edit of the draft refits no model.
    pub async fn suggestions(
        &self,
        name: &str,
        scope: Scope,
        objective: Objective,
    ) -> Result<Arc<SuggestionSet>> {
        let effects = self.effects(name, scope, objective).await?;
        let failures = self.failures(name, scope).await?;
        let campaign = self.campaign(name).await?;
        let (draft, space) = self.drafted_space(&campaign).await?;
        // A trial may finish between these steps, and what was made without it must not be kept.
        let trials = (effects.trials, failures.overall.trials);
        let accounts = self.accounts(&campaign, scope).await?;
        let key = format!("{objective} {} {trials:?}", key_of(&draft));
        let analysis = move |snapshot: &Snapshot| {
            let drafted = Drafted {
                current: &draft.base.space,
                draft: &space,
            };
            let suggestions = suggestions(snapshot, &accounts, &effects, &failures, drafted);
            let batches = suggestions.iter().map(|it| it.edits.clone()).collect_vec();
            let (price, steps) = price_of_set(snapshot, drafted, &batches);
            SuggestionSet {
                revision: draft.revision,
                inconclusive: effects.inconclusive(),
                suggestions,
                price,
                steps,
            }
        };
        self.analyse_slowly(&campaign, scope, key, analysis).await
    }

    pub async fn draft_preview(&self, name: &str, scope: Scope) -> Result<Arc<DraftPreview>> {
        let campaign = self.campaign(name).await?;
        let draft = Draft::load(self.store(), campaign.id).await?;
        let key = key_of(&draft);
        let analysis =
            move |snapshot: &Snapshot| preview(snapshot, &draft.base.space, &draft.batches());
        self.analyse_slowly(&campaign, scope, key, analysis).await
    }

    pub async fn report(
        &self,
        name: &str,
        scope: Scope,
        objective: Objective,
    ) -> Result<Arc<CampaignReport>> {
        let campaign = self.campaign(name).await?;
        let (draft, space) = self.drafted_space(&campaign).await?;
        let accounts = self.accounts(&campaign, scope).await?;
        let key = format!("{objective} {}", key_of(&draft));
        let (name, counted) = (campaign.name.clone(), campaign.coverage_scope().summary());
        let history = self.history(&campaign).await?;
        let shares = [draft.base.space.mutation, space.mutation];
        let mutation_advice = mutation::advice(&campaign, &history, shares);
        let seeds = self.seeds_across_engines(&campaign).await?;
        // Cached parts could each have seen other trials, and a report's figures must add up.
        let analysis = move |snapshot: &Snapshot| {
            let failures = failures(snapshot);
            let effects = effects(snapshot, objective)?.with_failing_values(&failures);
            let drafted = Drafted {
                current: &draft.base.space,
                draft: &space,
            };
            Ok::<_, ObjectiveUnavailable>(Arc::new(CampaignReport {
                campaign: name,
                iteration: scope.iteration,
                scope: counted,
                mutation_advice,
                inconclusive: effects.inconclusive(),
                suggestions: suggestions(snapshot, &accounts, &effects, &failures, drafted),
                progress: progress(&Population::new(snapshot), None),
                engines: engine_shares(snapshot, &seeds),
                effects,
                failures,
            }))
        };
        let report = self.analyse_slowly(&campaign, scope, key, analysis);
        Ok(Arc::unwrap_or_clone(report.await?)?)
    }

    pub async fn engine_shares(&self, name: &str, scope: Scope) -> Result<Arc<Vec<EngineShare>>> {
        let campaign = self.campaign(name).await?;
        let seeds = self.seeds_across_engines(&campaign).await?;
        self.analyse(&campaign, scope, "", move |snapshot| {
            engine_shares(snapshot, &seeds)
        })
        .await
    }

    /// The branches of each test that a trial has started from or is about to, where there are engines.
    async fn seeds_across_engines(
        &self,
        campaign: &StoredCampaign,
    ) -> Result<HashMap<TestId, BranchSet>> {
        let space = self.store().latest_iteration(campaign.id).await?.space;
        match space.parameter(ENGINE) {
            Some(_) => Ok(self.store().branches_of_seeds(campaign.id).await?),
            None => Ok(HashMap::new()),
        }
    }

    async fn accounts(&self, campaign: &StoredCampaign, scope: Scope) -> Result<Vec<TrialAccount>> {
        let store = self.store();
        let accounts = store.latest_accounts(campaign.id, scope.iteration, TRIALS_WITH_ACCOUNTS);
        Ok(accounts.await?)
    }

    /// The draft, and the space that it comes to.
    async fn drafted_space(&self, campaign: &StoredCampaign) -> Result<(Draft, Space)> {
        let draft = Draft::load(self.store(), campaign.id).await?;
        let space = draft.space_with(&[])?;
        Ok((draft, space))
    }
}

/// A key that changes with the draft.
fn key_of(draft: &Draft) -> String {
    format!("{}.{}", draft.iteration(), draft.revision)
}
