//! `kleetune examples`: the user's own inputs.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use itertools::Itertools;

use super::Result;
use super::client::campaign_path;
use super::context::Context;
use super::output::{self, acc_with_origins, table};
use crate::api::Failure;
use crate::interchange::examples::read_examples;
use crate::model::TestId;
use crate::query::ExampleSummary;
use crate::service::{ExampleRemoval, ExamplesReply};
use crate::settings::ExampleSource;

/// A corpus has thousands, of which few add a branch.
const MOST_SHOWN_ON_ADDING: usize = 30;

#[derive(clap::Args)]
#[command(after_help = "\
An example has up to 16 MiB. One command adds up to 10,000 examples and 128 MiB.

Examples:
  kleetune examples sed add -- -n s/a/b/p notes.txt
  kleetune examples bc add --stdin script.bc -- -l
  kleetune examples jq add --each corpus -- . @@
  kleetune examples sed add --ktest klee-last
  kleetune examples sed remove 3")]
pub struct ExamplesArgs {
    /// The campaign
    name: String,
    #[command(subcommand)]
    action: Option<ExamplesAction>,
}

#[derive(Subcommand)]
enum ExamplesAction {
    /// List the examples, with what each added (the default)
    List,
    /// Measure and store examples, for trials to start from
    Add {
        #[command(flatten)]
        args: AddExamplesArgs,
        /// The gap that they are to close, which then shows what they gained
        #[arg(long, value_name = "ID")]
        gap: Option<u32>,
        /// Refuse if the gaps have got new numbers since the listing that gave this
        #[arg(long, value_name = "N", requires = "gap")]
        numbering: Option<u32>,
    },
    /// Remove examples; their branches leave Acc unless a trial has started from them
    Remove {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<u32>,
    },
}

#[derive(clap::Args)]
struct AddExamplesArgs {
    /// The target's standard input; `-` is this command's own
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// One example for each file in the folder: as the ARG @@, or else as standard input
    #[arg(long, value_name = "FOLDER")]
    each: Option<PathBuf>,
    /// Tests that KLEE wrote: files, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["stdin", "each", "args"])]
    ktest: Vec<PathBuf>,
    /// The target's arguments; one that names a file brings it along
    #[arg(last = true, value_name = "ARG")]
    args: Vec<String>,
}

pub async fn run(ExamplesArgs { name, action }: ExamplesArgs, context: &Context) -> Result {
    let path = campaign_path(&name, "/examples")?;
    let client = context.client().await?;
    match action.unwrap_or(ExamplesAction::List) {
        ExamplesAction::List => {
            let examples: Vec<ExampleSummary> = client.get(&path).await?;
            context.output.show(&examples, |all| match all.as_slice() {
                [] => {
                    format!("{name} has no examples; `kleetune examples {name} add` brings some.")
                }
                all => list(all),
            })
        }
        ExamplesAction::Add {
            args,
            gap,
            numbering,
        } => {
            let gap = gap.map(|id| format!("?gap={id}"));
            let seen = numbering.map(|it| format!("&numbering={it}"));
            let path: String = [path].into_iter().chain(gap).chain(seen).collect();
            let mut notices = Vec::new();
            let upload = read_examples(&args.into(), Path::new("."), &[], &mut notices);
            let upload = upload.map_err(Failure::invalid)?;
            let mut reply: ExamplesReply = client.post(&path, &upload).await?;
            reply.messages.splice(..0, notices);
            output::notes(&reply.messages);
            context.output.show(&reply, describe_addition)
        }
        ExamplesAction::Remove { ids } => {
            let ids = ids.into_iter().map(TestId).collect();
            let path = format!("{path}/remove");
            let reply: ExamplesReply = client.post(&path, &ExampleRemoval { ids }).await?;
            output::notes(&reply.messages);
            context.output.show(&reply, |reply| {
                let acc = acc_with_origins(reply.acc_by_origin);
                format!("examples removed: {}; Acc {acc}", reply.examples.len())
            })
        }
    }
}

impl From<AddExamplesArgs> for ExampleSource {
    fn from(args: AddExamplesArgs) -> Self {
        let own_stdin = |path: PathBuf| match path.to_str() {
            Some("-") => "/dev/stdin".into(),
            _ => path,
        };
        Self {
            args: args.args,
            stdin: args.stdin.map(own_stdin),
            each: args.each,
            ktest: args.ktest,
        }
    }
}

fn describe_addition(reply: &ExamplesReply) -> String {
    let mut shown = reply.examples.clone();
    if shown.len() > MOST_SHOWN_ON_ADDING {
        shown.retain(|example| example.added > 0 || example.coverage == 0);
    }
    let hidden = reply.examples.len() - shown.len();
    let summary = format!(
        "examples added: {}; new branches: {}; Acc {}",
        reply.examples.len(),
        reply.examples.iter().map(|it| it.added).sum::<u32>(),
        acc_with_origins(reply.acc_by_origin)
    );
    let lines = [
        (!shown.is_empty()).then(|| list(&shown)),
        (hidden > 0).then(|| format!("not shown, since they add no branch: {hidden}")),
        Some(summary),
    ];
    lines.into_iter().flatten().join("\n")
}

fn list(examples: &[ExampleSummary]) -> String {
    let rows = examples.iter().map(|example| {
        let ExampleSummary { facts, name, .. } = example;
        let bug = example.bug.map(|bug| format!(" (bug {bug})"));
        [
            example.id.to_string(),
            example.coverage.to_string(),
            example.added.to_string(),
            example.trials.to_string(),
            facts.size.to_string(),
            match facts.command.contains(name) {
                true => facts.command.clone(),
                false => format!("{} (from {name})", facts.command),
            },
            example.result.clone() + &bug.unwrap_or_default(),
        ]
    });
    let header = [
        "example", "coverage", "added", "trials", "bytes", "input", "result",
    ];
    table(header, rows)
}
