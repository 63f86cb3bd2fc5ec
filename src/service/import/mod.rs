//! From other tools' files to a campaign that has results and no target.

mod klee_runs;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::klee_runs::ImportedTests;
pub use self::klee_runs::KleeOutputs;
use super::error::PathFault;
use super::{CampaignReply, Result, Service, ServiceError};
use crate::interchange::{Archive, Imported, Sources, SymetraFiles};
use crate::model::IterationNumber;
use crate::settings::check_name;
use crate::store::{Author, FinishCause, NewCampaign, State, StoreError};
use crate::threads::unblock;

/// Paths are absolute, on the daemon's machine.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportRequest {
    /// The new campaign's name.
    pub name: String,
    pub from: ImportOrigin,
    /// The folder with the target's source code.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub source: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportOrigin {
    Symetra(SymetraFiles),
    Klee(KleeOutputs),
}

impl Service {
    /// Reads and checks everything, and then stores it in one transaction.
    pub async fn import(&self, request: ImportRequest) -> Result<CampaignReply> {
        let ImportRequest { name, from, source } = request;
        check_name(&name).map_err(ServiceError::Name)?;
        // The store refuses too, but only after the files were read.
        if self.store().campaign_named(&name).await?.is_some() {
            return Err(StoreError::NameTaken(name).into());
        }
        let mut source = source.as_deref().map(source_folder).transpose()?;
        let (
            Imported {
                archive,
                mut notices,
            },
            tests,
        ) = match from {
            ImportOrigin::Symetra(files) => (
                unblock(move || files.read()).await?,
                ImportedTests::default(),
            ),
            ImportOrigin::Klee(outputs) => {
                // A build names its own sources, by absolute paths.
                source.get_or_insert_with(|| "/".to_owned());
                self.measure_runs(outputs).await?
            }
        };
        if let Some(source) = &source {
            notices.extend(if archive.branches.is_empty() {
                Some("the source code is of no use without the branches' places".to_owned())
            } else {
                Sources::find(&archive.branches, Path::new(source)).notice
            });
        }
        let campaign = NewCampaign {
            name: &name,
            series: None,
            seed: archive.seed,
            setup: None,
            state: State::Finished {
                cause: FinishCause::Imported,
            },
            source_dir: source.as_deref(),
            notices: &notices,
        };
        self.store_import(campaign, &archive, tests).await?;
        Ok(CampaignReply {
            status: self.queries.status(&name).await?,
            changed: true,
            messages: notices,
            repeats: Vec::new(),
        })
    }

    async fn store_import(
        &self,
        campaign: NewCampaign<'_>,
        archive: &Archive,
        tests: ImportedTests,
    ) -> Result<()> {
        let (mut trials, mut clock) = (archive.trials.iter().peekable(), 0.0);
        let mut clock_before = |iteration| {
            while let Some(trial) = trials.next_if(|trial| trial.iteration < iteration) {
                clock = trial.finished_after.map_or(clock, |it| it.max(clock));
            }
            clock
        };
        let mut writer = self.store().create_campaign(campaign).await?;
        writer
            .set_measured_on(tests.target.as_ref(), &archive.scope)
            .await?;
        writer.add_branches(&archive.branches).await?;
        let mut next = IterationNumber(1);
        for space in archive.spaces() {
            writer
                .add_iteration(next, space, clock_before(next))
                .await?;
            next.0 += 1;
        }
        writer.set_elapsed(clock_before(next)).await?;
        if !archive.draft.is_empty() {
            writer
                .add_edits(next, &archive.draft, None, Author::User)
                .await?;
        }
        let mut tests = tests.by_trial.into_iter();
        for trial in &archive.trials {
            writer
                .finish_trial(trial, None, tests.next().unwrap_or_default())
                .await?;
        }
        writer.commit().await?;
        Ok(())
    }
}

fn source_folder(path: &Path) -> Result<String> {
    let refuse = |cause| ServiceError::SourceFolder {
        path: path.to_owned(),
        cause,
    };
    let folder = path
        .canonicalize()
        .map_err(|error| refuse(PathFault::Unreadable(error)))?;
    match folder.to_str() {
        Some(text) if folder.is_dir() => Ok(text.to_owned()),
        Some(_) => Err(refuse(PathFault::NotAFolder)),
        None => Err(refuse(PathFault::NotUtf8)),
    }
}
