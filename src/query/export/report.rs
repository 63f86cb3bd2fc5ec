//! Gathers the sources, the bugs and the facts of a coverage report.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;

use crate::coverage::BranchTable;
use crate::interchange::Archive;
use crate::interchange::export::{ReportContext, ReportedSource, html_report};
use crate::query::code::source;
use crate::query::{Queries, Result};
use crate::store::StoredCampaign;
use crate::threads::unblock;

impl Queries {
    /// The report on `archive`, and a notice for each kind of trouble with the sources.
    pub(super) async fn html_report(
        &self,
        campaign: StoredCampaign,
        archive: Archive,
    ) -> Result<(String, Vec<String>)> {
        let bugs = self.bugs(&campaign.name).await?.into_iter();
        let bugs = bugs.map(|bug| (bug.report, bug.input.map(|input| input.script)));
        let bugs = bugs.collect();
        unblock(move || {
            let (sources, notices) = read_sources(&campaign, &archive.branches);
            let context = ReportContext {
                facts: facts_of(&campaign),
                campaign: campaign.name,
                sources,
                bugs,
            };
            Ok((html_report(&archive, &context)?, notices))
        })
        .await
    }
}

fn facts_of(campaign: &StoredCampaign) -> Vec<(&'static str, String)> {
    let day = |moment: Timestamp| moment.strftime("%F").to_string();
    let program = campaign.replayed_target().map(|target| target.name());
    let klee = campaign.setup.as_ref().map(|it| it.fingerprint.klees());
    let facts = [
        ("Program", program),
        ("Engine", klee),
        ("Begun", Some(day(campaign.created_at))),
        ("Exported", Some(day(Timestamp::now()))),
    ];
    let known = facts
        .into_iter()
        .filter_map(|(label, it)| Some((label, it?)));
    known.collect()
}

fn read_sources(
    campaign: &StoredCampaign,
    table: &BranchTable,
) -> (HashMap<Arc<str>, ReportedSource>, Vec<String>) {
    let last_lines = table
        .iter()
        .map(|(_, branch)| (&branch.file, branch.line))
        .coalesce(|a, b| if a.0 == b.0 { Ok(b) } else { Err((a, b)) });
    let (mut sources, mut unread, mut doubts) = (HashMap::new(), Vec::new(), Vec::new());
    for (file, last_line) in last_lines {
        match source::read(campaign, file, last_line) {
            Ok(source::SourceText { text, doubt }) => {
                let source = ReportedSource {
                    text: Some(text),
                    is_doubtful: doubt.is_some(),
                };
                sources.insert(Arc::clone(file), source);
                doubts.extend(doubt);
            }
            Err(cause) => unread.push(cause.to_string()),
        }
    }
    let notice = |troubles: Vec<String>, what| {
        let first = troubles.first()?;
        Some(format!(
            "{} of the source files {what}: {first}",
            troubles.len()
        ))
    };
    let notices = [
        notice(unread, "could not be read"),
        notice(doubts, "may have changed"),
    ];
    (sources, notices.into_iter().flatten().collect())
}
