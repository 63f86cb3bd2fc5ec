//! `kleetune delete`: removes a campaign for good.

use std::io::{self, IsTerminal};

use axum::http::Method;

use super::client::campaign_path;
use super::context::Context;
use super::{Result, failed, output};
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
        output::note(format_args!(
            "Delete {name} and its {trials} trials for good? [y/N]"
        ));
        let answer = io::stdin().lines().next().transpose().map_err(failed)?;
        if !answer.is_some_and(|answer| answer.trim_start().starts_with(['y', 'Y'])) {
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
