//! `kleetune groups`: groups of trials, their map, and the comparison of two.

mod chooser;
mod comparison_text;
mod session;
mod text;

use axum::http::Method as Http;
use clap::Subcommand;
use serde_json::json;

use super::Result;
use super::context::Context;
use super::output::word_for;
use crate::analytics::groups::{Complement, TestPick, TrialPick};
use crate::analytics::map::{Distance, Method};
use crate::query::groups::{SelectionRequest, TrialGroup};
use crate::service::{ClusterRequest, GroupRequest, MergeRequest, RenameRequest};
use chooser::Chooser;
use session::GroupsClient;

#[derive(clap::Args)]
#[command(after_help = "\
A GROUP is a name or an id; `all`, `top`, `bottom` and `failed` are built in.

Examples:
  kleetune groups gcal add dfs --value search=dfs
  kleetune groups gcal compare dfs top
  kleetune groups gcal code dfs top src/gcal.c")]
pub struct GroupsArgs {
    /// The campaign
    name: String,
    #[command(subcommand)]
    action: Option<GroupsAction>,
    /// Count only this iteration's trials
    #[arg(long, global = true, value_name = "N")]
    iteration: Option<u32>,
}

#[derive(Subcommand)]
enum GroupsAction {
    /// List the groups with their figures (the default)
    List,
    /// List a group's trials
    Show { group: String },
    /// Save a group
    Add {
        /// Its name [default: made from its rule]
        #[arg(id = "group", value_name = "NAME")]
        name: Option<String>,
        #[command(flatten)]
        chooser: Chooser,
    },
    /// Show what `add` would choose, and save nothing
    Select(Chooser),
    /// Cluster the trials by their branches, and save a group for each cluster
    Cluster {
        /// How many [default: what fits best, from 2 to 8]
        count: Option<usize>,
    },
    /// Give a group another name
    Rename { group: String, new_name: String },
    /// Delete a group; its trials stay
    Delete { group: String },
    /// Save a group of the trials that are in any of several
    Merge {
        #[arg(required = true, num_args = 2.., value_name = "GROUP")]
        groups: Vec<String>,
        /// Its name [default: theirs, joined by +]
        #[arg(long, value_name = "NAME")]
        into: Option<String>,
    },
    /// For every pair of groups, what merging gains and how many parameters differ
    Matrix,
    /// Compare two groups' parameters and branches
    Compare { a: String, b: String },
    /// Rank source files by two groups' difference, or show one file's lines
    Code {
        a: String,
        b: String,
        /// A source file's path, or the end of it
        file: Option<String>,
    },
    /// List the lines at which two groups forked most
    Forks { a: String, b: String },
    /// List the trials that reached a source line, and a test for each of its branches
    Line {
        /// A source file's path, or the end of it
        file: String,
        line: u32,
        /// List only this group's trials
        #[arg(long, default_value = "all")]
        group: String,
    },
    /// List the trials that would add most to a group
    Complement { group: String },
    /// Pick few trials, and few tests, that reach a group's Acc
    Cover {
        #[arg(default_value = "all")]
        group: String,
    },
    /// Print each trial's place on the map
    Map {
        #[arg(long, value_enum, default_value_t)]
        method: Method,
        #[arg(long, value_enum, default_value_t)]
        distance: Distance,
        /// Lay out all the trials anew
        #[arg(long)]
        refit: bool,
    },
}

