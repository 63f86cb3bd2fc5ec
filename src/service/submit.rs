//! From a campaign file to a campaign.

use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::error::StudyRefusal;
use super::{CampaignReply, Result, Service, ServiceError};
use crate::campaign::Command;
use crate::doctor::{CheckedCampaign, ProbeTrial, ProbeTrialError, admit};
use crate::model::{IterationNumber, MeasuredExample};
use crate::settings::{CampaignFile, repeat_name};
use crate::store::{NewCampaign, Setup, State, StoreError, StoredCampaign, Writer};
use crate::threads::unblock;
use crate::tuner::read_tuner;

const CLUSTER_PROBE: ProbeTrial = ProbeTrial {
    exploring: Some(Duration::from_secs(1)),
    patience: Duration::from_mins(1),
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmitRequest {
    /// The campaign file, by its absolute path on the daemon's machine.
    #[schema(value_type = String)]
    pub file: PathBuf,
    /// Go on with an existing campaign although its KLEE has changed.
    #[serde(default)]
    pub accept_new_klee: bool,
}

impl Service {
    /// Starts the file's campaign or its repeats, or resumes those of their names.
    pub async fn submit(&self, request: SubmitRequest) -> Result<CampaignReply> {
        let path = request.file.clone();
        let mut file = unblock(move || CampaignFile::load(&path, read_tuner)).await?;
        if self.store().study_named(&file.name).await?.is_some() {
            return Err(file
                .places
                .name
                .error(StudyRefusal::NameOfStudy(file.name))
                .into());
        }
        self.add_imported_world(&mut file).await?;
        let mut checked = CheckedCampaign::check(file, &self.host.data_dir).await?;
        let stored = self.stored_setup(&checked.file).await?;
        if stored.is_none() {
            admit(&mut checked, &self.host.data_dir).await?;
        }
        let doubt = self.try_cluster(&checked, stored).await?;
        let mut reply = match checked.file.repeats {
            Some(repeats) => self.submit_repeats(&mut checked, repeats, &request).await?,
            None => self.submit_one(&checked, None, &request, &mut None).await?,
        };
        reply.messages.extend(doubt);
        Ok(reply)
    }

    /// That of the file's campaign, or of its first repeat, if it has run before.
    async fn stored_setup(&self, file: &CampaignFile) -> Result<Option<Setup>> {
        let CampaignFile { name, repeats, .. } = file;
        let first = repeats.map_or(name.clone(), |_| repeat_name(name, 1));
        let campaign = self.store().campaign_named(&first).await?;
        Ok(campaign.and_then(|it| it.setup))
    }

    /// Refuses settings on which a job fails, unless the campaign has them already. Returns a notice
    /// if the queue is too long to tell.
    pub(super) async fn try_cluster(
        &self,
        checked: &CheckedCampaign,
        known: Option<Setup>,
    ) -> Result<Option<String>> {
        let CampaignFile {
            settings, places, ..
        } = &checked.file;
        if settings.executor.slurm().is_none() {
            return Ok(None);
        }
        if known.is_some_and(|known| known.settings.executor == settings.executor) {
            return Ok(None);
        }
        match CLUSTER_PROBE
            .run_defaults(checked, &self.host.data_dir)
            .await
        {
            Ok(_) => Ok(None),
            Err(queued @ ProbeTrialError::Queued(..)) => Ok(Some(format!(
                "{queued}, so the campaign starts untried; it pauses if its jobs fail"
            ))),
            Err(error) => Err(places
                .executor
                .error(format!("a probe job failed: {error}"))
                .into()),
        }
    }

    async fn submit_repeats(
        &self,
        checked: &mut CheckedCampaign,
        repeats: u32,
        request: &SubmitRequest,
    ) -> Result<CampaignReply> {
        let (series, first_seed) = (checked.file.name.clone(), checked.file.settings.tuner.seed);
        let schedule = checked.file.settings.schedule.clone();
        let now = Timestamp::now();
        // A second early, so that the first repeat may fall on `start` itself.
        let mut previous = schedule
            .start
            .map_or(now, |start| start - SignedDuration::from_secs(1));
        let is_new = self.stored_setup(&checked.file).await?.is_none();
        let (mut replies, mut examples) = (Vec::new(), None);
        for number in 1..=repeats {
            let CampaignFile { name, settings, .. } = &mut checked.file;
            *name = repeat_name(&series, number);
            settings.tuner.seed = first_seed.wrapping_add((number - 1).into());
            if schedule.every.is_some() {
                let stored = self
                    .store()
                    .campaign_named(name)
                    .await?
                    .and_then(|it| it.setup);
                let planned = stored
                    .map(|it| it.settings.schedule)
                    .filter(|it| it.every == schedule.every);
                settings.schedule.start = planned
                    .and_then(|it| it.start)
                    .or(schedule.repeat_after(previous.max(now)));
                previous = settings.schedule.start.unwrap_or(previous);
            }
            replies.push(
                self.submit_one(checked, Some(&series), request, &mut examples)
                    .await?,
            );
        }
        // A campaign that ran before its file had `repeats` could no longer be named by itself.
        let namesake = self.store().campaign_named(&series).await?;
        if let Some(namesake) = namesake.filter(|it| is_new && it.series.is_none()) {
            self.store_series(namesake.id, Some(&series)).await?;
        }
        let repeats = replies.drain(1..).map(|reply| reply.status.name).collect();
        Ok(CampaignReply {
            repeats,
            ..replies.remove(0)
        })
    }

    /// `examples` are the file's, measured for the first new campaign and kept for further repeats.
    async fn submit_one(
        &self,
        checked: &CheckedCampaign,
        series: Option<&str>,
        request: &SubmitRequest,
        examples: &mut Option<Vec<MeasuredExample>>,
    ) -> Result<CampaignReply> {
        let name = &checked.file.name;
        let resubmit = || Command::Resubmit {
            setup: Box::new(checked.setup()),
            accept_new_klee: request.accept_new_klee,
        };
        let known = self.store().campaign_named(name).await?;
        let is_new = known.is_none();
        let (command, mut messages) = match known {
            Some(campaign) if campaign.setup.is_none() => {
                let messages = self.adopt(&campaign, checked).await?;
                if series.is_some() {
                    self.store_series(campaign.id, series).await?;
                }
                (Command::Host, messages)
            }
            Some(campaign) => (
                resubmit(),
                self.changed_space_notice(&campaign, checked)
                    .await?
                    .into_iter()
                    .collect(),
            ),
            None => {
                let CheckedCampaign {
                    file, toolchain, ..
                } = checked;
                let mut messages = file.space.notices.clone();
                let examples = match examples {
                    Some(measured) => measured,
                    None => {
                        examples.insert(self.first_examples(file, toolchain, &mut messages).await?)
                    }
                };
                match self.create(checked, series, examples).await {
                    // Another request has just made it.
                    Err(ServiceError::Store(StoreError::NameTaken(_))) => (resubmit(), Vec::new()),
                    created => created.map(|()| (Command::Host, messages))?,
                }
            }
        };

        let mut reply = self.command(name, command).await?;
        // Only now is it known that the file's target is the campaign's.
        if !is_new && !checked.file.examples.is_empty() {
            messages.extend(self.add_declared_examples(&checked.file).await?);
            reply.status = self.queries.status(name).await?;
        }

        messages.append(&mut reply.messages);
        Ok(CampaignReply { messages, ..reply })
    }

    async fn create(
        &self,
        checked: &CheckedCampaign,
        series: Option<&str>,
        examples: &[MeasuredExample],
    ) -> Result<()> {
        self.begin_campaign(checked, series, examples)
            .await?
            .commit()
            .await?;
        Ok(())
    }

    pub(super) async fn begin_campaign(
        &self,
        checked: &CheckedCampaign,
        series: Option<&str>,
        examples: &[MeasuredExample],
    ) -> Result<Writer> {
        let CampaignFile {
            name,
            settings,
            space,
            ..
        } = &checked.file;
        let mut writer = self
            .store()
            .create_campaign(NewCampaign {
                name,
                series,
                seed: settings.tuner.seed,
                setup: Some(&checked.setup()),
                state: State::Running,
                source_dir: None,
                notices: &space.notices,
            })
            .await?;
        writer.add_branches(checked.toolchain.meter.table()).await?;
        writer
            .add_iteration(IterationNumber(1), &space.space, 0.0)
            .await?;
        writer
            .add_examples(examples, IterationNumber(1), 0.0)
            .await?;
        Ok(writer)
    }

    async fn changed_space_notice(
        &self,
        campaign: &StoredCampaign,
        checked: &CheckedCampaign,
    ) -> Result<Option<String>> {
        let iterations = self.store().iterations(campaign.id).await?;
        let is_known = iterations
            .iter()
            .any(|iteration| iteration.space.diff(&checked.file.space.space).is_empty());
        Ok((!is_known).then(|| {
            format!(
                "the file's space is not one that {0} has run; a campaign keeps its own, \
                 which `kleetune refine {0}` changes",
                campaign.name
            )
        }))
    }
}
