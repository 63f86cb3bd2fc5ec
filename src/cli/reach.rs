//! `kleetune reach`: whether lines can be reached.

use std::fs;
use std::path::{Path, PathBuf};
use std::pin::pin;

use futures_util::StreamExt;
use itertools::Itertools;

use super::client::{Client, campaign_path};
use super::context::Context;
use super::daemon::DaemonArgs;
use super::hosting::{Hosting, with_daemon};
use super::output::{self, rough_time};
use super::{Result, failed};
use crate::api::Failure;
use crate::model::reach::{SearchEnd, SearchNumber};
use crate::query::{ReachAnswer, SearchReport, SearchSummary};
use crate::reach::{MOST_SARIF_BYTES, SarifLog};
use crate::service::SearchRequest;
use crate::settings::{Span, TextFile};
use crate::store::Event;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kleetune reach sed compile.c:612 execute.c:1490
  kleetune reach sed --sarif warnings.sarif --sarif-out answered.sarif
  kleetune reach sed compile.c:455 --from convert_number
  kleetune reach sed                 show the latest search, and finish it if need be")]
pub struct ReachArgs {
    /// The campaign
    name: String,
    #[arg(value_name = "FILE:LINE")]
    lines: Vec<String>,
    /// Seek an analyser's warnings, each along its code flow
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Write that file again, with each warning's verdict and test
    #[arg(long, value_name = "FILE")]
    sarif_out: Option<PathBuf>,
    /// Start at this function, with its parameters and global variables symbolic
    #[arg(long, value_name = "FUNCTION")]
    from: Option<String>,
    /// The time for all lines together [default: 5m]
    #[arg(long, value_name = "TIME")]
    time: Option<Span>,
    /// How many pointers to follow from a function's variables, at least [default: 3]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// An earlier search, in place of a new one [default: the latest]
    #[arg(long, value_name = "N", conflicts_with_all = NEW_SEARCH)]
    search: Option<u32>,
    /// End that search now
    #[arg(long, conflicts_with_all = NEW_SEARCH)]
    stop: bool,
    #[command(flatten)]
    daemon: DaemonArgs,
}

const NEW_SEARCH: [&str; 5] = ["lines", "sarif", "from", "time", "depth"];

pub async fn run(args: ReachArgs, context: &Context) -> Result {
    let (name, sarif_out) = (&args.name, args.sarif_out.as_deref());
    let all = campaign_path(name, "/searches")?;
    let has_settings = args.from.is_some() || args.time.is_some() || args.depth.is_some();
    if !args.lines.is_empty() || args.sarif.is_some() || has_settings {
        if sarif_out.is_some() && args.sarif.is_none() {
            return Err(Failure::invalid(
                "--sarif-out writes back the warnings of --sarif, so give that too",
            ));
        }
        let request = SearchRequest {
            sarif: args.sarif.as_deref().map(read_sarif).transpose()?,
            lines: args.lines,
            from: args.from,
            time: args.time,
            depth: args.depth,
        };
        let start = async |client: &Client| {
            Ok(client
                .post::<SearchReport>(&all, &request)
                .await?
                .summary
                .number)
        };
        return see_through(name, start, sarif_out, &args.daemon, context).await;
    }
    let client = context.client().await?;
    let number = match args.search {
        Some(number) => SearchNumber(number),
        None => {
            let latest = client.get::<Vec<SearchSummary>>(&all).await?.pop();
            let hint = || {
                Failure::invalid(format!(
                    "{name} has no search yet; name a line, as in `kleetune reach {name} main.c:12`"
                ))
            };
            latest.ok_or_else(hint)?.number
        }
    };
    let report: SearchReport = match args.stop {
        true => client.post(&format!("{all}/{number}/stop"), &()).await?,
        false => client.get(&format!("{all}/{number}")).await?,
    };
    if report.summary.end.is_some() {
        return show(name, &report, sarif_out, &client, context).await;
    }
    drop(client);
    see_through(name, async |_| Ok(number), sarif_out, &args.daemon, context).await
}

