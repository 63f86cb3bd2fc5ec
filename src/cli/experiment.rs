//! `kleetune experiment`: the draft beside an unedited control.

use std::num::NonZero;
use std::pin::pin;

use axum::http::Method;
use futures_util::StreamExt;
use itertools::Itertools;

use super::client::{Client, campaign_path};
use super::context::Context;
use super::daemon::DaemonArgs;
use super::hosting::{Hosting, with_daemon};
use super::output::{self, rough_time, table};
use super::{Result, failed};
use crate::api::Failure;
use crate::model::TestId;
use crate::query::{ExperimentReport, ExperimentVerdict, SideReport};
use crate::service::{CampaignReply, ExperimentRequest};
use crate::settings::Span;
use crate::store::{Event, ExperimentNumber};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kleetune refine sed remove search dfs
  kleetune experiment sed start --time 5m --repeats 5
  kleetune experiment sed start --example 41")]
pub struct ExperimentArgs {
    /// The campaign
    name: String,
    #[command(subcommand)]
    step: Option<ExperimentStep>,
}

#[derive(clap::Subcommand)]
enum ExperimentStep {
    /// Run the draft beside a control, wait, and report the difference
    Start(ExperimentStartArgs),
    /// Report on one experiment, or on all (the default)
    Show { number: Option<u32> },
    /// Wait for an experiment, and run it if no daemon does
    Wait {
        /// [default: the latest]
        number: Option<u32>,
        #[command(flatten)]
        daemon: DaemonArgs,
    },
    /// Stop an experiment, and delete it with its runs
    Delete { number: u32 },
}

#[derive(clap::Args)]
struct ExperimentStartArgs {
    /// The time of each run [default: 10m]
    #[arg(long, value_name = "TIME")]
    time: Option<Span>,
    /// The runs of each side; a verdict takes three [default: 3]
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// The trials that each run has under way at once [default: 1]
    #[arg(long, value_name = "N")]
    workers_each: Option<NonZero<u32>>,
    /// Start every run from nothing, and not from the campaign's tests
    #[arg(long)]
    fresh: bool,
    /// Test this example too: the control goes without it
    #[arg(long = "example", value_name = "ID")]
    examples: Vec<u32>,
    /// Refuse if the draft is no longer at this revision
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Leave it to the daemon, and do not wait
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    daemon: DaemonArgs,
}

impl ExperimentStartArgs {
    fn request(&self) -> ExperimentRequest {
        ExperimentRequest {
            time: self.time,
            repeats: self.repeats,
            workers: self.workers_each,
            fresh: self.fresh,
            examples: self.examples.iter().copied().map(TestId).collect(),
            revision: self.revision,
        }
    }
}

pub async fn run(ExperimentArgs { name, step }: ExperimentArgs, context: &Context) -> Result {
    let all = campaign_path(&name, "/experiments")?;
    let output = context.output;
    match step.unwrap_or(ExperimentStep::Show { number: None }) {
        ExperimentStep::Start(args) if args.detach => {
            let report = context.client().await?.post(&all, &args.request()).await?;
            output.show(&report, describe)
        }
        ExperimentStep::Start(args) => {
            let start = async |client: &Client| client.post(&all, &args.request()).await;
            see_through(start, &args.daemon, context).await
        }
        ExperimentStep::Wait { number, daemon } => {
            let find = async |client: &Client| match number {
                Some(number) => client.get(&format!("{all}/{number}")).await,
                None => {
                    let latest = client.get::<Vec<_>>(&all).await?.pop();
                    latest.ok_or_else(|| Failure::not_found(format!("{name} has no experiment")))
                }
            };
            see_through(find, &daemon, context).await
        }
        ExperimentStep::Show {
            number: Some(number),
        } => {
            let report = context
                .client()
                .await?
                .get(&format!("{all}/{number}"))
                .await?;
            output.show(&report, describe)
        }
        ExperimentStep::Show { number: None } => {
            let reports: Vec<ExperimentReport> = context.client().await?.get(&all).await?;
            output.show(&reports, |reports| match reports.is_empty() {
                true => format!(
                    "There is none yet; `kleetune experiment {name} start` tests the draft."
                ),
                false => reports.iter().map(describe).join("\n\n"),
            })
        }
        ExperimentStep::Delete { number } => {
            let (client, path) = (context.client().await?, format!("{all}/{number}"));
            let number: ExperimentNumber = client.send(Method::DELETE, &path, &()).await?;
            output.show(&serde_json::json!({ "deleted": number }), |_| {
                format!("Deleted experiment {number} of {name}, with its runs")
            })
        }
    }
}

