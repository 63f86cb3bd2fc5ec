//! `kleetune delete`: removes a campaign for good.

use std::io::{self, IsTerminal};

use axum::http::Method;

use super::client::campaign_path;
use super::context::Context;
use super::{Result, output, study};
use crate::api::Failure;
use crate::query::CampaignStatus;

#[derive(clap::Args)]
pub struct DeleteArgs {
    /// A campaign or study that is paused or finished
    name: String,
    /// Do not ask first, as it otherwise does on a terminal
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(DeleteArgs { name, yes }: DeleteArgs, context: &Context) -> Result {
    let client = context.client().await?;
    let study = study::find(&client, &name).await?;
    let path = match study {
        Some(_) => study::path(&name, ""),
        None => campaign_path(&name, "")?,
    };
    if !yes && io::stdin().is_terminal() {
        let (count, parts) = match study {
            Some(study) => (study.summary.total_runs, "runs"),
            None => (
                client.get::<CampaignStatus>(&path).await?.figures.trials,
                "trials",
            ),
        };
        if !output::agrees(format_args!(
            "Delete {name} and its {count} {parts} for good?"
        ))? {
            return Err(Failure::conflict(format!("{name} is kept")));
        }
    }
    let name: String = client.send(Method::DELETE, &path, &()).await?;
    context
        .output
        .show(&serde_json::json!({ "deleted": name }), |_| {
            format!("Deleted {name}")
        })
}