/// Follows a search to its end, and takes it over if its daemon stops before.
pub async fn see_through(
    name: &str,
    start: impl AsyncFn(&Client) -> Result<SearchNumber>,
    sarif_out: Option<&Path>,
    daemon: &DaemonArgs,
    context: &Context,
) -> Result {
    let mut started = None;
    loop {
        let follow = async |hosting: &Hosting| {
            let number = match started {
                Some(number) => number,
                None => *started.insert(start(&hosting.client).await?),
            };
            hosting.note_dashboard();
            let Some(report) = until_ended(name, number, &hosting.client).await? else {
                return Ok(false);
            };
            show(name, &report, sarif_out, &hosting.client, context)
                .await
                .map(|()| true)
        };
        match with_daemon(daemon, context, follow).await? {
            Some(true) => return Ok(()),
            Some(false) => output::note("the daemon has stopped, so the search goes on here"),
            None => {
                return Err(failed(format!(
                    "no longer waiting; `kleetune reach {name}` goes on, and with --stop ends it"
                )));
            }
        }
    }
}

/// None if the daemon stops first.
async fn until_ended(
    name: &str,
    number: SearchNumber,
    client: &Client,
) -> Result<Option<SearchReport>> {
    let path = campaign_path(name, &format!("/searches/{number}"))?;
    let mut events = pin!(client.events().await?);
    let mut report: SearchReport = client.post(&format!("{path}/resume"), &()).await?;
    let mut told = None;
    while report.summary.end.is_none() {
        let summary = &report.summary;
        if told.replace(summary.unknown) != Some(summary.unknown) {
            output::note(counts(summary));
        }
        let change = async {
            while let Some(stored) = events.next().await {
                if stored.campaign == name
                    && matches!(stored.event, Event::Reach { .. } | Event::Deleted)
                {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        if !client.watching_daemon(change).await? {
            return Ok(None);
        }
        report = client.get(&path).await?;
    }
    Ok(Some(report))
}

async fn show(
    name: &str,
    report: &SearchReport,
    sarif_out: Option<&Path>,
    client: &Client,
    context: &Context,
) -> Result {
    let summary = &report.summary;
    context.output.show(&report.answers, |answers| {
        answers
            .iter()
            .map(describe)
            .chain([counts(summary)])
            .join("\n\n")
    })?;
    if let Some(path) = sarif_out {
        let route = campaign_path(name, &format!("/searches/{}/sarif", summary.number))?;
        let text = format!("{:#}\n", client.get::<serde_json::Value>(&route).await?);
        fs::write(path, text).map_err(|cause| {
            let again = format!(
                "`kleetune reach {name} --search {} --sarif-out FILE` tries again",
                summary.number
            );
            failed(format!("cannot write {}: {cause}; {again}", path.display()))
        })?;
    }
    match &summary.end {
        Some(SearchEnd::Failed { reason }) => Err(failed(format!("the search failed: {reason}"))),
        _ => Ok(()),
    }
}

/// Checked here too, where the file's name is known.
fn read_sarif(path: &Path) -> Result<String> {
    let refusal = |cause: &dyn ToString| {
        Failure::invalid(format!(
            "cannot read {}: {}",
            path.display(),
            cause.to_string()
        ))
    };
    let text = TextFile::read(path, MOST_SARIF_BYTES as u64)
        .map_err(|it| refusal(&it))?
        .text;
    SarifLog::parse(&text).map_err(|it| refusal(&it))?;
    Ok(text)
}

fn counts(summary: &SearchSummary) -> String {
    let SearchSummary {
        number,
        reached,
        feasible,
        infeasible,
        unknown,
        ..
    } = summary;
    let time = rough_time(summary.elapsed);
    format!(
        "Search {number}, after {time}: {reached} reached, {feasible} feasible, {infeasible} infeasible, {unknown} unknown"
    )
}

fn describe(answer: &ReachAnswer) -> String {
    let warning = answer.warning.iter().map(|it| match &it.rule {
        Some(rule) => format!("{} [{rule}]", it.message),
        None => it.message.clone(),
    });
    let crash = answer.crash.iter().map(|it| {
        let place = it.place();
        format!(
            "It then crashes at {} ({}).",
            place.rsplit('/').next().unwrap_or_default(),
            it.kind
        )
    });
    let test = answer.test.iter().map(|id| format!("Test {id}:"));
    let command = answer
        .command
        .iter()
        .flat_map(|it| it.lines())
        .map(|line| format!("  {line}"));
    let values = answer
        .values
        .iter()
        .map(|it| format!("  {} = {}", it.name, it.value));
    let mut lines = warning
        .chain([answer.explanation.clone()])
        .chain(crash)
        .chain(test)
        .chain(command)
        .chain(values);
    format!(
        "{}: {}\n  {}",
        answer.place,
        answer.verdict,
        lines.join("\n  ")
    )
}
