//! Starting, resuming and stopping a search for lines.

use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::error::SearchRefusal;
use super::{Result, Service};
use crate::campaign::{CampaignError, Command, ReachTarget};
use crate::coverage::SourceLocation;
use crate::model::reach::{ReachGoal, ReachOrder, SearchNumber};
use crate::query::SearchReport;
use crate::reach::SarifLog;
use crate::settings::Span;
use crate::threads::unblock;

const USUAL_TIME: Duration = Duration::from_mins(5);
const USUAL_DEPTH: u32 = 3;
const DEPTHS: RangeInclusive<u32> = 1..=32;
const MOST_GOALS: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SearchRequest {
    /// Each as `FILE:LINE`.
    pub lines: Vec<String>,
    /// The text of a SARIF file.
    pub sarif: Option<String>,
    /// The function to start at, under-constrained, in place of `main`.
    pub from: Option<String>,
    /// For all lines together. Five minutes unless given.
    pub time: Option<Span>,
    /// How many pointers from a function's variables are followed at least. 3 unless given.
    pub depth: Option<u32>,
}

impl Service {
    /// A line that cannot be sought refuses the request. A warning that cannot is `unknown`.
    pub async fn start_search(&self, name: &str, request: SearchRequest) -> Result<SearchReport> {
        let campaign = self.queries.campaign(name).await?;
        let SearchRequest {
            lines,
            sarif,
            from,
            time,
            depth,
        } = request;
        let depth = Some(depth.unwrap_or(USUAL_DEPTH)).filter(|it| DEPTHS.contains(it));
        let depth = depth.ok_or(SearchRefusal::Depth(DEPTHS))?;
        let (asked, sarif) =
            unblock(move || (AskedLines::read(&lines, sarif.as_deref()), sarif)).await;
        let asked = asked?;

        let setup = campaign
            .setup
            .as_ref()
            .ok_or_else(|| CampaignError::NoTarget(name.to_owned()))?;
        let space = self.store().latest_iteration(campaign.id).await?.space;
        let target =
            ReachTarget::load(&*self.host.histories.of(campaign.id).await?, setup, &space).await?;
        let order = ReachOrder {
            seconds: time.map_or(USUAL_TIME, |it| it.0).as_secs_f64(),
            from: from.filter(|it| it != target.main()),
            depth,
            has_sarif: sarif.is_some(),
            started_at: Timestamp::now(),
        };
        let from = order.from.clone();
        let goals = unblock(move || asked.into_goals(&target, from.as_deref())).await?;

        let mut writer = self.store().write(campaign.id).await?;
        let number = writer.add_search(&order, &goals, sarif.as_deref()).await?;
        writer.commit().await?;
        self.resume_search(name, number).await
    }

    /// Has this daemon go on with it, and with those before it.
    pub async fn resume_search(&self, name: &str, number: SearchNumber) -> Result<SearchReport> {
        let report = self.queries.search(name, number).await?;
        self.send(name, Command::Search).await?;
        Ok(report)
    }

    pub async fn stop_search(&self, name: &str, number: SearchNumber) -> Result<SearchReport> {
        self.send(name, Command::StopSearch(number)).await?;
        Ok(self.queries.search(name, number).await?)
    }
}

struct AskedLines {
    lines: Vec<SourceLocation>,
    warnings: Option<SarifLog>,
}

impl AskedLines {
    fn read(lines: &[String], sarif: Option<&str>) -> std::result::Result<Self, SearchRefusal> {
        let warnings = sarif.map(SarifLog::parse).transpose()?;
        match lines.len() + warnings.as_ref().map_or(0, SarifLog::result_count) {
            0 if warnings.is_none() => return Err(SearchRefusal::Nothing),
            count if count > MOST_GOALS => {
                return Err(SearchRefusal::TooMany {
                    count,
                    most: MOST_GOALS,
                });
            }
            _ => {}
        }
        let parse = |text: &String| {
            text.trim()
                .parse()
                .map_err(|_| SearchRefusal::NotALine(text.clone()))
        };
        let lines = lines
            .iter()
            .map(parse)
            .collect::<std::result::Result<_, _>>()?;
        Ok(Self { lines, warnings })
    }

    fn into_goals(
        self,
        target: &ReachTarget,
        from: Option<&str>,
    ) -> std::result::Result<Vec<ReachGoal>, SearchRefusal> {
        let mut finder = target.goal_finder(from)?;
        let mut goals = Vec::new();
        for line in &self.lines {
            goals.push(finder.of_line(line)?);
        }
        let results = self.warnings.iter().flat_map(SarifLog::results);
        goals.extend(results.map(|result| finder.of_warning(result)));
        Ok(goals)
    }
}
