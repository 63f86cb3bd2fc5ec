//! `kleetune trials`: the finished trials, or one in full.

use super::client::campaign_path;
use super::context::Context;
use super::output::{or_dash, table};
use super::scope::note_scope;
use super::{Result, kept_tests};
use crate::model::Outcome;
use crate::query::{TrialSummary, TrialView};
use crate::store::TrialDetails;
use crate::toolchain::shell_words;

#[derive(clap::Args)]
pub struct TrialsArgs {
    /// The campaign
    name: String,
    /// Show this trial's command line, times, tests and log
    trial: Option<u32>,
    /// List only this iteration's trials
    #[arg(long, value_name = "N", conflicts_with = "trial")]
    iteration: Option<u32>,
}

pub async fn run(args: TrialsArgs, context: &Context) -> Result {
    let client = context.client().await?;
    note_scope(&client, &args.name).await?;
    if let Some(trial) = args.trial {
        return context.output.show(
            &client
                .get(&campaign_path(&args.name, &format!("/trials/{trial}"))?)
                .await?,
            describe,
        );
    }
    let query = args
        .iteration
        .map(|number| format!("?iteration={number}"))
        .unwrap_or_default();
    let trials: Vec<TrialSummary> = client
        .get(&campaign_path(&args.name, &format!("/trials{query}"))?)
        .await?;
    context.output.show(&trials, |trials| {
        let rows = trials.iter().map(|trial| {
            [
                format!(
                    "{}{}",
                    trial.id,
                    if trial.baseline { " (baseline)" } else { "" }
                ),
                trial.iteration.to_string(),
                trial.coverage.to_string(),
                or_dash(trial.seconds.map(|seconds| format!("{seconds:.1}"))),
                or_dash(trial.seed.map(|seed| seed.test)),
                trial.outcome_detail.to_string(),
            ]
        });
        table(
            [
                "trial",
                "iteration",
                "coverage",
                "seconds",
                "seed test",
                "outcome",
            ],
            rows,
        )
    })
}

fn describe(
    TrialView {
        summary: trial,
        details,
        rerun,
        input,
        tests,
    }: &TrialView,
) -> String {
    let mut lines = vec![format!(
        "trial {} of iteration {}: {} branches, {}",
        trial.id, trial.iteration, trial.coverage, trial.outcome_detail
    )];
    if let Outcome::Crashed { frames, .. } = &trial.outcome_detail {
        lines.extend(frames.iter().map(|frame| format!("  {frame}")));
    }
    lines.extend(trial.seed.map(|seed| {
        format!(
            "seed: test {}, to which it added {} branches",
            seed.test, seed.added
        )
    }));
    lines.extend(input.iter().map(|line| format!("  {line}")));
    match details {
        Some(details) => lines.extend(describe_run(details)),
        None => lines.extend(
            trial
                .configuration
                .iter()
                .map(|(name, value)| format!("{name} = {value}")),
        ),
    }
    lines.extend(
        rerun
            .iter()
            .map(|commands| format!("\nto run KLEE again, without a sandbox:\n{commands}")),
    );
    if !tests.is_empty() {
        lines.push(format!("\n{}", kept_tests::list(tests)));
    }
    lines.extend(
        details
            .iter()
            .map(|details| format!("\nthe end of KLEE's log:\n{}", details.log_tail)),
    );
    lines.join("\n")
}

fn describe_run(
    TrialDetails {
        command,
        klee,
        times,
        replays,
        stats,
        ..
    }: &TrialDetails,
) -> Vec<String> {
    let mut lines = vec![
        format!("command: {}", shell_words(command)),
        format!("engine: {klee}"),
        format!(
            "seconds: {:.1} start-up, {:.1} exploring, {:.1} halting, {:.2} measuring",
            times.startup, times.exploring, times.halting, times.measuring
        ),
        format!(
            "replays: {} tests, of which {} crashed, {} timed out, {} wrote no counters and {} were unreadable",
            replays.tests,
            replays.crashed,
            replays.timed_out,
            replays.no_counters,
            replays.unreadable
        ),
    ];
    if replays.approximated > 0 {
        lines.push(format!(
            "without klee-replay, {} tests got a regular file for a terminal or pipe",
            replays.approximated
        ));
    }
    if let Some(stats) = stats {
        lines.push(format!(
            "solver: {:.0}% of the time; at most {} states",
            stats.solver_share * 100.0,
            stats.states
        ));
        lines.extend(
            stats
                .forks
                .iter()
                .take(5)
                .map(|site| format!("forks: {} at {}:{}", site.forks, site.file, site.line)),
        );
    }
    lines
}
