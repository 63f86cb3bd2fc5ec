//! `kleetune replay`: runs one kept test again.

use serde_json::json;

use super::Result;
use super::context::Context;
use crate::model::TestId;

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// The campaign
    name: String,
    /// The test's number, from `kleetune tests` or `kleetune bugs`
    test: u32,
}

/// It only reads the store, and the target runs here and not in the daemon.
pub async fn run(ReplayArgs { name, test }: ReplayArgs, context: &Context) -> Result {
    let replay = context.queries().await?.replay(&name, TestId(test)).await?;
    let (ending, printed) = (
        replay.ending.to_string(),
        String::from_utf8_lossy(&replay.output),
    );
    context
        .output
        .show(&json!({ "ending": ending, "output": printed }), |_| {
            let separator = if printed.is_empty() || printed.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            format!("{printed}{separator}test {test}: {ending}")
        })
}
