//! `kleetune gaps`: where coverage is stuck, and what to do there.

use clap::Subcommand;

use super::client::{Client, campaign_path};
use super::context::Context;
use super::output::{self, Printer};
use super::{Result, gap_text};
use crate::query::{Gap, GapActionKind, GapList};
use crate::service::{GapActionReply, GapActionRequest};

const LISTED: usize = 10;
/// As many as another command shows to lead here.
const HINTED: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kleetune gaps sed
  kleetune gaps sed show 812
  kleetune gaps sed focus 812")]
pub struct GapsArgs {
    /// The campaign
    name: String,
    /// List this many [default: 10, and with --json all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(subcommand)]
    action: Option<GapsVerb>,
}

#[derive(Subcommand)]
enum GapsVerb {
    /// Show one gap with its source and all its actions
    Show(GapNumber),
    /// Show what the actions so far have gained
    Results,
    /// Weight the tuner toward a gap
    Focus(GapNumber),
    /// Make the symbolic inputs large enough for a gap
    Enlarge(GapNumber),
    /// Give trials the option that a gap needs
    Option(GapNumber),
}

#[derive(clap::Args)]
struct GapNumber {
    /// The gap's number
    id: u32,
}

pub async fn run(GapsArgs { name, top, action }: GapsArgs, context: &Context) -> Result {
    let (client, printer) = (context.client().await?, context.output);
    let (GapNumber { id }, kind) = match action {
        None => {
            let list = largest(&client, &name, top.or((!printer.json).then_some(LISTED))).await?;
            output::notes(list.notice.as_slice());
            return printer.show(&list.gaps, |_| gap_text::list(&name, &list));
        }
        Some(GapsVerb::Results) => {
            let results = largest(&client, &name, Some(0)).await?.results;
            return printer.show(&results, |it| gap_text::results(it));
        }
        Some(GapsVerb::Show(GapNumber { id })) => {
            let gap: Gap = client
                .get(&campaign_path(&name, &format!("/gaps/{id}"))?)
                .await?;
            return printer.show(&gap, gap_text::in_full);
        }
        Some(GapsVerb::Focus(gap)) => (gap, GapActionKind::Focus),
        Some(GapsVerb::Enlarge(gap)) => (gap, GapActionKind::Enlarge),
        Some(GapsVerb::Option(gap)) => (gap, GapActionKind::Option),
    };
    let path = campaign_path(&name, &format!("/gaps/{id}/actions"))?;
    let reply: GapActionReply = client.post(&path, &GapActionRequest { kind }).await?;
    printer.show(&reply, |reply| reply.messages.join("\n"))
}

async fn largest(client: &Client, name: &str, top: Option<usize>) -> Result<GapList> {
    let query = top.map(|top| format!("?top={top}")).unwrap_or_default();
    client
        .get(&campaign_path(name, &format!("/gaps{query}"))?)
        .await
}

/// Ends another command's text with the largest gaps. Where they cannot be told, it is for
/// `kleetune gaps` to say why.
pub async fn show_hint(client: &Client, name: &str, printer: Printer) -> Result {
    if !printer.json
        && let Ok(list) = largest(client, name, Some(HINTED)).await
        && list.gaps.first().is_some_and(|gap| gap.behind > 0)
    {
        output::print(format_args!("\n{}", gap_text::hint(name, &list)))?;
    }
    Ok(())
}
