//! A new campaign with the settings, space, edits and examples of another.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CampaignReply, Result, Service, ServiceError};
use crate::campaign::{CampaignError, Command};
use crate::model::{IterationNumber, KeptTest, MeasuredExample, TestId};
use crate::settings::check_name;
use crate::store::{CampaignId, CopyOrder, NewCampaign, Setup, State, StoredCampaign};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CloneRequest {
    /// That of the new campaign.
    pub name: String,
    /// Go on from the trials and tests so far, and not from nothing.
    #[serde(default)]
    pub with_tests: bool,
    /// The tuner's random seed. Without it, the campaign's.
    pub seed: Option<u64>,
    /// Run it at once. Otherwise it waits, paused, for more edits.
    #[serde(default)]
    pub start: bool,
}

/// A clone before it is stored.
pub(super) struct Blueprint<'a> {
    pub source: &'a StoredCampaign,
    pub name: &'a str,
    pub series: Option<&'a str>,
    /// Its budget's iterations are the clone's own.
    pub setup: Setup,
    pub order: CopyOrder,
    /// Those that the copied runs lack are added after them.
    pub examples: &'a [MeasuredExample],
}

impl Service {
    pub async fn clone_campaign(&self, name: &str, request: CloneRequest) -> Result<CampaignReply> {
        check_name(&request.name).map_err(ServiceError::Name)?;
        let creating = self.creating.lock().await;
        let same_branches = self.renumbering.read().await;
        let source = self.queries.campaign(name).await?;
        let mut setup = setup_for_clone(&source)?;
        setup.settings.tuner.seed = request.seed.unwrap_or(source.seed);
        let runs = self.store().runs_before(source.id, &[]).await?;
        let blueprint = Blueprint {
            source: &source,
            name: &request.name,
            series: None,
            setup,
            order: CopyOrder {
                source: source.id,
                revision: source.draft_revision,
                with_draft: true,
                runs: request.with_tests.then_some(runs),
            },
            examples: &self.examples_to_carry(&source, &[]).await?,
        };
        self.store_clone(blueprint).await?;
        drop((same_branches, creating));
        let command = match request.start {
            true => Command::Resume,
            false => Command::Host,
        };
        let reply = self.command(&request.name, command).await?;
        Ok(CampaignReply {
            changed: true,
            ..reply
        })
    }

    pub(super) async fn store_clone(&self, blueprint: Blueprint<'_>) -> Result<CampaignId> {
        let Blueprint {
            source, mut setup, ..
        } = blueprint;
        let new = NewCampaign {
            name: blueprint.name,
            series: blueprint.series,
            seed: setup.settings.tuner.seed,
            setup: None,
            state: State::UNSTARTED_CLONE,
            source_dir: None,
            notices: &source.notices,
        };
        let mut writer = self.store().create_campaign(new).await?;
        let copied = writer.copy(blueprint.order).await?;
        let copied = copied.ok_or_else(|| ServiceError::ChangedMeanwhile(source.name.clone()))?;
        let budget = &mut setup.settings.budget;
        budget.iterations = budget.iterations.saturating_add(copied.iterations);
        writer.set_setup(&setup).await?;
        let iteration = IterationNumber(copied.iterations.max(1));
        writer
            .add_examples(blueprint.examples, iteration, 0.0)
            .await?;
        Ok(writer.commit().await?)
    }

    /// The campaign's examples as they were measured, but for the `withheld`.
    pub(super) async fn examples_to_carry(
        &self,
        source: &StoredCampaign,
        withheld: &[TestId],
    ) -> Result<Vec<MeasuredExample>> {
        let mut examples = self.store().examples(source.id).await?;
        examples.retain(|example| !example.is_removed && !withheld.contains(&example.test));
        let bugs = self.store().bugs(source.id).await?;
        let mut carried = Vec::new();
        for example in examples {
            let test = self.store().test(source.id, example.test).await?;
            let test = test.ok_or_else(|| ServiceError::ChangedMeanwhile(source.name.clone()))?;
            let bug = bugs.iter().find(|bug| Some(bug.id) == example.bug);
            carried.push(MeasuredExample {
                test: KeptTest {
                    name: example.name,
                    ktest: test.ktest,
                    branches: example.branches,
                    bug: bug.map(|bug| bug.report.clone()),
                },
                hash: example.hash,
                facts: example.facts,
            });
        }
        Ok(carried)
    }
}

/// The source's setup, with the budget that it had for its own trials and no date that has passed.
pub(super) fn setup_for_clone(source: &StoredCampaign) -> Result<Setup> {
    let no_target = || CampaignError::NoTarget(source.name.clone());
    let mut setup = source.setup.clone().ok_or_else(no_target)?;
    let budget = &mut setup.settings.budget;
    let copied = source.copied_iterations();
    budget.iterations = budget.iterations.saturating_sub(copied).max(1);
    if let Some(total) = &mut budget.total_time {
        let imported = Duration::from_secs(source.imported_seconds as u64);
        total.0 = total.0.checked_sub(imported).unwrap_or(total.0);
    }
    let schedule = &mut setup.settings.schedule;
    schedule.stop = schedule.stop.filter(|stop| *stop > Timestamp::now());
    schedule.every = None;
    Ok(setup)
}
