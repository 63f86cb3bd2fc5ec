//! `kleetune refine`: edits the space for the next iteration.

use clap::Subcommand;
use serde::Serialize;

use super::Result;
use super::client::campaign_path;
use super::context::Context;
use super::output::{self, table};
use crate::analytics::suggestions::DraftPreview;
use crate::api::Failure;
use crate::query::DraftView;
use crate::service::{RefineRequest, UndoRequest};
use crate::space::{Combination, Condition, Definition, Edit, Input, Kind, Scale, Space, Value};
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
    #[command(flatten)]
    Edit(EditWords),
    /// Take an edit out of the draft, or reverse one that has taken effect
    Undo {
        /// Its number [default: the last]
        edit: Option<u32>,
    },
}

#[derive(Subcommand)]
enum EditWords {
    /// Stop tuning a parameter, and hold it at VALUE or its default
    #[command(allow_negative_numbers = true)]
    Exclude {
        parameter: String,
        value: Option<String>,
    },
    /// Tune an excluded parameter again
    Include { parameter: String },
    /// Take values out, so that no later trial uses them
    #[command(allow_negative_numbers = true)]
    Remove {
        parameter: String,
        #[arg(required = true, value_name = "VALUE")]
        values: Vec<String>,
        /// The new default, where the old one is removed
        #[arg(long, value_name = "VALUE")]
        default: Option<String>,
    },
    /// Offer new values, or removed ones again
    #[command(allow_negative_numbers = true)]
    Add {
        parameter: String,
        #[arg(required = true, value_name = "VALUE")]
        values: Vec<String>,
    },
    /// Narrow or widen a range
    #[command(allow_negative_numbers = true)]
    Range {
        parameter: String,
        #[arg(value_parser = number)]
        min: f64,
        #[arg(value_parser = number)]
        max: f64,
        /// The new default, where the old one falls outside
        #[arg(long, value_name = "VALUE")]
        default: Option<String>,
    },
    /// Set the value of the baseline trial
    #[command(allow_negative_numbers = true)]
    Default { parameter: String, value: String },
    /// Let no later trial have these values together
    Forbid(Conditions),
    /// Lift a `forbid`
    Allow(Conditions),
    /// Start tuning another option
    #[command(allow_negative_numbers = true)]
    AddParameter(NewParameter),
    /// Give an option that is not tuned to every trial, or with `unset` no longer
    #[command(allow_negative_numbers = true)]
    Fix { option: String, value: String },
    /// Weight the tuner toward some code; `status` then names a test that reaches it
    Focus {
        #[arg(value_name = "FILE[:LINE] | FUNCTION")]
        place: String,
    },
    /// Lift a `focus`
    Unfocus { place: String },
}

#[derive(clap::Args)]
struct Conditions {
    /// A value, or a range such as max-depth=1..100
    #[arg(required = true, value_name = "PARAM=VALUE", value_parser = condition)]
    conditions: Vec<(String, Condition)>,
}

