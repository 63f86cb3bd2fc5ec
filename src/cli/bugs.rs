//! `kleetune bugs`: the faults that a campaign's tests show.

use super::Result;
use super::client::campaign_path;
use super::context::Context;
use crate::model::BranchOrigin;
use crate::query::BugSummary;

#[derive(clap::Args)]
pub struct BugsArgs {
    /// The campaign
    name: String,
}

pub async fn run(BugsArgs { name }: BugsArgs, context: &Context) -> Result {
    let bugs: Vec<BugSummary> = context
        .client()
        .await?
        .get(&campaign_path(&name, "/bugs")?)
        .await?;
    context.output.show(&bugs, |bugs| match bugs.as_slice() {
        [] => format!("No test of {name} has shown a bug."),
        bugs => itertools::join(bugs.iter().map(describe), "\n\n"),
    })
}

fn describe(
    BugSummary {
        id,
        report,
        origin,
        first_trial,
        trials,
        test,
        input,
        command,
        ..
    }: &BugSummary,
) -> String {
    let place = report.place();
    let natively = if report.reproduces {
        "crashes"
    } else {
        "does not crash"
    };
    let seen = match first_trial {
        Some(trial) => format!("first in trial {trial}, and in {trials} in all"),
        None if *origin == BranchOrigin::Mutation => {
            format!("first in a mutant, and in {trials} trials")
        }
        None if *origin == BranchOrigin::Klee => {
            format!("first in a search for lines, and in {trials} trials")
        }
        None => format!("first in an example, and in {trials} trials"),
    };
    let typed = input.iter().flat_map(|input| input.script.lines());
    let typed: String = typed.map(|line| format!("\n    {line}")).collect();
    format!(
        "bug {id}: {} at {place}\n  {}\n  {seen}; \
         the gcov binary {natively} on test {test}{typed}\n  {command}",
        report.kind, report.message
    )
}
