//! From a campaign file to a campaign.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::probe::{Probe, ProbeError};
use super::{CampaignReply, Result, Service};
use crate::campaign::{Command, Toolchain, unblock};
use crate::model::IterationNumber;
use crate::sandbox::{SandboxSpec, find_program};
use crate::settings::{CampaignFile, SettingsError, repeat_name};
use crate::store::{NewCampaign, Setup, State, StoredCampaign};
use crate::toolchain::add_target_options;

const CLUSTER_PROBE: Probe = Probe {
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

/// A campaign file whose tools and target work, with its space fitted to that KLEE.
pub(super) struct Checked {
    pub file: CampaignFile,
    pub toolchain: Toolchain,
}

impl Checked {
    pub async fn load(path: &Path, data_dir: &Path) -> std::result::Result<Self, SettingsError> {
        let (path, hidden) = (path.to_owned(), vec![data_dir.to_owned()]);
        unblock(move || {
            let mut file = CampaignFile::load(&path, crate::tuner::read_tuner)?;
            let toolchain =
                Toolchain::check(&file.settings).map_err(|error| error.in_file(&file.places))?;
            toolchain.klee.fit(&mut file.space)?;
            file.space.notices.extend(toolchain.meter.notice());
            if file.settings.notify.webhook.is_some() && find_program("curl").is_none() {
                return Err(file
                    .places
                    .file
                    .error("a webhook needs curl; install it, or use `command` under [notify]"));
            }
            if file.space.wants_target_options {
                read_target_options(&mut file, &toolchain, hidden)
                    .map_err(|error| file.places.binary.error(error))?;
            }
            for place in &file.space.space.focus {
                toolchain
                    .meter
                    .table()
                    .check_place(place)
                    .map_err(|cause| file.places.file.error(cause))?;
            }
            // A later daemon may have another PATH.
            if let Some(command) = toolchain.klee.command() {
                file.settings.engine.klee = command.to_vec();
            }
            Ok(Self { file, toolchain })
        })
        .await
    }

    pub fn setup(&self) -> Setup {
        let settings = self.file.settings.clone();
        Setup {
            file_budget: settings.budget,
            settings,
            fingerprint: self.toolchain.fingerprint.clone(),
        }
    }
}

fn read_target_options(
    file: &mut CampaignFile,
    toolchain: &Toolchain,
    hidden: Vec<PathBuf>,
) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let replay = Toolchain::replay_spec(&file.settings, None, &scratch.path().join("meter"));
    toolchain.meter.save(&replay.meter)?;
    let sandbox = SandboxSpec {
        protection: toolchain.fingerprint.protection,
        hidden,
    };
    Ok(add_target_options(
        &mut file.space,
        &file.settings.target,
        &replay,
        &sandbox,
    )?)
}

impl Service {
    /// Starts the file's campaign or its repeats, or resumes those of their names.
    pub async fn submit(&self, request: SubmitRequest) -> Result<CampaignReply> {
        let mut checked = Checked::load(&request.file, &self.host.data_dir).await?;
        let doubt = self.try_cluster(&checked).await?;
        let mut reply = match checked.file.repeats {
            Some(repeats) => self.submit_repeats(&mut checked, repeats, &request).await?,
            None => self.submit_one(&checked, &request).await?,
        };
        reply.messages.extend(doubt);
        Ok(reply)
    }

    /// Refuses settings on which a job fails, unless the campaign has them already. Returns a notice
    /// if the queue is too long to tell.
    async fn try_cluster(&self, checked: &Checked) -> Result<Option<String>> {
        let CampaignFile {
            name,
            repeats,
            settings,
            places,
            ..
        } = &checked.file;
        let first = repeats.map_or(name.clone(), |_| repeat_name(name, 1));
        let known = self
            .store()
            .campaign_named(&first)
            .await?
            .and_then(|it| it.setup);
        if settings.executor.slurm().is_none()
            || known.is_some_and(|known| known.settings.executor == settings.executor)
        {
            return Ok(None);
        }
        match CLUSTER_PROBE
            .run_defaults(checked, &self.host.data_dir)
            .await
        {
            Ok(_) => Ok(None),
            Err(queued @ ProbeError::Queued(..)) => Ok(Some(format!(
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
        checked: &mut Checked,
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
        let mut replies = Vec::new();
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
            replies.push(self.submit_one(checked, request).await?);
        }
        let repeats = replies.drain(1..).map(|reply| reply.status.name).collect();
        Ok(CampaignReply {
            repeats,
            ..replies.remove(0)
        })
    }

    async fn submit_one(
        &self,
        checked: &Checked,
        request: &SubmitRequest,
    ) -> Result<CampaignReply> {
        let name = &checked.file.name;
        let (command, mut messages) = match self.store().campaign_named(name).await? {
            Some(campaign) if campaign.setup.is_none() => {
                (Command::Host, self.adopt(&campaign, checked).await?)
            }
            Some(campaign) => {
                let command = Command::Resubmit {
                    setup: Box::new(checked.setup()),
                    accept_new_klee: request.accept_new_klee,
                };
                (
                    command,
                    self.changed_space_notice(&campaign, checked)
                        .await?
                        .into_iter()
                        .collect(),
                )
            }
            None => {
                self.create(checked).await?;
                (Command::Host, checked.file.space.notices.clone())
            }
        };
        let mut reply = self.command(name, command).await?;
        messages.append(&mut reply.messages);
        Ok(CampaignReply { messages, ..reply })
    }

    async fn create(&self, checked: &Checked) -> Result<()> {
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
        writer.commit().await?;
        Ok(())
    }

    async fn changed_space_notice(
        &self,
        campaign: &StoredCampaign,
        checked: &Checked,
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
