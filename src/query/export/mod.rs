//! A campaign in one of the formats that other tools read.

mod report;
mod test_bundle;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Queries, QueryError, Result};
use crate::campaign::Draft;
use crate::campaign::RemediedCopies;
use crate::interchange::export::{self, CommandContext, ExportedFile};
use crate::interchange::{Archive, Sources};
use crate::model::FinishedTrial;
use crate::space::Space;
use crate::store::StoredCampaign;
use crate::threads::unblock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    /// A folder with Symetra's five inputs, which `import` reads back
    Symetra,
    /// One row for each trial
    Csv,
    /// An lcov tracefile of the branches that the trials took
    Lcov,
    /// A folder with a few tests that cover all that the campaign did, and a run.sh for them
    Suite,
    /// A coverage report with the source, in one file
    Html,
    /// A folder with the suite's tests as .ktest files
    Tests,
    /// The space with the draft applied, as a space file
    Space,
    /// The same as SymTuner's spaces.json
    SymtunerSpace,
    /// A shell script with KLEE's commands for the ten best configurations
    Commands,
}

pub struct Export {
    /// A name for the file or the folder.
    pub name: String,
    pub content: ExportContent,
    /// What the format could not hold.
    pub notices: Vec<String>,
}

pub enum ExportContent {
    File(Vec<u8>),
    Folder(Vec<ExportedFile>),
}

impl ExportFormat {
    fn name_for(self, campaign: &str) -> String {
        let ending = match self {
            Self::Symetra => "-symetra",
            Self::Csv => ".csv",
            Self::Lcov => ".info",
            Self::Suite => "-suite",
            Self::Html => "-coverage.html",
            Self::Tests => "-tests",
            Self::Space => "-space.toml",
            Self::SymtunerSpace => "-spaces.json",
            Self::Commands => "-best.sh",
        };
        format!("{campaign}{ending}")
    }
}

impl Queries {
    pub async fn export(&self, name: &str, format: ExportFormat) -> Result<Export> {
        use ExportContent::{File, Folder};
        let campaign = self.campaign(name).await?;
        let mut notices = Vec::new();
        let content = match format {
            ExportFormat::Symetra => Folder(self.symetra_files(&campaign, &mut notices).await?),
            ExportFormat::Csv => {
                let archive = self.archive(&campaign).await?;
                File(unblock(move || export::csv(&archive)).await?)
            }
            ExportFormat::Lcov => {
                let archive = self.archive(&campaign).await?;
                let (tracefile, notice) = unblock(move || export::lcov(&archive)).await?;
                notices.extend(notice);
                File(tracefile.into())
            }
            ExportFormat::Suite => {
                let bundle = self.test_bundle(&campaign, &mut notices).await?;
                Folder(unblock(move || export::runnable_suite(&bundle)).await?)
            }
            ExportFormat::Html => {
                let archive = self.archive(&campaign).await?;
                let report;
                (report, notices) = self.html_report(campaign, archive).await?;
                File(report.into())
            }
            ExportFormat::Tests => {
                let bundle = self.test_bundle(&campaign, &mut notices).await?;
                Folder(export::ktests(&bundle))
            }
            ExportFormat::Space => {
                File(export::space_file(&self.refined_space(&campaign).await?).into())
            }
            ExportFormat::SymtunerSpace => File(
                export::symtuner_space(&self.refined_space(&campaign).await?, &mut notices).into(),
            ),
            ExportFormat::Commands => File(self.best_commands(&campaign).await?.into()),
        };
        Ok(Export {
            name: format.name_for(name),
            content,
            notices,
        })
    }

    /// Whether the export is of no use without what a visitor may not see.
    pub async fn withholds_export(&self, name: &str, format: ExportFormat) -> Result<bool> {
        if !self.is_for_visitor || !matches!(format, ExportFormat::Suite | ExportFormat::Tests) {
            return Ok(false);
        }
        let world = self
            .campaign(name)
            .await?
            .replayed_target_or_default()
            .world;
        Ok(!world.files.is_empty() || !world.variables.is_empty())
    }

    async fn archive(&self, campaign: &StoredCampaign) -> Result<Archive> {
        // The trials are read first, so that each finds its iteration among the spaces.
        let history = self.history(campaign).await?;
        let draft = Draft::load(self.store(), campaign.id).await?;
        let iterations = self.store().iterations(campaign.id).await?;
        let (seed, scope) = (campaign.seed, campaign.coverage_scope().clone());
        Ok(unblock(move || Archive {
            contributions: history.contributions.clone(),
            space: Space::clone(&draft.base.space),
            earlier_spaces: iterations
                .iter()
                .filter(|iteration| iteration.number < draft.base.number)
                .map(|iteration| Space::clone(&iteration.space))
                .collect(),
            draft: draft.edits.into_iter().map(|stored| stored.edit).collect(),
            trials: history
                .trials
                .iter()
                .map(|trial| FinishedTrial::clone(trial))
                .collect(),
            branches: (*history.branches).clone(),
            scope,
            seed,
        })
        .await)
    }

    async fn refined_space(&self, campaign: &StoredCampaign) -> Result<Space> {
        Ok(Draft::load(self.store(), campaign.id)
            .await?
            .space_with(&[])?)
    }

    async fn symetra_files(
        &self,
        campaign: &StoredCampaign,
        notices: &mut Vec<String>,
    ) -> Result<Vec<ExportedFile>> {
        let archive = self.archive(campaign).await?;
        let name = campaign.name.clone();
        // A build's table has absolute paths.
        let root = campaign
            .source_dir
            .clone()
            .or_else(|| campaign.setup.as_ref().map(|_| PathBuf::from("/")));
        let (files, notice) = unblock(move || {
            let mut files = export::symetra_files(&name, &archive)?;
            let Some(Sources { found, notice }) =
                root.map(|root| Sources::find(&archive.branches, &root))
            else {
                return Ok((files, None));
            };
            for (name, path) in found {
                let bytes = fs::read(&path)
                    .map_err(|cause| QueryError::UnreadableSource { path, cause })?;
                files.push(ExportedFile::new(Path::new("source").join(name), bytes));
            }
            Ok::<_, QueryError>((files, notice))
        })
        .await?;
        notices.extend(notice);
        Ok(files)
    }

    async fn best_commands(&self, campaign: &StoredCampaign) -> Result<String> {
        let archive = self.archive(campaign).await?;
        let best: Vec<_> = archive.best_trials().collect();
        let context = self.command_context(campaign, &best).await?;
        Ok(export::commands(&archive, &context)?)
    }

    pub(super) async fn command_context<'a>(
        &self,
        campaign: &'a StoredCampaign,
        trials: &[&FinishedTrial],
    ) -> Result<CommandContext<'a>> {
        let (mut seeds, mut command_lines) = (HashMap::new(), HashMap::new());
        for trial in trials {
            if let Some(seed) = trial.seed {
                let test = self.store().test(campaign.id, seed.test).await?;
                seeds.extend(test.map(|test| (test.id, test.ktest)));
            }
            let details = self.store().trial_details(campaign.id, trial.id).await?;
            command_lines.extend(details.map(|details| (trial.id, details.command)));
        }
        Ok(CommandContext {
            settings: campaign.setup.as_ref().map(|setup| &setup.settings),
            seeds,
            command_lines,
            remedied: RemediedCopies::of(&self.host.workspace(campaign))
                .folder()
                .to_owned(),
        })
    }
}
