//! `kleetune schedule`: changes when a campaign may run.

use axum::http::Method;
use itertools::Itertools;

use super::context::Context;
use super::{Result, control};
use crate::settings::{Crontab, ScheduleChange, ScheduleEntry, Window};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kleetune schedule gcal --window '0 20 * * *' '0 7 * * *'
  kleetune schedule gcal --stop '2031-01-20 07:00' --lift windows")]
pub struct ScheduleArgs {
    /// The campaign or study
    name: String,
    #[command(flatten)]
    change: ScheduleFlags,
}

#[derive(clap::Args)]
#[group(required = true)]
struct ScheduleFlags {
    /// Run no trial before this, such as '2031-01-06 20:00'
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// End the campaign then
    #[arg(long, value_name = "TIME")]
    stop: Option<String>,
    /// Run only between two cron times; the windows given replace all others
    #[arg(long, num_args = 2, value_names = ["FROM", "UNTIL"])]
    #[arg(value_parser = |text: &str| Crontab::try_from(text.to_owned()))]
    window: Vec<Crontab>,
    /// The zone of the times and windows, such as Europe/Berlin
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// A free worker goes to the campaign with the highest
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    priority: Option<i32>,
    /// Do without these entries
    #[arg(long, value_name = "ENTRY", value_enum, value_delimiter = ',')]
    lift: Vec<ScheduleEntry>,
}

pub async fn run(ScheduleArgs { name, change }: ScheduleArgs, context: &Context) -> Result {
    let ends = change.window.into_iter().tuples();
    let windows = ends.map(|(from, until)| Window { from, until });
    let change = ScheduleChange {
        time_zone: change.time_zone,
        start: change.start,
        stop: change.stop,
        windows: Some(windows.collect_vec()).filter(|windows| !windows.is_empty()),
        priority: change.priority,
        lift: change.lift,
    };
    control::steer(context, Method::PATCH, &name, "/schedule", &change).await
}
