//! `kleetune gaps`: where coverage is stuck, and what to do there.

use std::io::{self, IsTerminal};

use clap::Subcommand;

use super::client::{Client, campaign_path};
use super::context::Context;
use super::daemon::DaemonArgs;
use super::output::{self, Printer};
use super::{Result, failed, gap_text, reach};
use crate::api::Failure;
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
  kleetune gaps sed focus 812
  kleetune examples sed add --gap 812 -- -z p notes.txt")]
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
    Show {
        /// The gap's number
        id: u32,
    },
    /// Show what the actions so far have gained
    Results,
    /// Weight the tuner toward a gap
    Focus(ListedGap),
    /// Make the symbolic inputs large enough for a gap
    Enlarge(ListedGap),
    /// Give trials the option that a gap needs
    Option(ListedGap),
    /// Apply the remedy that fits the costly code at a gap
    Model(ListedGap),
    /// Seek a test that gets past a gap, as `kleetune reach` does
    Reach {
        #[command(flatten)]
        gap: ListedGap,
        #[command(flatten)]
        daemon: DaemonArgs,
    },
    /// Take a gap's file out of the scope, and out of every figure so far, for good
    Exclude {
        #[command(flatten)]
        gap: ListedGap,
        /// Do not ask first, as it otherwise does on a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
struct ListedGap {
    /// The gap's number
    id: u32,
    /// Refuse if the gaps have got new numbers since the listing that gave this
    #[arg(long, value_name = "N")]
    numbering: Option<u32>,
}

pub async fn run(GapsArgs { name, top, action }: GapsArgs, context: &Context) -> Result {
    let (client, printer) = (context.client().await?, context.output);
    let (gap, kind) = match action {
        None => {
            let list = largest(&client, &name, top.or((!printer.json).then_some(LISTED))).await?;
            output::notes(list.notice.as_slice());
            return printer.show(&list.gaps, |_| gap_text::list(&name, &list));
        }
        Some(GapsVerb::Results) => {
            let results = largest(&client, &name, Some(0)).await?.results;
            return printer.show(&results, |it| gap_text::results(it));
        }
        Some(GapsVerb::Show { id }) => {
            return printer.show(&one(&client, &name, id).await?, gap_text::in_full);
        }
        Some(GapsVerb::Focus(gap)) => (gap, GapActionKind::Focus),
        Some(GapsVerb::Enlarge(gap)) => (gap, GapActionKind::Enlarge),
        Some(GapsVerb::Option(gap)) => (gap, GapActionKind::Option),
        Some(GapsVerb::Model(gap)) => (gap, GapActionKind::Model),
        Some(GapsVerb::Reach { gap, daemon }) => {
            let start = async |client: &Client| {
                let reply = act(client, &name, &gap, GapActionKind::Reach).await?;
                reply
                    .search
                    .ok_or_else(|| failed("the daemon has started no search"))
            };
            return reach::see_through(&name, start, None, &daemon, context).await;
        }
        Some(GapsVerb::Exclude { mut gap, yes }) => {
            if !yes && io::stdin().is_terminal() {
                let shown = one(&client, &name, gap.id).await?;
                if *gap.numbering.get_or_insert(shown.numbering) == shown.numbering {
                    confirm_exclusion(&name, &shown)?;
                }
            }
            (gap, GapActionKind::Exclude)
        }
    };
    let reply = act(&client, &name, &gap, kind).await?;
    printer.show(&reply, |reply| reply.messages.join("\n"))
}

async fn act(
    client: &Client,
    name: &str,
    &ListedGap { id, numbering }: &ListedGap,
    kind: GapActionKind,
) -> Result<GapActionReply> {
    let path = campaign_path(name, &format!("/gaps/{id}/actions"))?;
    client
        .post(&path, &GapActionRequest { kind, numbering })
        .await
}

/// Asks nothing about a gap that has no such action, which the daemon then refuses.
fn confirm_exclusion(name: &str, gap: &Gap) -> Result {
    let mut actions = gap.actions.iter();
    if let Some(action) = actions.find(|it| it.kind == GapActionKind::Exclude)
        && !output::agrees(format_args!(
            "{}, and from every figure of {name}, for good?",
            action.label
        ))?
    {
        return Err(Failure::conflict(format!("{} still counts", gap.file)));
    }
    Ok(())
}

async fn one(client: &Client, name: &str, id: u32) -> Result<Gap> {
    client
        .get(&campaign_path(name, &format!("/gaps/{id}"))?)
        .await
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
