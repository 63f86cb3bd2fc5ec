//! Finished trials.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::analysis::compute;
use super::{Queries, QueryError, Result, Scope, TestSummary};
use crate::analytics::table::{TrialTable, ValueTable};
use crate::interchange::export::rerun_command;
use crate::model::{
    FinishedTrial, IterationNumber, Outcome, OutcomeKind, SeedOrigin, SolverStats, TimeSplit,
    TrialId,
};
use crate::space::Configuration;
use crate::store::TrialDetails;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrialSummary {
    pub id: TrialId,
    pub iteration: IterationNumber,
    pub baseline: bool,
    pub configuration: Configuration,
    /// How many branches it covered.
    pub coverage: u32,
    pub outcome: OutcomeKind,
    /// The outcome with its message, or its signal and frames.
    pub outcome_detail: Outcome,
    #[schema(required)]
    pub seed: Option<SeedOrigin>,
    /// Its wall time.
    #[schema(required)]
    pub seconds: Option<f64>,
    /// Where that time went. Null for an import that does not say.
    #[schema(required)]
    pub times: Option<TimeSplit>,
    /// Null if KLEE left no statistics.
    #[schema(required)]
    pub solver: Option<SolverStats>,
}

impl From<&FinishedTrial> for TrialSummary {
    fn from(trial: &FinishedTrial) -> Self {
        Self {
            id: trial.id,
            iteration: trial.iteration,
            baseline: trial.baseline,
            configuration: trial.configuration.clone(),
            coverage: trial.coverage,
            outcome: trial.outcome.kind(),
            outcome_detail: trial.outcome.clone(),
            seed: trial.seed,
            seconds: trial.seconds,
            times: trial.times,
            solver: trial.solver,
        }
    }
}

/// All that is kept of one trial.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TrialView {
    #[serde(flatten)]
    pub summary: TrialSummary,
    /// Null for a trial that was imported from a table.
    #[schema(required)]
    pub details: Option<TrialDetails>,
    /// Shell commands that run KLEE as this trial did, in a new folder and without a sandbox.
    /// Null for a trial that has no command line, or that the demo played back.
    #[schema(required)]
    pub rerun: Option<String>,
    /// For a trial that kept most of its seed concrete, its arguments and the files that have a
    /// window, with `?` for each symbolic byte.
    pub input: Vec<String>,
    pub tests: Vec<TestSummary>,
}

impl Queries {
    pub async fn trials(&self, name: &str, scope: Scope) -> Result<Vec<TrialSummary>> {
        let snapshot = self.snapshot(&self.campaign(name).await?, scope).await?;
        Ok(snapshot
            .trials
            .iter()
            .map(|trial| trial.as_ref().into())
            .collect())
    }

    pub async fn trial_table(&self, name: &str, scope: Scope) -> Result<TrialTable> {
        self.ask(&self.campaign(name).await?, scope, |trials| {
            TrialTable::new(trials.population, &trials.scope)
        })
        .await
    }

    pub async fn value_table(&self, name: &str, first: TrialId) -> Result<ValueTable> {
        let campaign = self.campaign(name).await?;
        let snapshot = self.snapshot(&campaign, Scope::default()).await?;
        compute(move || ValueTable::new(&snapshot, first)).await
    }

    pub async fn trial(&self, name: &str, id: TrialId) -> Result<TrialView> {
        let campaign = self.campaign(name).await?;
        let history = self.history(&campaign).await?;
        let trial = history.trial(id).ok_or_else(|| QueryError::NoTrial {
            campaign: name.to_owned(),
            id,
        })?;
        let iterations = self.store().iterations(campaign.id).await?;
        let iteration = iterations.iter().find(|it| it.number == trial.iteration);
        let context = self.command_context(&campaign, &[trial]).await?;
        let windowed = iteration.and_then(|it| context.windowed_input(&it.space, trial));
        let mut details = self.store().trial_details(campaign.id, id).await?;
        if let (true, Some(details), Some(setup)) =
            (self.is_for_visitor, &mut details, &campaign.setup)
        {
            setup
                .settings
                .engine
                .conceal_variables_in(&mut details.command);
        }
        Ok(TrialView {
            input: windowed.map(|it| it.outline()).unwrap_or_default(),
            rerun: iteration.and_then(|it| rerun_command(&it.space, trial, &context)),
            summary: trial.as_ref().into(),
            details,
            tests: self
                .store()
                .tests_of(campaign.id, id)
                .await?
                .iter()
                .map(TestSummary::from)
                .collect(),
        })
    }
}
