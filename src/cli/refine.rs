//! `kleetune refine`: edits the space for the next iteration.

use clap::Subcommand;
use serde::Serialize;

use super::Result;
use super::client::campaign_path;
use super::context::Context;
use super::output::{self, or_dash, table};
use super::remedy::RemedyAction;
use crate::analytics::suggestions::DraftPreview;
use crate::api::Failure;
use crate::campaign::EditBatch;
use crate::query::{DraftView, IterationRecord, SuggestionSet};
use crate::service::{BatchesRequest, ReasonRequest, RefineRequest, UndoRequest};
use crate::space::{Edit, Space, TypedEdit};
use crate::store::EditId;

#[derive(clap::Args)]
#[command(after_help = "\
A VALUE is written as KLEE takes it; `unset` leaves the option out, and `[4, 8]` repeats it.

Examples:
  kleetune refine gcal remove search dfs --reason 'never finds anything new'
  kleetune refine gcal forbid search=nurs:cpicnt use-call-paths=false
  kleetune refine gcal remove option -- --pager
  kleetune refine gcal add-parameter max-forks 100..50000 --log")]
pub struct RefineArgs {
    /// The campaign
    name: String,
    #[command(subcommand)]
    action: Option<RefineAction>,
    /// Why, for the record
    #[arg(long, global = true, value_name = "TEXT")]
    reason: Option<String>,
    /// Refuse if the draft is no longer at this revision
    #[arg(long, global = true, value_name = "N")]
    revision: Option<u32>,
}

#[derive(Subcommand)]
enum RefineAction {
    /// Show the draft, its diff and its price (the default)
    Show,
    /// List the parameters, as the draft leaves them
    Space,
    /// Show each iteration's figures, and what its edits changed
    History,
    #[command(flatten)]
    Edit(TypedEdit),
    #[command(flatten)]
    Remedy(RemedyAction),
    /// Add every suggestion of `kleetune report` to the draft
    AddSuggestions,
    /// Give the reason for an edit of the draft
    Reason {
        /// Its number
        edit: u32,
        text: String,
    },
    /// Take an edit out of the draft, or reverse one that has taken effect
    Undo {
        /// Its number [default: the last]
        edit: Option<u32>,
    },
}

pub async fn run(
    RefineArgs {
        name,
        action,
        reason,
        revision,
    }: RefineArgs,
    context: &Context,
) -> Result {
    let client = context.client().await?;
    let path = |rest| campaign_path(&name, rest);
    let draft: DraftView = match action.unwrap_or(RefineAction::Show) {
        RefineAction::Show => client.get(&path("/draft")?).await?,
        RefineAction::Space => {
            let draft: DraftView = client.get(&path("/draft")?).await?;
            return context.output.show(&draft.space, describe_space);
        }
        RefineAction::History => {
            let history: Vec<IterationRecord> = client.get(&path("/history")?).await?;
            return context.output.show(&history, |it| describe_history(it));
        }
        RefineAction::Undo { edit } => {
            let request = UndoRequest {
                edit: edit.map(EditId),
                reason,
                revision,
            };
            client.post(&path("/draft/undo")?, &request).await?
        }
        RefineAction::Reason { edit, text } => {
            let request = ReasonRequest {
                edit: EditId(edit),
                reason: Some(text),
                revision,
            };
            client.post(&path("/draft/reason")?, &request).await?
        }
        RefineAction::AddSuggestions => {
            let set: SuggestionSet = client.get(&path("/suggestions/set")?).await?;
            if set.suggestions.is_empty() {
                output::note("note: the evidence supports no further suggestion");
                client.get(&path("/draft")?).await?
            } else {
                let batches = set.suggestions.into_iter().map(|suggestion| EditBatch {
                    edits: suggestion.edits,
                    reason: Some(suggestion.reason),
                });
                let request = BatchesRequest {
                    batches: batches.collect(),
                    reason,
                    revision: revision.or(Some(set.revision)),
                };
                client.post(&path("/draft/batches")?, &request).await?
            }
        }
        RefineAction::Remedy(action) => {
            let remedy = action.into_remedy()?;
            let request = RefineRequest {
                edits: vec![Edit::Remedy { remedy }],
                typed: Vec::new(),
                reason,
                revision,
            };
            client.post(&path("/draft/edits")?, &request).await?
        }
        RefineAction::Edit(typed) => {
            let request = RefineRequest {
                edits: typed.into_edits().map_err(Failure::invalid)?,
                typed: Vec::new(),
                reason,
                revision,
            };
            client.post(&path("/draft/edits")?, &request).await?
        }
    };
    output::notes(&draft.messages);
    let preview = client.get(&path("/draft/preview")?).await?;
    context
        .output
        .show(&PricedDraft { draft, preview }, describe)
}

