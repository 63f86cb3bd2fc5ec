//! Two groups in the source code: files, lines, fork hot spots, and who reached a line.

pub(super) mod source;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::groups::GroupId;
use super::population::Scoped;
use super::{BranchTest, GroupIdPair, Queries, QueryError, Result, Scope};
use crate::analytics::code::{
    FileDifference, HotSpot, LineHits, hot_spots, line_hits, rank_files, trials_at_line,
};
use crate::coverage::SourceLocation;
use crate::history::TrialForks;
use crate::model::{ForkSite, TrialId};
use crate::threads::unblock;

const LISTED_HOT_SPOTS: usize = 100;

/// One source file, and how two groups covered it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CodeFile {
    pub file: String,
    /// Null if it cannot be read. The lines are known all the same.
    #[schema(required)]
    pub text: Option<String>,
    /// Why there is no text, or why it may not be the one that was measured.
    #[schema(required)]
    pub notice: Option<String>,
    /// The sizes of the two groups. Hits over size is the hit rate.
    pub size_a: u32,
    pub size_b: u32,
    /// The lines that have a branch.
    pub lines: Vec<LineHits>,
    pub hot_spots: Vec<HotSpot>,
}

/// Who reached a source line.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CodeLine {
    /// The group's trials that covered any branch of the line.
    pub trials: Vec<TrialId>,
    /// Its branches, each with a test of the campaign that takes it.
    pub branches: Vec<BranchTest>,
}

impl Queries {
    /// Empty for an import that does not say where its branches are.
    pub async fn code_files(
        &self,
        name: &str,
        scope: Scope,
        pair: &GroupIdPair,
    ) -> Result<Vec<FileDifference>> {
        let campaign = self.campaign(name).await?;
        Ok(self
            .ask_of_pair(&campaign, scope, pair, rank_files)
            .await??)
    }

    pub async fn code_file(
        &self,
        name: &str,
        scope: Scope,
        pair: &GroupIdPair,
        file: String,
    ) -> Result<CodeFile> {
        let campaign = self.campaign(name).await?;
        let forks = self.host.histories.forks(campaign.id).await?;
        let code = self.ask_of_pair(&campaign, scope, pair, move |population, a, b| {
            let in_file = sites(&forks).filter(|(_, site)| site.file == file);
            line_hits(population, &file, a, b).map(|lines| CodeFile {
                hot_spots: hot_spots(population, in_file, a, b),
                file: file.clone(),
                text: None,
                notice: None,
                size_a: a.count(),
                size_b: b.count(),
                lines,
            })
        });
        let mut code = code.await??;
        // Only a file that the branch table names has lines, so no other is ever opened.
        let Some(last_line) = code.lines.last().map(|last| last.line) else {
            return Err(QueryError::NoBranchIn {
                campaign: name.to_owned(),
                file: code.file,
            });
        };
        Ok(unblock(move || {
            (code.text, code.notice) = match source::read(&campaign, &code.file, last_line) {
                Ok(source) => (Some(source.text), source.doubt),
                Err(cause) => (None, Some(cause.to_string())),
            };
            code
        })
        .await)
    }

    pub async fn code_line(
        &self,
        name: &str,
        scope: Scope,
        group: &GroupId,
        (file, line): (String, u32),
    ) -> Result<CodeLine> {
        let (campaign, rule) = self.rule_of(name, group).await?;
        let mut branches = self
            .reach(
                name,
                &SourceLocation {
                    file: file.clone(),
                    line,
                },
            )
            .await?;
        branches.retain(|branch| branch.file == file);
        let trials = move |trials: &Scoped| {
            trials_at_line(trials.population, &file, line, &trials.select(&rule))
        };
        let trials = self.ask(&campaign, scope, trials).await?;
        Ok(CodeLine { trials, branches })
    }

    /// The hottest lines of all files, libc's included.
    pub async fn hot_spots(
        &self,
        name: &str,
        scope: Scope,
        pair: &GroupIdPair,
    ) -> Result<Vec<HotSpot>> {
        let campaign = self.campaign(name).await?;
        let forks = self.host.histories.forks(campaign.id).await?;
        self.ask_of_pair(&campaign, scope, pair, move |population, a, b| {
            let mut spots = hot_spots(population, sites(&forks), a, b);
            spots.truncate(LISTED_HOT_SPOTS);
            spots
        })
        .await
    }
}

fn sites(forks: &[TrialForks]) -> impl Iterator<Item = (TrialId, &ForkSite)> {
    forks
        .iter()
        .flat_map(|trial| trial.1.iter().map(|site| (trial.0, site)))
}
