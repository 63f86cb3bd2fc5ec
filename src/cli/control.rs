//! `kleetune pause`, `resume`, `stop` and `next`.

use axum::http::Method;
use serde::Serialize;

use super::client::campaign_path;
use super::context::Context;
use super::{Result, output, status, study};
use crate::service::{CampaignReply, NextRequest};

#[derive(clap::Args)]
pub struct ControlArgs {
    /// The campaign or study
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
    steer(context, Method::POST, &name, &format!("/{verb}"), &()).await
}

/// A command that a study takes as well as a campaign.
pub async fn steer(
    context: &Context,
    method: Method,
    name: &str,
    rest: &str,
    body: &impl Serialize,
) -> Result {
    let client = context.client().await?;
    if study::find(&client, name).await?.is_some() {
        let reply = client.send(method, &study::path(name, rest), body).await?;
        return study::show_reply(&reply, context.output);
    }
    show(
        context,
        &client
            .send(method, &campaign_path(name, rest)?, body)
            .await?,
    )
}

pub async fn next(
    NextArgs {
        name,
        now,
        revision,
    }: NextArgs,
    context: &Context,
) -> Result {
    let (path, request) = (
        campaign_path(&name, "/next")?,
        NextRequest { now, revision },
    );
    show(
        context,
        &context.client().await?.post(&path, &request).await?,
    )
}

fn show(context: &Context, reply: &CampaignReply) -> Result {
    output::notes(&reply.messages);
    context.output.show(reply, describe)
}

pub fn describe(reply: &CampaignReply) -> String {
    let line = status::state_line(&reply.status);
    match reply.repeats.last() {
        Some(last) => format!("{line}; and its repeats, up to {last}"),
        None => line,
    }
}
