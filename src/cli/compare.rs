//! `kleetune compare`: campaigns side by side, over their repeats.

use itertools::Itertools;

use super::context::Context;
use super::output::{self, or_dash, rough_time, table};
use super::{Result, study};
use crate::analytics::campaign_comparison::{Arm, CampaignComparison, Spread, Unit};
use crate::api::Failure;
use crate::query::StudyFormat;
use crate::settings::{Span, check_name};

/// The shares of the budget at which the table shows the curves.
const MILESTONES: [usize; 3] = [10, 25, 50];

#[derive(clap::Args)]
#[command(after_help = "\
The NAME of a series stands for all its repeats. `repeats` in a campaign file makes a series, and so
does `kleetune repeats`.

Examples:
  kleetune compare frontier symtuner --at 1h
  kleetune compare paper --format latex > tables.tex")]
pub struct CompareArgs {
    /// The campaigns, or one study
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Compare after this much time [default: where the shortest ends]
    #[arg(long, value_name = "TIME")]
    at: Option<Span>,
    /// Compare after equally many trials [default: as many as the shortest has]
    #[arg(long, value_name = "N", conflicts_with = "at")]
    trials: Option<Option<u32>>,
    /// Print a study's report as a file
    #[arg(long, value_enum)]
    format: Option<StudyFormat>,
}

pub async fn run(
    CompareArgs {
        names,
        at,
        trials,
        format,
    }: CompareArgs,
    context: &Context,
) -> Result {
    names
        .iter()
        .try_for_each(|name| check_name(name))
        .map_err(Failure::invalid)?;
    let client = context.client().await?;
    if let [name] = &names[..]
        && study::find(&client, name).await?.is_some()
    {
        if trials.is_some() {
            return Err(Failure::invalid(
                "a study is compared on equal time; use --at",
            ));
        }
        return study::compare(&client, name, at, format, context.output).await;
    }
    if format.is_some() {
        return Err(Failure::invalid("--format needs the name of one study"));
    }
    let point = match (at, trials) {
        (Some(time), _) => format!("&unit=seconds&at={}", time.0.as_secs_f64()),
        (_, Some(Some(trials))) => format!("&unit=trials&at={trials}"),
        (_, Some(None)) => "&unit=trials".to_owned(),
        (None, None) => String::new(),
    };
    let path = format!("/compare?names={}{point}", names.join(","));
    let comparison: CampaignComparison = client.get(&path).await?;
    output::notes(&comparison.notices);
    context.output.show(&comparison, describe)
}

fn describe(comparison: &CampaignComparison) -> String {
    let point = |at: f64| match comparison.unit {
        Unit::Seconds => rough_time(at),
        Unit::Trials => format!("{at} trials"),
    };
    let milestones = MILESTONES.map(|percent| (comparison.steps.len() - 1) * percent / 100);
    let row = |Arm {
                   name,
                   acc,
                   spread: Spread { min, median, max },
                   curve,
                   origins,
                   ..
               }: &Arm| {
        let [early, middle, late] = milestones.map(|step| curve[step].median.to_string());
        [
            name.clone(),
            acc.len().to_string(),
            early,
            middle,
            late,
            origins
                .as_ref()
                .map_or(median.to_string(), |it| format!("{median} ({it})")),
            format!("{min}-{max}"),
        ]
    };
    let [early, middle, late] = milestones.map(|step| point(comparison.steps[step]));
    let end = point(comparison.at);
    let arms = table(
        ["campaign", "runs", &early, &middle, &late, &end, "range"],
        comparison.arms.iter().map(row),
    );
    let pairs = comparison.pairs.iter().map(|pair| {
        [
            format!("{} against {}", pair.a, pair.b),
            or_dash(pair.ratio.map(|ratio| format!("{ratio:.2}"))),
            format!("{:.2}", pair.a12),
            pair.u.to_string(),
            format!("{:.3}", pair.p),
        ]
    });
    let pairs =
        (!comparison.pairs.is_empty()).then(|| table(["", "ratio", "A12", "U", "p"], pairs));
    let scope = comparison.scope.as_ref();
    let scope = scope
        .map(|it| format!(" (scope: {it})"))
        .unwrap_or_default();
    [format!("Median Acc{scope}\n{arms}")]
        .into_iter()
        .chain(pairs)
        .join("\n\n")
}