#[derive(Serialize)]
struct PricedDraft {
    #[serde(flatten)]
    draft: DraftView,
    preview: DraftPreview,
}

fn describe(PricedDraft { draft, preview }: &PricedDraft) -> String {
    let heading = format!(
        "The draft for iteration {} (revision {})",
        draft.iteration, draft.revision
    );
    if draft.edits.is_empty() {
        return format!("{heading} is empty.");
    }
    let edits = draft.edits.iter().map(|edit| {
        [
            edit.id.to_string(),
            format!("{:.0}", edit.made_at),
            edit.text.clone(),
            edit.reason.clone().unwrap_or_default(),
        ]
    });
    let diff = draft.diff.iter().flat_map(|change| {
        let side = |sign, text: &Option<String>| {
            text.as_ref()
                .map(|text| format!("{sign} {}: {text}\n", change.subject))
        };
        side('-', &change.before)
            .into_iter()
            .chain(side('+', &change.after))
    });
    format!(
        "{heading}:\n{}\n\n{}\n{}",
        table(["edit", "made", "what", "reason"], edits),
        diff.collect::<String>(),
        describe_preview(preview)
    )
}

fn describe_preview(
    DraftPreview {
        price,
        chance,
        steps,
        ..
    }: &DraftPreview,
) -> String {
    let chance = chance.iter().map(|it| &it.summary);
    let summary = itertools::join([&price.summary].into_iter().chain(chance), "\n");
    if steps.len() < 2 {
        return summary;
    }
    let rows = steps.iter().map(|step| {
        [
            step.edits.clone(),
            format!("{:+}", step.trials),
            or_dash(step.branches.map(|count| format!("{count:+}"))),
        ]
    });
    let header = ["in turn", "trials ruled out", "branches lost"];
    format!("{summary}\n{}", table(header, rows))
}

fn describe_history(history: &[IterationRecord]) -> String {
    let iteration = |record: &IterationRecord| {
        let figures = record.figures;
        let heading = format!(
            "Iteration {}: trials {}, Acc {}, Acc_30 {}, N_failed {}",
            record.number,
            figures.trials,
            or_dash(figures.acc),
            or_dash(figures.acc_30),
            figures.n_failed
        );
        if record.edits.is_empty() {
            return heading;
        }
        let rows = record.edits.iter().map(|it| {
            [
                it.edit.id.to_string(),
                it.edit.text.clone(),
                it.before.clone(),
                it.after.clone(),
                it.edit.reason.clone().unwrap_or_default(),
            ]
        });
        let header = ["edit", "what", "before", "after", "reason"];
        format!("{heading}\n{}", table(header, rows))
    };
    itertools::join(history.iter().map(iteration), "\n\n")
}

fn describe_space(space: &Space) -> String {
    let tuned = space
        .parameters
        .iter()
        .map(|parameter| [parameter.name.clone(), parameter.summary()]);
    let fixed = space
        .fixed
        .iter()
        .map(|(name, value)| [name.clone(), format!("fixed at {value}")]);
    let forbidden = space
        .forbidden
        .iter()
        .map(|rule| ["forbidden".to_owned(), rule.to_string()]);
    let focus = space
        .focus
        .iter()
        .map(|place| ["focus".to_owned(), place.clone()]);
    let mutation =
        (!space.mutation.is_off()).then(|| ["mutation".to_owned(), space.mutation.to_string()]);
    table(
        ["parameter", "values"],
        tuned
            .chain(fixed)
            .chain(forbidden)
            .chain(focus)
            .chain(mutation),
    )
}
