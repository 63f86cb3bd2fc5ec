//! `kleetune submit`: hands a campaign file to the daemon.

use std::path::PathBuf;

use super::client::Client;
use super::context::Context;
use super::{Result, control, failed, output, study};
use crate::service::{CampaignReply, StudyReply, SubmitRequest};
use crate::settings::StudyFile;

#[derive(clap::Args)]
#[group(id = "campaign")]
pub struct SubmitArgs {
    /// The file of a campaign or a study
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

    pub async fn submit(&self, client: &Client) -> Result<Submitted> {
        let request = SubmitRequest {
            file: std::path::absolute(&self.file).map_err(failed)?,
            accept_new_klee: self.accept_new_klee,
        };
        if StudyFile::is_at(&self.file) {
            return Ok(Submitted::Study(client.post("/studies", &request).await?));
        }
        let reply: Box<CampaignReply> = client.post("/campaigns", &request).await?;
        output::notes(&reply.messages);
        Ok(Submitted::Campaign(reply))
    }
}

pub enum Submitted {
    Campaign(Box<CampaignReply>),
    Study(Box<StudyReply>),
}

pub async fn run(args: SubmitArgs, context: &Context) -> Result {
    match args.submit(&context.client().await?).await? {
        Submitted::Campaign(reply) => context.output.show(&*reply, control::describe),
        Submitted::Study(reply) => study::show_reply(&reply, context.output),
    }
}
