//! `kleetune status`: where campaigns stand.

use itertools::Itertools;
use jiff::tz::TimeZone;

use super::client::campaign_path;
use super::context::Context;
use super::follow::{diagnosis_line, engine_out_line, follow};
use super::output::{acc_with_origins, or_dash, rough_time, table};
use super::{Result, output, study};
use crate::analytics::Figures;
use crate::query::{CampaignStatus, FocusReach, MutationStatus};
use crate::store::StateName;

#[derive(clap::Args)]
pub struct StatusArgs {
    /// The campaign or study [default: all]
    name: Option<String>,
    /// Keep showing its progress until it finishes
    #[arg(long, short, requires = "name")]
    follow: bool,
}

pub async fn run(args: StatusArgs, context: &Context) -> Result {
    let client = context.client().await?;
    let Some(name) = args.name else {
        if context.output.json {
            return context
                .output
                .show(&client.get("/campaigns").await?, |all: &Vec<_>| list(all));
        }
        let campaigns: Vec<_> = client.get("/campaigns?standalone=true").await?;
        let studies: Vec<_> = client.get("/studies").await?;
        let campaigns = (!campaigns.is_empty() || studies.is_empty()).then(|| list(&campaigns));
        let studies = (!studies.is_empty()).then(|| study::list(&studies));
        return output::print(campaigns.into_iter().chain(studies).join("\n\n"));
    };
    if let Some(mut status) = study::find(&client, &name).await? {
        if args.follow && client.has_daemon() {
            status = study::follow(&client, status).await?;
        }
        return context.output.show(&status, study::describe);
    }
    let status = if args.follow && client.has_daemon() {
        follow(&client, &name, client.events().await?, context.output).await?
    } else {
        client.get(&campaign_path(&name, "")?).await?
    };
    context.output.show(&status, describe)
}

fn list(campaigns: &[CampaignStatus]) -> String {
    if campaigns.is_empty() {
        return "There is no campaign yet; `kleetune run CAMPAIGN.toml` starts one.".to_owned();
    }
    let rows = campaigns.iter().map(|status| {
        let [trials, acc, acc_30, n_failed] = cells(&status.figures);
        [
            status.name.clone(),
            status.state.to_string(),
            iteration_of(status),
            trials,
            acc,
            acc_30,
            n_failed,
        ]
    });
    let scopes = campaigns.iter().filter_map(|status| {
        let scope = status.scope.as_ref()?;
        Some(format!("scope of {}: {scope}", status.name))
    });
    let table = table(
        [
            "campaign",
            "state",
            "iteration",
            "trials",
            "Acc",
            "Acc_30",
            "N_failed",
        ],
        rows,
    );
    let diagnoses = campaigns
        .iter()
        .filter_map(|status| Some(format!("{}: {}", status.name, diagnosis_line(status)?)));
    std::iter::once(table)
        .chain(scopes)
        .chain(diagnoses)
        .join("\n")
}

pub fn state_line(status: &CampaignStatus) -> String {
    let (name, iteration) = (&status.name, iteration_of(status));
    let detail = match (status.state, &status.reason, status.review_deadline) {
        (_, Some(reason), _) => format!(" ({reason})"),
        (_, _, Some(deadline)) => format!(" (until {deadline:.0}, or `kleetune next {name}`)"),
        (StateName::Review, ..) => format!(" (`kleetune next {name}` goes on)"),
        _ if status
            .iterations
            .last()
            .is_some_and(|current| current.cut_short) =>
        {
            " (the next iteration starts when the running trials finish)".to_owned()
        }
        _ => String::new(),
    };
    format!("{name}: {}{detail}, iteration {iteration}", status.state)
}

