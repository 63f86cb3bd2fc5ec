//! Adding and removing the user's examples.
//!
//! They are measured here and not by the campaign's task, which goes on with its trials meanwhile.
//! So they wait for no worker and no cluster, and need no campaign that runs.

mod measuring;

use std::collections::HashSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::measuring::ExampleTarget;
use super::{Result, Service, ServiceError};
use crate::campaign::{CampaignError, Command, Toolchain, checked_toolchain};
use crate::coverage::BranchSet;
use crate::interchange::examples::{ExampleUpload, NewExample, leave_out, read_declared};
use crate::model::{AccByOrigin, ExampleOutcome, MeasuredExample, TestId};
use crate::query::ExampleSummary;
use crate::settings::{CampaignFile, Settings, SettingsError};
use crate::space::{SEED_FILE, SEED_FITTING, Space};
use crate::store::{Setup, State, StoredCampaign};
use crate::threads::unblock;

/// A campaign after examples were added or removed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExamplesReply {
    /// Those that were added, or removed.
    pub examples: Vec<ExampleSummary>,
    /// Null for an import that does not say.
    #[schema(required)]
    pub acc: Option<u32>,
    #[schema(required)]
    pub acc_by_origin: Option<AccByOrigin>,
    /// What the sender should know.
    pub messages: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExampleRemoval {
    pub ids: Vec<TestId>,
}

impl Service {
    pub async fn add_examples(&self, name: &str, upload: ExampleUpload) -> Result<ExamplesReply> {
        let _same_branches = self.renumbering.read().await;
        self.add_upload(name, upload).await
    }

    /// The caller holds `renumbering`.
    pub(super) async fn add_upload(
        &self,
        name: &str,
        upload: ExampleUpload,
    ) -> Result<ExamplesReply> {
        let campaign = self.queries.campaign(name).await?;
        let target_args = setup_of(&campaign)?.settings.target.args.clone();
        let (examples, mut messages) = unblock(move || {
            let mut notices = Vec::new();
            (upload.into_examples(&target_args, &mut notices), notices)
        })
        .await;
        let mut examples = examples?;

        let given = examples.len();
        let known = self.store().example_hashes(campaign.id).await?;
        examples.retain(|it| known.get(&it.hash) != Some(&true));
        let repeated = given - examples.iter().map(|it| &it.hash).unique().count();
        match (given, repeated) {
            (_, 0) => {}
            (1, _) => messages.push(format!("{name} has this example already")),
            _ => messages.push(format!(
                "left out: {repeated} that are the same as other examples"
            )),
        }
        let measured = self.measure_for(&campaign, examples, &mut messages).await?;
        let hashes: HashSet<_> = measured.iter().map(|it| it.hash.clone()).collect();
        self.send(name, Command::AddExamples(measured)).await?;

        let mut added = self.queries.examples(name).await?;
        added.retain(|example| hashes.contains(&example.hash));
        if !added.is_empty() {
            let space = self.store().latest_iteration(campaign.id).await?.space;
            messages.extend(unseeded_notice(
                name,
                &setup_of(&campaign)?.settings,
                &space,
            ));
            if let State::Finished { .. } = campaign.state {
                messages.push(format!(
                    "{name} has finished; `kleetune next {name}` runs another iteration, \
                     which can start from its examples"
                ));
            }
        }
        self.examples_reply(name, added, messages).await
    }

    pub async fn remove_examples(
        &self,
        name: &str,
        ExampleRemoval { ids }: ExampleRemoval,
    ) -> Result<ExamplesReply> {
        let campaign = self.queries.campaign(name).await?;
        let mut removed = self.queries.examples(name).await?;
        let (wanted, present): (HashSet<_>, HashSet<_>) = (
            ids.iter().copied().collect(),
            removed.iter().map(|it| it.id).collect(),
        );
        if let Some(&id) = wanted.difference(&present).min() {
            let campaign = name.to_owned();
            return Err(ServiceError::NoExample { campaign, id });
        }
        removed.retain(|example| wanted.contains(&example.id));
        self.send(name, Command::RemoveExamples(ids)).await?;

        let stored = self.store().examples(campaign.id).await?;
        let counted = stored.iter().map(|it| it.test);
        let counted = counted.filter(|id| wanted.contains(id)).join(", ");
        let notice = (!counted.is_empty()).then(|| {
            format!(
                "trials have started from example {counted}, so those branches stay in Acc, \
                 as the examples'; no further trial starts from it"
            )
        });
        self.examples_reply(name, removed, Vec::from_iter(notice))
            .await
    }

    /// Reads and measures those of a file whose campaign is new. Any fault refuses the file.
    pub(super) async fn first_examples(
        &self,
        file: &CampaignFile,
        toolchain: &Toolchain,
        messages: &mut Vec<String>,
    ) -> Result<Vec<MeasuredExample>> {
        let mut examples = Vec::new();
        for read in read_all_declared(file, Vec::new(), messages).await {
            examples.extend(read?);
        }
        let measured = self
            .measure(examples, &file.settings, toolchain, messages)
            .await?;
        messages.extend(summary_of(&file.name, &measured));
        if !measured.is_empty() {
            messages.extend(unseeded_notice(
                &file.name,
                &file.settings,
                &file.space.space,
            ));
        }
        Ok(measured)
    }

