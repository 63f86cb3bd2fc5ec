//! Groups of trials. A group belongs to the campaign, and `iteration` only narrows its figures.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Json, Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::groups::{Complement, TestPick, TrialPick};
use crate::query::Scope;
use crate::query::groups::{GroupId, SelectionRequest, TrialGroup, TrialSelection};
use crate::service::{ClusterRequest, GroupRequest, MergeRequest, RenameRequest, Service};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_groups, add_group))
        .routes(routes!(add_clusters))
        .routes(routes!(merge_groups))
        .routes(routes!(rename_group, delete_group))
        .routes(routes!(list_members))
        .routes(routes!(list_complements))
        .routes(routes!(list_fewest_trials))
        .routes(routes!(list_fewest_tests))
        .routes(routes!(preview_selection))
}

/// The built-in groups, then the saved ones, each with its figures.
#[utoipa::path(get, path = "/campaigns/{name}/groups", params(Scope), responses((status = OK, body = Vec<TrialGroup>)))]
async fn list_groups(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TrialGroup>> {
    reply(queries.groups(&name, scope).await)
}

/// Saves a group.
#[utoipa::path(post, path = "/campaigns/{name}/groups", params(Scope), responses((status = OK, body = TrialGroup)))]
async fn add_group(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<GroupRequest>,
) -> Reply<TrialGroup> {
    reply(service.add_group(&name, scope, request).await)
}

/// Clusters the trials by their branches, and saves a group for each cluster.
#[utoipa::path(post, path = "/campaigns/{name}/groups/clusters", params(Scope), responses((status = OK, body = Vec<TrialGroup>)))]
async fn add_clusters(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<ClusterRequest>,
) -> Reply<Vec<TrialGroup>> {
    reply(service.add_clusters(&name, scope, request).await)
}

/// Saves a group of the trials that are in any of several.
#[utoipa::path(post, path = "/campaigns/{name}/groups/merge", params(Scope), responses((status = OK, body = TrialGroup)))]
async fn merge_groups(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<MergeRequest>,
) -> Reply<TrialGroup> {
    reply(service.merge_groups(&name, scope, request).await)
}

/// Renames a saved group.
#[utoipa::path(patch, path = "/campaigns/{name}/groups/{group}", params(Scope), responses((status = OK, body = TrialGroup)))]
async fn rename_group(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
    Json(request): Json<RenameRequest>,
) -> Reply<TrialGroup> {
    reply(
        service
            .rename_group(&name, scope, &GroupId(group), request)
            .await,
    )
}

/// Deletes a saved group, and lists those that remain.
#[utoipa::path(delete, path = "/campaigns/{name}/groups/{group}", params(Scope), responses((status = OK, body = Vec<TrialGroup>)))]
async fn delete_group(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TrialGroup>> {
    reply(service.delete_group(&name, scope, &GroupId(group)).await)
}

/// A group's trials.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/members", params(Scope), responses((status = OK, body = TrialSelection)))]
async fn list_members(
    Permitted(queries): Permitted,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<TrialSelection> {
    reply(queries.members(&name, scope, &GroupId(group)).await)
}

/// The 20 trials that would add most to a group, each on its own.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/complements", params(Scope), responses((status = OK, body = Vec<Complement>)))]
async fn list_complements(
    Permitted(queries): Permitted,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<Complement>> {
    reply(queries.complements(&name, scope, &GroupId(group)).await)
}

/// Few of a group's trials that together reach its Acc.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/fewest-trials", params(Scope), responses((status = OK, body = Vec<TrialPick>)))]
async fn list_fewest_trials(
    Permitted(queries): Permitted,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TrialPick>> {
    reply(queries.fewest_trials(&name, scope, &GroupId(group)).await)
}

/// Few of a group's tests that together reach its Acc. Trials imported from a table have none.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/fewest-tests", params(Scope), responses((status = OK, body = Vec<TestPick>)))]
async fn list_fewest_tests(
    Permitted(queries): Permitted,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TestPick>> {
    reply(queries.fewest_tests(&name, scope, &GroupId(group)).await)
}

/// The trials and figures that a rule gives, without saving a group.
#[utoipa::path(post, path = "/campaigns/{name}/selection", params(Scope), responses((status = OK, body = TrialSelection)))]
async fn preview_selection(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<SelectionRequest>,
) -> Reply<TrialSelection> {
    reply(queries.select(&name, scope, request.rule).await)
}