pub fn describe(status: &CampaignStatus) -> String {
    let row = |label: String, figures: &Figures, edits: String| {
        let [trials, acc, acc_30, n_failed] = cells(figures);
        [label, trials, acc, acc_30, n_failed, edits]
    };
    let iterations = status.iterations.iter().map(|iteration| {
        let edits = iteration.edits.iter().map(|edit| {
            let mark = if edit.autopilot { " (autopilot)" } else { "" };
            format!("{}: {}{mark}", edit.id, edit.text)
        });
        let edits = itertools::join(edits, "\n");
        row(iteration.number.to_string(), &iteration.figures, edits)
    });
    let rows = iterations.chain([row("all".to_owned(), &status.figures, String::new())]);
    let mut lines = vec![
        state_line(status),
        table(
            ["iteration", "trials", "Acc", "Acc_30", "N_failed", "edits"],
            rows,
        ),
    ];
    lines.extend(diagnosis_line(status));
    lines.extend(status.provenance.iter().map(|copied| match copied.iterations {
        0 => format!("a fresh clone of {}", copied.source),
        last => format!(
            "a clone of {}; the trials up to iteration {last} are copies ({}), and used none of its time",
            copied.source, copied.trials
        ),
    }));
    let queued = status
        .running
        .iter()
        .filter(|it| it.is_queued())
        .collect_vec();
    lines.extend(status.scope.iter().map(|scope| format!("scope: {scope}")));
    let branches = match status.scope {
        Some(_) => "branches in the scope",
        None => "branches in the target",
    };
    let facts = [
        (status.total_branches as usize, branches),
        (status.examples as usize, "examples"),
        (status.bugs as usize, "bugs"),
        (status.draft_edits as usize, "edits in the draft"),
        (status.running.len() - queued.len(), "trials running"),
        (status.mutation.running.len(), "mutation runs under way"),
    ];
    lines.extend(
        facts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}")),
    );
    let reasons = queued
        .iter()
        .map(|trial| trial.job.as_ref()?.reason.as_deref());
    lines.extend(
        reasons
            .sorted()
            .dedup_with_count()
            .map(|(count, reason)| match reason {
                Some(reason) => format!("trials queued: {count} ({reason})"),
                None => format!("trials queued: {count}"),
            }),
    );
    lines.extend(status.focus.iter().map(|focus| {
        let reach = match (&focus.test, focus.reach) {
            (Some(test), _) => format!("test {} reaches it", test.id),
            (None, FocusReach::Imported) => {
                "imported trials reached it, without their tests".into()
            }
            (None, FocusReach::Unknown) => "the import does not say what its trials covered".into(),
            (None, _) if status.plan.is_none() => "no imported trial reached it".into(),
            (None, _) => "no test has reached it so far".into(),
        };
        format!(
            "focus {}: {} of {} branches; {reach}",
            focus.place, focus.covered, focus.branches
        )
    }));
    lines.extend(mutation_line(&status.mutation));
    if let Some(plan) = &status.plan {
        lines.extend(
            plan.engines_out
                .iter()
                .map(|(engine, reason)| engine_out_line(engine, reason)),
        );
        lines.extend(
            plan.playback
                .then(|| format!("played back from {}", plan.klee)),
        );
        let used = rough_time(status.elapsed);
        lines.push(match status.state {
            StateName::Finished => format!("time: {used} used"),
            _ => format!(
                "time: {used} used, about {} left",
                rough_time(plan.seconds_left)
            ),
        });
        let zone = TimeZone::get(&plan.time_zone).unwrap_or(TimeZone::UTC);
        lines.extend(
            plan.openings
                .iter()
                .map(|it| format!("runs {}", it.in_words(&zone))),
        );
    }
    lines.join("\n")
}

fn mutation_line(mutation: &MutationStatus) -> Option<String> {
    let MutationStatus {
        share,
        runs,
        seconds,
        executions,
        slowness,
        ..
    } = mutation;
    let mut line = format!("mutation: {share}");
    if *runs == 0 {
        return (!share.is_off()).then_some(line);
    }
    let pace = *executions as f64 / seconds;
    line += &format!(
        "; {runs} runs in {}, {pace:.0} executions a second",
        rough_time(*seconds)
    );
    line.extend(slowness.iter().map(|it| format!(" (slow, since {it})")));
    Some(line)
}

fn iteration_of(status: &CampaignStatus) -> String {
    let current = status.iterations.len();
    status.plan.as_ref().map_or(current.to_string(), |plan| {
        format!("{current} of {}", plan.budget.iterations)
    })
}

fn cells(figures: &Figures) -> [String; 4] {
    [
        figures.trials.to_string(),
        acc_with_origins(figures.acc_by_origin),
        or_dash(figures.acc_30),
        figures.n_failed.to_string(),
    ]
}