pub async fn run(args: GroupsArgs, context: &Context) -> Result {
    let api = GroupsClient::open(context, args.name, args.iteration).await?;
    let out = context.output;
    match args.action.unwrap_or(GroupsAction::List) {
        GroupsAction::List => out.show(&api.groups, |groups| text::groups(groups)),
        GroupsAction::Show { group } => {
            let path = api.group_path(&group, "/members")?;
            out.show(&api.get(&path, &[]).await?, text::selection)
        }
        GroupsAction::Add { name, chooser } => {
            let rule = chooser.into_rule();
            let request = GroupRequest { name, rule };
            out.show(
                &api.send(Http::POST, "/groups", &request).await?,
                text::group,
            )
        }
        GroupsAction::Select(chooser) => {
            let request = SelectionRequest {
                rule: chooser.into_rule(),
            };
            let selection = api.send(Http::POST, "/selection", &request).await?;
            out.show(&selection, text::selection)
        }
        GroupsAction::Cluster { count } => {
            let request = ClusterRequest { count };
            let groups: Vec<TrialGroup> =
                api.send(Http::POST, "/groups/clusters", &request).await?;
            out.show(&groups, |groups| text::groups(groups))
        }
        GroupsAction::Rename { group, new_name } => {
            let (path, request) = (
                api.group_path(&group, "")?,
                RenameRequest { name: new_name },
            );
            out.show(&api.send(Http::PATCH, &path, &request).await?, text::group)
        }
        GroupsAction::Delete { group } => {
            let path = api.group_path(&group, "")?;
            let groups: Vec<TrialGroup> = api.send(Http::DELETE, &path, &()).await?;
            out.show(&groups, |groups| text::groups(groups))
        }
        GroupsAction::Merge { groups, into } => {
            let groups = groups.iter().map(|word| Ok(api.group(word)?.id.clone()));
            let request = MergeRequest {
                groups: groups.collect::<Result<_>>()?,
                name: into,
            };
            let group = api.send(Http::POST, "/groups/merge", &request).await?;
            out.show(&group, text::group)
        }
        GroupsAction::Matrix => {
            let matrix = api.get("/groups/matrix", &[]).await?;
            out.show(&matrix, |matrix| text::matrix(matrix, &api.groups))
        }
        GroupsAction::Compare { a, b } => {
            let comparison = api.get("/comparison", &api.pair(&a, &b)?).await?;
            let names = [&*api.group(&a)?.name, &*api.group(&b)?.name];
            out.show(&comparison, |it| comparison_text::comparison(it, names))
        }
        GroupsAction::Code { a, b, file: None } => {
            let files: Vec<_> = api.get("/code/files", &api.pair(&a, &b)?).await?;
            out.show(&files, |files| comparison_text::files(files))
        }
        GroupsAction::Code {
            a,
            b,
            file: Some(file),
        } => {
            let ([a, b], file) = (api.pair(&a, &b)?, api.file(&file).await?);
            let code = api.get("/code/file", &[a, b, ("file", &file)]).await?;
            out.show(&code, comparison_text::file)
        }
        GroupsAction::Forks { a, b } => {
            let spots: Vec<_> = api.get("/code/hot-spots", &api.pair(&a, &b)?).await?;
            out.show(&spots, |spots| comparison_text::hot_spots(spots))
        }
        GroupsAction::Line { file, line, group } => {
            let (file, line) = (api.file(&file).await?, line.to_string());
            let group = &api.group(&group)?.id.0;
            let query = [("file", &*file), ("line", &line), ("group", group)];
            out.show(&api.get("/code/line", &query).await?, comparison_text::line)
        }
        GroupsAction::Complement { group } => {
            let path = api.group_path(&group, "/complements")?;
            let found: Vec<Complement> = api.get(&path, &[]).await?;
            out.show(&found, |found| text::complements(found))
        }
        GroupsAction::Cover { group } => {
            let path = |rest| api.group_path(&group, rest);
            let trials: Vec<TrialPick> = api.get(&path("/fewest-trials")?, &[]).await?;
            let tests: Vec<TestPick> = api.get(&path("/fewest-tests")?, &[]).await?;
            let cover = json!({ "trials": trials, "tests": tests });
            out.show(&cover, |_| text::cover(&trials, &tests))
        }
        GroupsAction::Map {
            method,
            distance,
            refit,
        } => {
            let (method, distance) = (word_for(&method), word_for(&distance));
            let query = [("method", &*method), ("distance", &distance)];
            let (http, path) = match refit {
                true => (Http::POST, "/map/refit"),
                false => (Http::GET, "/map"),
            };
            out.show(&api.request(http, path, &query, &()).await?, text::map)
        }
    }
}
