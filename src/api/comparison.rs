//! Two groups side by side, down to the source line.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::code::{FileDifference, HotSpot};
use crate::analytics::comparison::GroupComparison;
use crate::query::groups::GroupId;
use crate::query::{CodeFile, CodeLine, GroupIdPair, GroupMatrix, Scope};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_group_matrix))
        .routes(routes!(compare_groups))
        .routes(routes!(list_code_files))
        .routes(routes!(get_code_file))
        .routes(routes!(get_code_line))
        .routes(routes!(list_hot_spots))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FileQuery {
    /// A source file, exactly as the list of files names it.
    file: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AtLine {
    line: u32,
    /// The id of the group whose trials to list.
    #[serde(default = "every_trial")]
    #[param(value_type = String, default = "all")]
    group: GroupId,
}

fn every_trial() -> GroupId {
    GroupId("all".to_owned())
}

/// Every pair of groups: what merging gains, and in how many parameters they differ.
#[utoipa::path(get, path = "/campaigns/{name}/groups/matrix", params(Scope), responses((status = OK, body = GroupMatrix)))]
async fn get_group_matrix(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Arc<GroupMatrix>> {
    reply(queries.group_matrix(&name, scope).await)
}

/// Two groups' figures, a test for each parameter, and their hits on each branch.
#[utoipa::path(get, path = "/campaigns/{name}/comparison", params(Scope, GroupIdPair), responses((status = OK, body = GroupComparison)))]
async fn compare_groups(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(pair): Query<GroupIdPair>,
) -> Reply<GroupComparison> {
    reply(queries.compare_groups(&name, scope, &pair).await)
}

/// Source files and their functions, ranked by two groups' difference.
#[utoipa::path(get, path = "/campaigns/{name}/code/files", params(Scope, GroupIdPair), responses((status = OK, body = Vec<FileDifference>)))]
async fn list_code_files(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(pair): Query<GroupIdPair>,
) -> Reply<Vec<FileDifference>> {
    reply(queries.code_files(&name, scope, &pair).await)
}

/// A source file's text, with two groups' hits on each line and branch, and their forks.
#[utoipa::path(get, path = "/campaigns/{name}/code/file", params(Scope, GroupIdPair, FileQuery), responses((status = OK, body = CodeFile)))]
async fn get_code_file(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(pair): Query<GroupIdPair>,
    Query(within): Query<FileQuery>,
) -> Reply<CodeFile> {
    reply(queries.code_file(&name, scope, &pair, within.file).await)
}

/// The trials that reached a line, and a test for each of its branches.
#[utoipa::path(get, path = "/campaigns/{name}/code/line", params(Scope, FileQuery, AtLine), responses((status = OK, body = CodeLine)))]
async fn get_code_line(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(within): Query<FileQuery>,
    Query(at): Query<AtLine>,
) -> Reply<CodeLine> {
    reply(
        queries
            .code_line(&name, scope, &at.group, (within.file, at.line))
            .await,
    )
}

/// The 100 lines at which two groups forked most.
#[utoipa::path(get, path = "/campaigns/{name}/code/hot-spots", params(Scope, GroupIdPair), responses((status = OK, body = Vec<HotSpot>)))]
async fn list_hot_spots(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(pair): Query<GroupIdPair>,
) -> Reply<Vec<HotSpot>> {
    reply(queries.hot_spots(&name, scope, &pair).await)
}