    /// Adds those of a file that its campaign has never had. It does not need the others' files.
    pub(super) async fn add_declared_examples(&self, file: &CampaignFile) -> Result<Vec<String>> {
        let _same_branches = self.renumbering.read().await;
        let campaign = self.queries.campaign(&file.name).await?;
        let known = self.store().example_hashes(campaign.id).await?;
        let (mut examples, mut messages) = (Vec::new(), Vec::new());
        let expected = self.store().example_file_names(campaign.id).await?;
        for read in read_all_declared(file, expected, &mut messages).await {
            match read {
                Ok(read) => examples.extend(read),
                Err(error) => messages.push(format!(
                    "{error}; the campaign goes on with the examples that it has"
                )),
            }
        }
        examples.retain(|it| !known.contains_key(&it.hash));
        let measured = self.measure_for(&campaign, examples, &mut messages).await?;
        if !measured.is_empty() {
            messages.extend(summary_of(&file.name, &measured));
            self.send(&file.name, Command::AddExamples(measured))
                .await?;
        }
        Ok(messages)
    }

    /// Only the build that a campaign began with can measure for it.
    async fn measure_for(
        &self,
        campaign: &StoredCampaign,
        examples: Vec<NewExample>,
        messages: &mut Vec<String>,
    ) -> Result<Vec<MeasuredExample>> {
        if examples.is_empty() {
            return Ok(Vec::new());
        }
        let setup = setup_of(campaign)?;
        let history = self.host.histories.of(campaign.id).await?;
        let space = self.store().latest_iteration(campaign.id).await?.space;
        let toolchain = checked_toolchain(&history, setup, &space).await?;
        self.measure(examples, &setup.settings, &toolchain, messages)
            .await
    }

    async fn measure(
        &self,
        mut examples: Vec<NewExample>,
        settings: &Settings,
        toolchain: &Toolchain,
        messages: &mut Vec<String>,
    ) -> Result<Vec<MeasuredExample>> {
        let mut seen = HashSet::new();
        examples.retain(|example| seen.insert(example.hash.clone()));
        if examples.is_empty() {
            return Ok(Vec::new());
        }
        let target = ExampleTarget::new(settings, toolchain, &self.host.data_dir);
        let target = target.map_err(ServiceError::Measuring)?;
        let abandoned = self.host.shutdown.child_token();
        let _when_the_client_leaves = abandoned.clone().drop_guard();
        let measured = unblock(move || target.measure(examples, &abandoned)).await;
        let (measured, refusals) = measured.map_err(ServiceError::Measuring)?;
        leave_out(refusals, measured.is_empty(), messages)?;
        Ok(measured)
    }

    async fn examples_reply(
        &self,
        name: &str,
        examples: Vec<ExampleSummary>,
        messages: Vec<String>,
    ) -> Result<ExamplesReply> {
        let campaign = self.queries.campaign(name).await?;
        let history = self.host.histories.of(campaign.id).await?;
        Ok(ExamplesReply {
            examples,
            acc: history.tally.acc(),
            acc_by_origin: history.tally.acc_by_origin(),
            messages,
        })
    }
}

fn setup_of(campaign: &StoredCampaign) -> Result<&Setup> {
    let missing = || CampaignError::NoTarget(campaign.name.clone()).into();
    campaign.setup.as_ref().ok_or_else(missing)
}

async fn read_all_declared(
    file: &CampaignFile,
    expected: Vec<String>,
    messages: &mut Vec<String>,
) -> Vec<std::result::Result<Vec<NewExample>, SettingsError>> {
    let (declared, target_args) = (file.examples.clone(), file.settings.target.args.clone());
    let (read, notices) = unblock(move || {
        let mut notices = Vec::new();
        let read = |it| read_declared(it, &target_args, &expected, &mut notices);
        (declared.iter().map(read).collect(), notices)
    })
    .await;
    messages.extend(notices);
    read
}

fn summary_of(name: &str, examples: &[MeasuredExample]) -> Option<String> {
    let covered = BranchSet::union_of(examples.iter().map(|it| &it.test.branches)).len();
    let troubled = examples.iter();
    let troubled = troubled.filter(|it| it.facts.outcome != ExampleOutcome::Measured);
    let trouble = match troubled.count() {
        0 => String::new(),
        count => format!(", and {count} of them did not exit with status 0"),
    };
    (!examples.is_empty()).then(|| {
        format!(
            "new examples: {}; they cover {covered} branches{trouble}; `kleetune examples {name}` lists them",
            examples.len()
        )
    })
}

fn unseeded_notice(name: &str, settings: &Settings, space: &Space) -> Option<String> {
    let lacks = |option: &&str| space.names().all(|it| it != *option);
    if settings.engine.playback.is_some() {
        return Some("the trials are played back, so none starts from an example".to_owned());
    }
    lacks(&SEED_FILE).then(|| {
        let fitting = SEED_FITTING.into_iter().filter(lacks).map(|it| (it, "true"));
        let commands = [(SEED_FILE, "random")].into_iter().chain(fitting);
        let mut commands = commands.map(|(option, value)| format!("`kleetune refine {name} fix {option} {value}`"));
        format!(
            "the space has no {SEED_FILE}, so no trial starts from an example; to change that, run {}",
            commands.join(", ")
        )
    })
}
