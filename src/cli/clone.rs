//! `kleetune clone`: a new campaign like another.

use super::client::campaign_path;
use super::context::Context;
use super::{Result, output, status};
use crate::service::{CampaignReply, CloneRequest};

#[derive(clap::Args)]
#[command(after_help = "\
The clone is paused, so that you can edit it first. `kleetune resume NEW` applies its draft and starts it.

Example:
  kleetune clone sed sed-bfs --with-tests")]
pub struct CloneArgs {
    /// The campaign
    name: String,
    /// The name of its clone
    new: String,
    /// Go on from the trials and tests so far, and not from nothing
    #[arg(long)]
    with_tests: bool,
    /// The tuner's random seed [default: the campaign's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start it at once
    #[arg(long)]
    start: bool,
}

pub async fn run(args: CloneArgs, context: &Context) -> Result {
    let request = CloneRequest {
        name: args.new,
        with_tests: args.with_tests,
        seed: args.seed,
        start: args.start,
    };
    let path = campaign_path(&args.name, "/clones")?;
    let client = context.client().await?;
    let reply: CampaignReply = client.post(&path, &request).await?;
    output::notes(&reply.messages);
    if !args.start {
        output::note(format_args!("`kleetune resume {}` starts it", request.name));
    }
    if !client.has_daemon() {
        output::note("it runs once a daemon does; `kleetune serve` is one");
    }
    context
        .output
        .show(&reply, |it| status::describe(&it.status))
}