#[derive(clap::Args)]
struct NewParameter {
    parameter: String,
    /// Its values, or one range such as 1..100 [default: false and true]
    #[arg(value_name = "VALUE")]
    values: Vec<String>,
    /// Its type, where the values do not tell
    #[arg(long = "type", value_name = "TYPE", value_enum)]
    kind: Option<Kind>,
    /// Its value in the baseline trial
    #[arg(long, value_name = "VALUE")]
    default: Option<String>,
    /// Sample the range on a log scale
    #[arg(long)]
    log: bool,
    /// Also try leaving the option out
    #[arg(long)]
    optional: bool,
    /// Give the option several times
    #[arg(long, num_args = 2, value_names = ["FEWEST", "MOST"])]
    repeat: Option<Vec<u32>>,
    /// What it does
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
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
        RefineAction::Undo { edit } => {
            client
                .post(
                    &path("/draft/undo")?,
                    &UndoRequest {
                        edit: edit.map(EditId),
                        revision,
                    },
                )
                .await?
        }
        RefineAction::Edit(words) => {
            client
                .post(
                    &path("/draft/edits")?,
                    &RefineRequest {
                        edits: words.into_edits()?,
                        reason,
                        revision,
                    },
                )
                .await?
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

impl EditWords {
    fn into_edits(self) -> Result<Vec<Edit>> {
        let new_default = |parameter: &str, word: String| Edit::Default {
            parameter: parameter.to_owned(),
            value: value_of(parameter, word),
        };
        Ok(match self {
            Self::Exclude { parameter, value } => {
                let value = value.map(|word| value_of(&parameter, word));
                vec![Edit::Exclude { parameter, value }]
            }
            Self::Include { parameter } => vec![Edit::Include { parameter }],
            Self::Remove {
                parameter,
                values,
                default,
            } => {
                let remove = |word| Edit::Remove {
                    parameter: parameter.clone(),
                    value: value_of(&parameter, word),
                };
                let default = default.map(|word| new_default(&parameter, word));
                values.into_iter().map(remove).chain(default).collect()
            }
            Self::Add { parameter, values } => {
                let add = |word| Edit::Add {
                    parameter: parameter.clone(),
                    value: value_of(&parameter, word),
                };
                values.into_iter().map(add).collect()
            }
            Self::Range {
                parameter,
                min,
                max,
                default,
            } => {
                let default = default.map(|word| new_default(&parameter, word));
                [Edit::Range {
                    parameter,
                    min,
                    max,
                }]
                .into_iter()
                .chain(default)
                .collect()
            }
            Self::Default { parameter, value } => vec![new_default(&parameter, value)],
            Self::Forbid(conditions) => vec![Edit::Forbid {
                combination: conditions.into_combination()?,
            }],
            Self::Allow(conditions) => vec![Edit::Allow {
                combination: conditions.into_combination()?,
            }],
            Self::Focus { place } => vec![Edit::Focus { place }],
            Self::Unfocus { place } => vec![Edit::Unfocus { place }],
            Self::AddParameter(new) => vec![new.into_edit()?],
            Self::Fix { option, value } => {
                let value = value_of(&option, value);
                vec![Edit::Fix { option, value }]
            }
        })
    }
}

impl Conditions {
    fn into_combination(self) -> Result<Combination> {
        let count = self.conditions.len();
        let combination = Combination(self.conditions.into_iter().collect());
        if combination.0.len() < count {
            return Err(Failure::invalid("a combination names each parameter once"));
        }
        Ok(combination)
    }
}

impl NewParameter {
    fn into_edit(self) -> Result<Edit> {
        let mut definition = Definition {
            kind: self.kind,
            scale: if self.log { Scale::Log } else { Scale::Linear },
            optional: self.optional,
            repeat: self.repeat.and_then(|repeat| repeat.try_into().ok()),
            default: self.default.map(Value::Text),
            description: self.description.unwrap_or_default(),
            ..Definition::default()
        };
        match self.values.as_slice() {
            [] => definition.kind = self.kind.or(Some(Kind::Boolean)),
            [range] if let Some((min, max)) = range.split_once("..") => {
                definition.range = Some([min.into(), max.into()]);
            }
            values => {
                definition.values =
                    Some(values.iter().map(|value| value.as_str().into()).collect());
            }
        }
        let definition = definition
            .into_parameter(&self.parameter)
            .map_err(Failure::invalid)?;
        Ok(Edit::AddParameter { definition })
    }
}

fn value_of(parameter: &str, word: String) -> Value {
    if Input::named(parameter).is_some_and(Input::is_verbatim) {
        Value::Text(word)
    } else {
        Value::as_written(&word)
    }
}

fn number(text: &str) -> std::result::Result<f64, &'static str> {
    Value::from(text)
        .as_quantity()
        .ok_or("it is neither a number nor a duration")
}

pub(super) fn condition(text: &str) -> std::result::Result<(String, Condition), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it like search=dfs")?;
    Ok((
        name.to_owned(),
        Condition::read(value_of(name, value.to_owned())),
    ))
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

fn describe_preview(DraftPreview { price, parts }: &DraftPreview) -> String {
    let mut lines = vec![price.summary.clone()];
    if parts.len() > 1 {
        lines.extend(
            parts
                .iter()
                .map(|part| format!("  {}: {}", part.subject, part.price.summary)),
        );
    }
    lines.join("\n")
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
    table(
        ["parameter", "values"],
        tuned.chain(fixed).chain(forbidden).chain(focus),
    )
}
