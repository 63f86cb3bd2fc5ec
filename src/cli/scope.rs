//! Choosing which source files count, and saying so beside the figures.

use super::Result;
use super::client::{Client, campaign_path};
use super::output::note;
use crate::coverage::CoverageScope;
use crate::query::CampaignStatus;

#[derive(clap::Args)]
pub struct ScopeArgs {
    /// Count only the source files that match, as `include` under [coverage] does
    #[arg(long, value_name = "GLOB", requires = "binary")]
    include: Vec<String>,
    /// Leave out the source files that match, as `exclude` under [coverage] does
    #[arg(long, value_name = "GLOB", requires = "binary")]
    exclude: Vec<String>,
}

impl ScopeArgs {
    pub fn scope(&self) -> CoverageScope {
        CoverageScope {
            include: self.include.iter().cloned().collect(),
            exclude: self.exclude.iter().cloned().collect(),
        }
    }
}

/// For a verb whose answer has figures and does not name their scope itself.
pub async fn note_scope(client: &Client, campaign: &str) -> Result {
    let status: CampaignStatus = client.get(&campaign_path(campaign, "")?).await?;
    if let Some(scope) = status.scope {
        note(format_args!("scope: {scope}"));
    }
    Ok(())
}
