//! Running a draft beside a control: clones of one campaign, on equal time.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::clone::{Blueprint, setup_for_clone};
use super::error::ExperimentRefusal;
use super::{Result, Service, ServiceError};
use crate::campaign::{CampaignError, Command, Draft};
use crate::model::TestId;
use crate::query::ExperimentReport;
use crate::settings::{Budget, Notify, Span, repeat_name};
use crate::store::{
    CampaignId, CopyOrder, ExperimentNumber, ExperimentPlan, ExperimentSide, Setup, StoredCampaign,
};

const USUAL_TIME: Span = Span(Duration::from_mins(10));
const USUAL_REPEATS: u32 = 3;
/// Each run is a copy of the campaign.
const REPEATS: RangeInclusive<u32> = 1..=20;
/// The time ends a run long before.
const ENDLESS_TRIALS: u32 = 10_000_000;
/// What is left of a name's 64 letters beside `-e123-control.20`.
const LONGEST_STEM: usize = 46;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExperimentRequest {
    /// Of each run. Without it, ten minutes.
    pub time: Option<Span>,
    /// The runs of each side. Without it, 3.
    pub repeats: Option<u32>,
    /// Of each run. Without it, 1.
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub workers: Option<NonZero<u32>>,
    /// Start every run from nothing, and not from the campaign's tests.
    pub fresh: bool,
    /// The examples that the control goes without. The runs then start from the tests that the
    /// campaign had before the first of them.
    pub examples: Vec<TestId>,
    /// The draft's revision as the sender saw it. If it has changed since, nothing starts.
    pub revision: Option<u32>,
}

impl Service {
    /// Starts all of its runs, or leaves none.
    pub async fn start_experiment(
        &self,
        name: &str,
        request: ExperimentRequest,
    ) -> Result<ExperimentReport> {
        let _creating = self.creating.lock().await;
        let _same_branches = self.renumbering.read().await;
        let source = self.queries.campaign(name).await?;
        let plan = self.plan_experiment(&source, &request).await?;
        let number = self.free_experiment_number(&source).await?;
        let mut runs = Vec::new();
        let started = self.start_runs(&source, number, &plan, &request.examples, &mut runs);
        if let Err(error) = started.await {
            let runs = runs.into_iter().map(|(_, run)| run);
            self.discard_experiment(source.id, number, runs.collect())
                .await?;
            return Err(error);
        }
        Ok(self.queries.experiment(name, number).await?)
    }

    /// Stops its runs, and deletes them with it.
    pub async fn delete_experiment(&self, name: &str, number: ExperimentNumber) -> Result<()> {
        let source = self.queries.campaign(name).await?;
        let mut runs = Vec::new();
        for (_, run) in self.queries.stored_experiment(&source, number).await?.runs {
            runs.push(self.queries.campaign(&run).await?.id);
        }
        self.discard_experiment(source.id, number, runs).await
    }

    async fn discard_experiment(
        &self,
        source: CampaignId,
        number: ExperimentNumber,
        runs: Vec<CampaignId>,
    ) -> Result<()> {
        for run in runs {
            self.tasks.send(run, Command::Stop).await?;
            self.delete_by_id(run).await?;
        }
        let mut writer = self.store().write(source).await?;
        writer.delete_experiment(number).await?;
        writer.commit().await?;
        Ok(())
    }

    async fn plan_experiment(
        &self,
        source: &StoredCampaign,
        request: &ExperimentRequest,
    ) -> Result<ExperimentPlan> {
        let campaign = || source.name.clone();
        let repeats = request.repeats.unwrap_or(USUAL_REPEATS);
        if !REPEATS.contains(&repeats) {
            return Err(ExperimentRefusal::Repeats(REPEATS).into());
        }
        let draft = Draft::load(self.store(), source.id).await?;
        if request.revision.is_some_and(|seen| seen != draft.revision) {
            return Err(CampaignError::DraftChanged.into());
        }
        let stored = self.store().examples(source.id).await?;
        let mut examples = Vec::new();
        for &id in request.examples.iter().unique() {
            let example = stored.iter().find(|it| it.test == id && !it.is_removed);
            let campaign = campaign();
            examples.push(
                example
                    .ok_or(ServiceError::NoExample { campaign, id })?
                    .name
                    .clone(),
            );
        }
        if draft.edits.is_empty() && examples.is_empty() {
            return Err(ExperimentRefusal::NothingToTest(campaign()).into());
        }
        let history = self.host.histories.of(source.id).await?;
        if !request.fresh && history.trials.iter().any(|it| it.branches.is_none()) {
            return Err(ExperimentRefusal::UnknownAcc(campaign()).into());
        }
        Ok(ExperimentPlan {
            edits: draft.edits.into_iter().map(|edit| edit.text).collect(),
            examples,
            fresh: request.fresh,
            time: request.time.unwrap_or(USUAL_TIME),
            workers: request.workers.map_or(1, NonZero::get),
            repeats,
            started_at: Timestamp::now(),
        })
    }

