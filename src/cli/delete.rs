//! `kleetune delete`: removes a campaign for good.

use std::io::{self, IsTerminal};

use axum::http::Method;

use super::client::campaign_path;
use super::context::Context;
use super::{Result, output};
use crate::api::Failure;
use crate::query::CampaignStatus;

#[derive(clap::Args)]
pub struct DeleteArgs {
    /// A campaign that is paused or finished
    name: String,
    /// Do not ask first, as it otherwise does on a terminal
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(DeleteArgs { name, yes }: DeleteArgs, context: &Context) -> Result {
    let (client, path) = (context.client().await?, campaign_path(&name, "")?);
    if !yes && io::stdin().is_terminal() {
        let trials = client.get::<CampaignStatus>(&path).await?.figures.trials;
        if !output::agrees(format_args!(
            "Delete {name} and its {trials} trials for good?"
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
