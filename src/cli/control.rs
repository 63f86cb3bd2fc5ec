//! `kleetune pause`, `resume`, `stop` and `next`.

use axum::http::Method;
use serde::Serialize;

use super::client::campaign_path;
use super::context::Context;
use super::{Result, output, status};
use crate::service::{CampaignReply, NextRequest};

#[derive(clap::Args)]
pub struct ControlArgs {
    /// The campaign
    name: String,
}

#[derive(clap::Args)]
pub struct NextArgs {
    /// The campaign
    name: String,
    /// Discard the running trials, and do not wait for them
    #[arg(long)]
    now: bool,
    /// Refuse if the draft is no longer at this revision
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
}

pub async fn run(verb: &str, ControlArgs { name }: ControlArgs, context: &Context) -> Result {
    command(
        context,
        Method::POST,
        &campaign_path(&name, &format!("/{verb}"))?,
        &(),
    )
    .await
}

pub async fn next(
    NextArgs {
        name,
        now,
        revision,
    }: NextArgs,
    context: &Context,
) -> Result {
    command(
        context,
        Method::POST,
        &campaign_path(&name, "/next")?,
        &NextRequest { now, revision },
    )
    .await
}

pub async fn command(
    context: &Context,
    method: Method,
    path: &str,
    body: &impl Serialize,
) -> Result {
    let reply: CampaignReply = context.client().await?.send(method, path, body).await?;
    output::notes(&reply.messages);
    context.output.show(&reply, describe)
}

pub fn describe(reply: &CampaignReply) -> String {
    let line = status::state_line(&reply.status);
    match reply.repeats.last() {
        Some(last) => format!("{line}; and its repeats, up to {last}"),
        None => line,
    }
}