    /// The next whose names no campaign or series has.
    async fn free_experiment_number(&self, source: &StoredCampaign) -> Result<ExperimentNumber> {
        let experiments = self.store().experiments(source.id).await?;
        let campaigns = self.store().campaigns().await?;
        let names = campaigns
            .iter()
            .flat_map(|it| [Some(&it.name), it.series.as_ref()]);
        let names = names.flatten().collect_vec();
        let mut number = ExperimentNumber(experiments.last().map_or(1, |it| it.number.0 + 1));
        while names
            .iter()
            .any(|it| it.starts_with(&name_prefix(source, number)))
        {
            number.0 += 1;
        }
        Ok(number)
    }

    /// Adds each run to `runs` as it is stored. The experiment shows only once it has them all.
    async fn start_runs(
        &self,
        source: &StoredCampaign,
        number: ExperimentNumber,
        plan: &ExperimentPlan,
        tested: &[TestId],
        runs: &mut Vec<(ExperimentSide, CampaignId)>,
    ) -> Result<()> {
        let mut setup = setup_for_runs(source, plan)?;
        // Later trials may have gone on from a tested example, and would carry it into the control.
        let copied_runs = self.store().runs_before(source.id, tested).await?;
        let mut sides = [
            (
                ExperimentSide::Draft,
                self.examples_to_carry(source, &[]).await?,
            ),
            (
                ExperimentSide::Control,
                self.examples_to_carry(source, tested).await?,
            ),
        ];
        for repeat in 1..=plan.repeats {
            for (side, examples) in &sides {
                // No two runs share a seed, not even with another experiment's, so all are independent.
                let turn = u64::from(number.0) * 1000 + runs.len() as u64;
                setup.settings.tuner.seed = source.seed.wrapping_add(turn);
                let series = format!("{}{side}", name_prefix(source, number));
                let name = repeat_name(&series, repeat);
                let blueprint = Blueprint {
                    source,
                    name: &name,
                    series: Some(&series),
                    setup: setup.clone(),
                    order: CopyOrder {
                        source: source.id,
                        revision: source.draft_revision,
                        with_draft: *side == ExperimentSide::Draft,
                        runs: (!plan.fresh).then_some(copied_runs),
                    },
                    examples,
                };
                runs.push((*side, self.store_clone(blueprint).await?));
            }
            // Neither side is always the first to get a worker.
            sides.reverse();
        }
        let mut writer = self.store().write(source.id).await?;
        writer.add_experiment(number, plan, runs).await?;
        writer.commit().await?;
        for (_, run) in runs {
            self.tasks.send(*run, Command::Resume).await?;
        }
        Ok(())
    }
}

/// One iteration that only its time ends, and that notifies nobody.
fn setup_for_runs(source: &StoredCampaign, plan: &ExperimentPlan) -> Result<Setup> {
    let mut setup = setup_for_clone(source)?;
    setup.settings.notify = Notify::default();
    setup.settings.budget = Budget {
        iterations: 1,
        trials_per_iteration: ENDLESS_TRIALS,
        total_time: Some(plan.time),
        cpu_time: None,
        plateau: None,
        workers: Some(plan.workers),
        ..setup.settings.budget
    };
    Ok(setup)
}

fn name_prefix(source: &StoredCampaign, number: ExperimentNumber) -> String {
    format!("{:.LONGEST_STEM$}-e{number}-", source.name)
}
