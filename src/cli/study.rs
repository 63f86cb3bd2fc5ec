//! What the verbs do when they are given a study.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::time::Duration;

use itertools::Itertools;

use super::client::Client;
use super::output::{self, Printer, table, table_of, word_for};
use super::{Result, failed};
use crate::analytics::study::StudyReport;
use crate::api::Failure;
use crate::interchange::study::{StudyTable, tables};
use crate::model::ErrorClass;
use crate::query::{StudyFormat, StudyRunStatus, StudyStatus, StudySummary};
use crate::service::StudyReply;
use crate::settings::{Span, check_name};
use crate::store::{RunStanding, StateName};

const LOOK_INTERVAL: Duration = Duration::from_millis(500);

pub fn path(name: &str, rest: &str) -> String {
    format!("/studies/{name}{rest}")
}

/// None if no study has this name.
pub async fn find(client: &Client, name: &str) -> Result<Option<StudyStatus>> {
    check_name(name).map_err(Failure::invalid)?;
    match client.get(&path(name, "")).await {
        Err(Failure {
            class: ErrorClass::NotFound,
            ..
        }) => Ok(None),
        found => found.map(Some),
    }
}

pub fn show_reply(reply: &StudyReply, output: Printer) -> Result {
    output::notes(&reply.messages);
    output.show(reply, |it| state_line(&it.status.summary))
}

/// Tells of each run that ends, until the study does.
pub async fn follow(client: &Client, mut status: StudyStatus) -> Result<StudyStatus> {
    let has_ended =
        |run: &&StudyRunStatus| matches!(run.standing, RunStanding::Done | RunStanding::Failed);
    let mut told: HashSet<_> = status
        .runs
        .iter()
        .filter(has_ended)
        .map(|it| it.slot.clone())
        .collect();
    while status.summary.state != StateName::Finished {
        tokio::time::sleep(LOOK_INTERVAL).await;
        let before = status.summary.state;
        status = client.get(&path(&status.summary.name, "")).await?;
        for run in status.runs.iter().filter(has_ended) {
            if told.insert(run.slot.clone()) {
                let StudyRunStatus {
                    slot,
                    standing,
                    failure,
                    ..
                } = run;
                let cause = failure
                    .as_ref()
                    .map(|it| format!(": {it}"))
                    .unwrap_or_default();
                let (count, total) = (told.len(), status.runs.len());
                output::note(format_args!(
                    "{count} of {total}: {} on {}, repeat {}: {standing}{cause}",
                    slot.arm, slot.program, slot.repeat
                ));
            }
        }
        if ![before, StateName::Finished].contains(&status.summary.state) {
            output::note(state_line(&status.summary));
        }
    }
    Ok(status)
}

/// Follows a study to its end, and shows what it came to.
pub async fn run_to_the_end(client: &Client, status: StudyStatus, output: Printer) -> Result {
    let ended = follow(client, status).await?;
    output.show(&ended, describe)?;
    let StudySummary {
        name,
        done,
        failed: failures,
        ..
    } = &ended.summary;
    if *done == 0 && *failures > 0 {
        return Err(failed(format!("no run of {name} has worked")));
    }
    output::note(format_args!("`kleetune compare {name}` shows the results"));
    Ok(())
}

pub async fn compare(
    client: &Client,
    name: &str,
    at: Option<Span>,
    format: Option<StudyFormat>,
    output: Printer,
) -> Result {
    if format == Some(StudyFormat::Archive) && io::stdout().is_terminal() {
        return Err(Failure::invalid(format!(
            "the archive is a tar file; add `> {name}.tar`"
        )));
    }
    let moment = at
        .map(|it| format!("?at={}", it.0.as_secs_f64()))
        .unwrap_or_default();
    let report: StudyReport = client.get(&path(name, &format!("/report{moment}"))).await?;
    output::notes(&report.notices);
    if report.programs.is_empty() {
        return Err(Failure::conflict(format!(
            "{name} has no run that counts yet"
        )));
    }
    let Some(format) = format else {
        let show = |StudyTable {
                        caption,
                        header,
                        rows,
                        ..
                    }| format!("{caption}\n{}", table_of(header, rows));
        return output.show(&report, |it| tables(it).into_iter().map(show).join("\n\n"));
    };
    let file = path(name, &format!("/exports/{}{moment}", word_for(&format)));
    output::print_bytes(&client.get_bytes(&file).await?)
}

fn state_line(study: &StudySummary) -> String {
    let StudySummary {
        name,
        state,
        done,
        total_runs,
        failed,
        ..
    } = study;
    let reason = study
        .reason
        .as_ref()
        .map(|it| format!(" ({it})"))
        .unwrap_or_default();
    let failed = match failed {
        0 => String::new(),
        count => format!(", {count} failed"),
    };
    format!("{name}: {state}{reason}, {done} of {total_runs} runs done{failed}")
}

pub fn describe(StudyStatus { summary, runs }: &StudyStatus) -> String {
    let cells = runs
        .iter()
        .into_group_map_by(|it| (&it.slot.program, &it.slot.arm));
    let row = |program| {
        let cell = |arm| {
            let standings = cells
                .get(&(program, arm))
                .into_iter()
                .flatten()
                .map(|it| it.standing.to_string());
            standings
                .sorted()
                .dedup_with_count()
                .map(|(count, it)| format!("{count} {it}"))
                .join(", ")
        };
        std::iter::once(String::clone(program))
            .chain(summary.arms.iter().map(cell))
            .collect()
    };
    let header = std::iter::once("program").chain(summary.arms.iter().map(String::as_str));
    let failures = runs
        .iter()
        .filter_map(|it| Some(format!("{}: {}", it.slot.program, it.failure.as_ref()?)));
    let table = table_of(header.collect(), summary.programs.iter().map(row));
    [state_line(summary), table]
        .into_iter()
        .chain(failures.unique())
        .join("\n")
}

pub fn list(studies: &[StudySummary]) -> String {
    let row = |it: &StudySummary| {
        [
            it.name.clone(),
            it.state.to_string(),
            format!("{} of {}", it.done, it.total_runs),
            it.failed.to_string(),
        ]
    };
    table(
        ["study", "state", "runs done", "failed"],
        studies.iter().map(row),
    )
}
