//! Searches for lines, and their verdicts.

use std::collections::HashMap;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::kept_tests::typed_input;
use super::{Queries, QueryError, Result};
use crate::coverage::{SourceLocation, SourceTree};
use crate::model::reach::{
    AnalyserWarning, NamedValue, NearestApproach, ReachBounds, ReachSearch, SearchEnd, SearchNumber,
};
use crate::model::{BugReport, TestId};
use crate::reach::{ReachVerdict, SarifLog, judge};
use crate::store::StoredCampaign;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SearchSummary {
    pub number: SearchNumber,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    /// The function that it was told to start at.
    #[schema(required)]
    pub from: Option<String>,
    /// The seconds that it may take, and those that it has taken.
    pub time: f64,
    pub elapsed: f64,
    pub runs: u32,
    /// Null while it runs, or waits for a daemon or for an earlier search.
    #[schema(required)]
    pub end: Option<SearchEnd>,
    /// Whether it was given warnings, and can write them back.
    pub has_sarif: bool,
    pub reached: usize,
    pub feasible: usize,
    pub infeasible: usize,
    pub unknown: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SearchReport {
    #[serde(flatten)]
    pub summary: SearchSummary,
    /// The lines in the order they were given, and then the warnings.
    pub answers: Vec<ReachAnswer>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReachAnswer {
    pub file: String,
    pub line: u32,
    /// `FILE:LINE`, without the folders that all sources share.
    pub place: String,
    pub verdict: ReachVerdict,
    /// Whether that is `reached`.
    pub reached: bool,
    /// What the verdict rests on, or how near the search came and what stopped it.
    pub explanation: String,
    /// The test that reaches it.
    #[schema(required)]
    pub test: Option<TestId>,
    /// Lines for bash that make that test's files and run it.
    #[schema(required)]
    pub command: Option<String>,
    /// Where that test crashes the target, if it does.
    #[schema(required)]
    pub crash: Option<BugReport>,
    /// The function that a `feasible` or `infeasible` verdict starts at. Null for `main`.
    #[schema(required)]
    pub function: Option<String>,
    /// Those that take a `feasible` path.
    pub values: Vec<NamedValue>,
    /// Those within which it is `infeasible`.
    #[schema(required)]
    pub bounds: Option<ReachBounds>,
    #[schema(required)]
    pub nearest: Option<NearestApproach>,
    /// The lines of the code flow that a test must pass, in order. The last is this one.
    pub route: Vec<String>,
    /// How many of them a test has passed.
    pub passed: usize,
    #[schema(required)]
    pub warning: Option<AnalyserWarning>,
}

impl SearchSummary {
    fn of(search: &ReachSearch) -> Self {
        let counts = (0..search.goals.len()).counts_by(|goal| judge(search, goal).verdict);
        let count = |verdict| counts.get(&verdict).copied().unwrap_or(0);
        Self {
            number: search.number,
            started_at: search.order.started_at,
            from: search.order.from.clone(),
            time: search.order.seconds,
            elapsed: search.progress.elapsed,
            runs: search.progress.attempts,
            end: search.progress.end.clone(),
            has_sarif: search.order.has_sarif,
            reached: count(ReachVerdict::Reached),
            feasible: count(ReachVerdict::Feasible),
            infeasible: count(ReachVerdict::Infeasible),
            unknown: count(ReachVerdict::Unknown),
        }
    }
}

impl Queries {
    /// Oldest first.
    pub async fn searches(&self, name: &str) -> Result<Vec<SearchSummary>> {
        let campaign = self.campaign(name).await?;
        let mut summaries = Vec::new();
        for number in self.store().search_numbers(campaign.id).await? {
            summaries.push(SearchSummary::of(
                &self.stored_search(&campaign, number).await?,
            ));
        }
        Ok(summaries)
    }

    pub async fn search(&self, name: &str, number: SearchNumber) -> Result<SearchReport> {
        let campaign = self.campaign(name).await?;
        let search = self.stored_search(&campaign, number).await?;
        let history = self.history(&campaign).await?;
        let tree = SourceTree::of(history.branches.iter().map(|(_, it)| &*it.file).dedup());
        let short =
            |place: &SourceLocation| format!("{}:{}", tree.short_name(&place.file), place.line);
        let bugs = self.store().bugs(campaign.id).await?;
        let (mut answers, mut tests) = (Vec::new(), HashMap::new());
        for (position, (goal, standing)) in search.goals.iter().zip(&search.standings).enumerate() {
            let judgement = judge(&search, position);
            let reached = judgement.verdict == ReachVerdict::Reached;
            let test = standing.test.filter(|_| reached);
            if let Some(id) = test.filter(|id| !tests.contains_key(id)) {
                let stored = self.store().test(campaign.id, id).await?;
                let command = stored
                    .as_ref()
                    .and_then(|it| Some(typed_input(&campaign, it).ok()?.script));
                let bug = stored.and_then(|it| bugs.iter().find(|bug| Some(bug.id) == it.bug));
                tests.insert(
                    id,
                    (
                        command,
                        bug.map(|it| it.report.clone()).filter(|it| it.reproduces),
                    ),
                );
            }
            let (command, crash) = test.map(|id| tests[&id].clone()).unwrap_or_default();
            let is_feasible = judgement.verdict == ReachVerdict::Feasible;
            answers.push(ReachAnswer {
                file: goal.place.file.clone(),
                line: goal.place.line,
                place: short(&goal.place),
                verdict: judgement.verdict,
                reached,
                explanation: judgement.explanation,
                test,
                command,
                crash,
                function: judgement.function,
                values: standing
                    .values
                    .clone()
                    .filter(|_| is_feasible)
                    .unwrap_or_default(),
                bounds: judgement.bounds,
                nearest: standing
                    .nearest
                    .clone()
                    .filter(|_| judgement.verdict == ReachVerdict::Unknown),
                route: goal.route.iter().map(short).collect(),
                passed: standing.steps,
                warning: goal.warning.clone(),
            });
        }
        Ok(SearchReport {
            summary: SearchSummary::of(&search),
            answers,
        })
    }

    /// The search's SARIF file, with each result's answer among its properties.
    pub async fn answered_sarif(
        &self,
        name: &str,
        number: SearchNumber,
    ) -> Result<serde_json::Value> {
        let answers = self.search(name, number).await?.answers;
        let text = self
            .store()
            .sarif_of(self.campaign(name).await?.id, number)
            .await?;
        let mut log = text
            .and_then(|it| SarifLog::parse(&it).ok())
            .ok_or(QueryError::NoSarif(number))?;
        for answer in answers {
            let Some(warning) = &answer.warning else {
                continue;
            };
            let own = serde_json::json!({
                "verdict": answer.verdict,
                "explanation": answer.explanation,
                "test": answer.test,
                "command": answer.command,
                "crash": answer.crash,
                "function": answer.function,
                "values": answer.values,
                "bounds": answer.bounds,
            });
            log.annotate(warning, own);
        }
        Ok(log.into_json())
    }

    async fn stored_search(
        &self,
        campaign: &StoredCampaign,
        number: SearchNumber,
    ) -> Result<ReachSearch> {
        let search = self.store().search(campaign.id, number).await?;
        search.ok_or_else(|| QueryError::NoSearch {
            campaign: campaign.name.clone(),
            number,
        })
    }
}