/// Follows an experiment to its end.
async fn see_through(
    experiment: impl AsyncFnOnce(&Client) -> Result<ExperimentReport>,
    args: &DaemonArgs,
    context: &Context,
) -> Result {
    let to_the_end = async |hosting: &Hosting| {
        let report = experiment(&hosting.client).await?;
        if hosting.is_own {
            resume_runs(&hosting.client, &report).await?;
        }
        hosting.note_dashboard();
        context
            .output
            .show(&until_ended(&hosting.client, report).await?, describe)
    };
    if with_daemon(args, context, to_the_end).await?.is_none() {
        output::note("no longer waiting; `kleetune experiment NAME wait` goes on");
    }
    Ok(())
}

/// A daemon that is started for one command runs only the campaigns that it is told to.
async fn resume_runs(client: &Client, report: &ExperimentReport) -> Result {
    if matches!(
        report.verdict,
        ExperimentVerdict::Running | ExperimentVerdict::Interrupted
    ) {
        for run in report.draft.runs.iter().chain(&report.control.runs) {
            let path = campaign_path(&run.campaign, "/resume")?;
            client.post::<CampaignReply>(&path, &()).await?;
        }
    }
    Ok(())
}

async fn until_ended(client: &Client, begun: ExperimentReport) -> Result<ExperimentReport> {
    let path = campaign_path(&begun.campaign, &format!("/experiments/{}", begun.number))?;
    let mut events = pin!(client.events().await?);
    output::note(heading(&begun));
    let mut tenths_told = 0;
    loop {
        let report: ExperimentReport = client.get(&path).await?;
        if report.verdict != ExperimentVerdict::Running {
            return Ok(report);
        }
        let tenths = (10.0 * report.at / report.plan.time.0.as_secs_f64()) as u32;
        if tenths > tenths_told {
            tenths_told = tenths;
            output::note(format_args!(
                "after {}: mean Acc {:.1} with the draft, {:.1} in the control",
                rough_time(report.at),
                report.draft.mean_acc,
                report.control.mean_acc
            ));
        }
        let change = async {
            while let Some(stored) = events.next().await {
                if !matches!(stored.event, Event::Started { .. } | Event::Jobs) {
                    return Ok(());
                }
            }
            Err(failed("the daemon has stopped before the experiment's end"))
        };
        client.watching_daemon(change).await?;
    }
}

fn heading(
    ExperimentReport {
        campaign,
        number,
        plan,
        start_acc,
        ..
    }: &ExperimentReport,
) -> String {
    let start = if plan.fresh {
        "fresh"
    } else {
        "from its tests"
    };
    let examples = plan
        .examples
        .iter()
        .map(|name| format!("the example {name}"));
    format!(
        "Experiment {number} of {campaign}: {} × {} a side, {start}, at Acc {start_acc}\n  {}",
        plan.repeats,
        plan.time,
        plan.edits.iter().cloned().chain(examples).join("\n  ")
    )
}

fn describe(report: &ExperimentReport) -> String {
    let row = |(name, side): (&str, &SideReport)| {
        let runs = || side.runs.iter();
        let acc = runs().map(|run| match run.acc_by_origin.is_mixed() {
            true => format!("{} ({})", run.acc, run.acc_by_origin),
            false => run.acc.to_string(),
        });
        [
            name.to_owned(),
            format!("{:.1}", side.mean_acc),
            format!("{:+.1}", side.mean_gain),
            itertools::join(acc, "\n"),
            runs().map(|run| run.trials).join("\n"),
            runs().map(|run| run.n_failed).join("\n"),
            runs().map(|run| run.bugs).join("\n"),
            runs().map(|run| &run.campaign).join("\n"),
        ]
    };
    let after = format!("after {}", rough_time(report.at));
    let header = [
        &after, "mean Acc", "gain", "Acc", "trials", "N_failed", "bugs", "run",
    ];
    let sides = [("draft", &report.draft), ("control", &report.control)];
    [
        heading(report),
        table(header, sides.map(row)),
        report.summary.clone(),
    ]
    .join("\n\n")
}
