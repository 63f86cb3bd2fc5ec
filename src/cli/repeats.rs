//! `kleetune repeats`: says which campaigns are repeats of one another.

use axum::http::Method;

use super::Result;
use super::context::Context;
use crate::service::SeriesChange;

#[derive(clap::Args)]
#[command(after_help = "Example:
  kleetune repeats monday tuesday wednesday --of symtuner")]
pub struct RepeatsArgs {
    /// The campaigns
    #[arg(required = true, value_name = "NAME")]
    campaigns: Vec<String>,
    /// The name that stands for them all in `compare`
    #[arg(long, value_name = "SERIES", required_unless_present = "apart")]
    of: Option<String>,
    /// Let each stand alone again
    #[arg(long, conflicts_with = "of")]
    apart: bool,
}

pub async fn run(RepeatsArgs { campaigns, of, .. }: RepeatsArgs, context: &Context) -> Result {
    let change = SeriesChange {
        campaigns,
        series: of,
    };
    let client = context.client().await?;
    let changed = client.send(Method::PATCH, "/series", &change).await?;
    context.output.show(&changed, describe)
}

fn describe(SeriesChange { campaigns, series }: &SeriesChange) -> String {
    let names = campaigns.join(", ");
    match series {
        _ if campaigns.is_empty() => "Nothing changed.".to_owned(),
        Some(series) => format!("Now repeats of {series}: {names}"),
        None => format!("No longer repeats: {names}"),
    }
}
