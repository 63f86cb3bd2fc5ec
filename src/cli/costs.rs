//! `kleetune costs`: where KLEE's time goes, and the remedies for it.

use itertools::Itertools;
use serde::Serialize;

use super::Result;
use super::client::campaign_path;
use super::context::Context;
use super::output::{rough_time, table};
use crate::analytics::costs::{CostRanking, FunctionCost};
use crate::analytics::remedies::RemedyYield;
use crate::model::Cost;
use crate::query::{RemedyOverview, RemedyRecord};
use crate::space::Remedy;

const LINES_OF_A_FUNCTION: usize = 3;

#[derive(clap::Args)]
pub struct CostsArgs {
    /// The campaign
    name: String,
    /// Sum only this iteration's trials
    #[arg(long, value_name = "N")]
    iteration: Option<u32>,
    /// How many functions to list, beside those that have a remedy to offer
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
}

#[derive(Serialize)]
struct CostListing {
    #[serde(flatten)]
    ranking: CostRanking,
    #[serde(flatten)]
    overview: RemedyOverview,
}

pub async fn run(
    CostsArgs {
        name,
        iteration,
        top,
    }: CostsArgs,
    context: &Context,
) -> Result {
    let client = context.client().await?;
    let scope = iteration.map(|number| format!("?iteration={number}"));
    let path =
        |rest: &str| campaign_path(&name, &(rest.to_owned() + scope.as_deref().unwrap_or("")));
    let listing = CostListing {
        ranking: client.get(&path("/costs")?).await?,
        overview: client.get(&path("/remedies")?).await?,
    };
    context
        .output
        .show(&listing, |CostListing { ranking, overview }| {
            let parts = [
                describe_costs(ranking, overview, top),
                describe_offers(overview),
                describe_remedies(&overview.remedies),
            ];
            parts.iter().filter(|part| !part.is_empty()).join("\n\n")
        })
}

fn describe_costs(ranking: &CostRanking, overview: &RemedyOverview, top: usize) -> String {
    if ranking.trials == 0 {
        return "No finished trial has left figures of where its time went.".to_owned();
    }
    let has_offer = |function: &FunctionCost| {
        let mut offers = overview.offers.iter();
        offers.any(|it| it.function == function.function && it.file == function.file)
    };
    let functions = ranking.functions.iter().enumerate();
    let listed = functions.filter(|(rank, function)| *rank < top || has_offer(function));
    let rows = listed.flat_map(|(_, function)| {
        let file = function.file.rsplit('/').next().unwrap_or_default();
        let lines = function
            .lines
            .iter()
            .filter(|line| line.line > 0)
            .enumerate();
        let lines = lines
            .filter(|(rank, line)| *rank < LINES_OF_A_FUNCTION || line.cost.states_lost > 0)
            .map(move |(_, line)| {
                let callee = line.callee.as_ref().map(|it| format!(" in {it}"));
                let place = format!("  {file}:{}{}", line.line, callee.unwrap_or_default());
                row(place, line.share, &line.cost)
            });
        let place = match (file, function.in_target) {
            ("", _) => function.function.clone(),
            (file, true) => format!("{} ({file})", function.function),
            (_, false) => format!("{} (KLEE's)", function.function),
        };
        [row(place, function.share, &function.cost)]
            .into_iter()
            .chain(lines)
    });
    let header = [
        "place",
        "time",
        "solver",
        "forks",
        "time-outs",
        "states lost",
        "made concrete",
        "failed calls",
    ];
    let total = row("all".to_owned(), 1.0, &ranking.total);
    format!(
        "KLEE ran for {} in {} of the trials, {:.0}% of it in the solver.\n\n{}",
        rough_time(ranking.seconds),
        ranking.trials,
        100.0 * ranking.solver_share,
        table(header, rows.chain([total]))
    )
}

fn row(place: String, share: f64, cost: &Cost) -> [String; 8] {
    let count = |count: u64| match count {
        0 => String::new(),
        count => count.to_string(),
    };
    [
        place,
        format!("{:.0}%", 100.0 * share),
        format!("{:.1}s", cost.solver_seconds),
        count(cost.forks),
        count(cost.timeouts),
        count(cost.states_lost),
        count(cost.concretized),
        count(cost.failed_calls),
    ]
}

fn describe_offers(overview: &RemedyOverview) -> String {
    if let Some(notice) = &overview.notice {
        return format!("No remedy can be offered: {notice}.");
    }
    let offers = overview.offers.iter().unique_by(|offer| &offer.command);
    let mut offers = offers.map(|it| format!("{}: {}\n  {}", it.function, it.reason, it.command));
    match offers.join("\n") {
        none if none.is_empty() => none,
        offers => format!("Remedies to try, each from the next iteration on:\n{offers}"),
    }
}

fn describe_remedies(remedies: &[RemedyRecord]) -> String {
    if remedies.is_empty() {
        return String::new();
    }
    let rows = remedies.iter().flat_map(|it| {
        let (name, state) = (it.parameter.clone(), it.state.to_string());
        // Only an assumption's name does not say what it is.
        let text = match &it.remedy {
            Remedy::Assume { condition } => format!("  {condition:.50}"),
            _ => String::new(),
        };
        [
            side_row([name, state], "on", &it.result.on),
            side_row([text, String::new()], "off", &it.result.off),
        ]
    });
    let header = ["remedy", "is", "trials", "time", "new branches", "new bugs"];
    let warnings = remedies.iter().filter_map(|it| {
        let warning = it.warning.as_ref()?;
        Some(format!(
            "\nwarning: {} ({}): {warning}",
            it.parameter, it.text
        ))
    });
    table(header, rows) + &warnings.collect::<String>()
}

fn side_row([name, state]: [String; 2], side: &str, sums: &RemedyYield) -> [String; 6] {
    [
        name,
        state,
        format!("{} {side}", sums.trials),
        rough_time(sums.seconds),
        sums.new_branches.to_string(),
        sums.new_bugs.to_string(),
    ]
}
