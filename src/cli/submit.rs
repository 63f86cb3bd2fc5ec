//! `kleetune submit`: hands a campaign file to the daemon.

use std::path::PathBuf;

use super::client::Client;
use super::context::Context;
use super::{Result, control, failed, output};
use crate::service::{CampaignReply, SubmitRequest};

#[derive(clap::Args)]
#[group(id = "campaign")]
pub struct SubmitArgs {
    /// The campaign file
    #[arg(value_name = "CAMPAIGN.toml")]
    file: PathBuf,
    /// Go on with an existing campaign although its KLEE has changed
    #[arg(long)]
    accept_new_klee: bool,
}

impl SubmitArgs {
    pub fn of(file: PathBuf) -> Self {
        Self {
            file,
            accept_new_klee: false,
        }
    }

    pub async fn submit(&self, client: &Client) -> Result<CampaignReply> {
        let file = std::path::absolute(&self.file).map_err(failed)?;
        let request = SubmitRequest {
            file,
            accept_new_klee: self.accept_new_klee,
        };
        let reply: CampaignReply = client.post("/campaigns", &request).await?;
        output::notes(&reply.messages);
        Ok(reply)
    }
}

pub async fn run(args: SubmitArgs, context: &Context) -> Result {
    context.output.show(
        &args.submit(&context.client().await?).await?,
        control::describe,
    )
}
