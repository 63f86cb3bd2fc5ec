//! Groups of trials. A group belongs to the campaign, and `iteration` only narrows its figures.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Json, Path, Query};
use super::{Reply, Routes};
use crate::analytics::groups::{Complement, TestPick, TrialPick};
use crate::service::{
    ClusterRequest, Group, GroupId, GroupRequest, MergeRequest, RenameRequest, Scope, Selection,
    SelectionRequest, Service,
};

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
#[utoipa::path(get, path = "/campaigns/{name}/groups", params(Scope), responses((status = OK, body = Vec<Group>)))]
async fn list_groups(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<Group>> {
    service.groups(&name, scope).await.map(axum::Json)
}

/// Saves a group.
#[utoipa::path(post, path = "/campaigns/{name}/groups", params(Scope), responses((status = OK, body = Group)))]
async fn add_group(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<GroupRequest>,
) -> Reply<Group> {
    service
        .add_group(&name, scope, request)
        .await
        .map(axum::Json)
}

/// Clusters the trials by their branches, and saves a group for each cluster.
#[utoipa::path(post, path = "/campaigns/{name}/groups/clusters", params(Scope), responses((status = OK, body = Vec<Group>)))]
async fn add_clusters(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<ClusterRequest>,
) -> Reply<Vec<Group>> {
    service
        .add_clusters(&name, scope, request)
        .await
        .map(axum::Json)
}

/// Saves a group of the trials that are in any of several.
#[utoipa::path(post, path = "/campaigns/{name}/groups/merge", params(Scope), responses((status = OK, body = Group)))]
async fn merge_groups(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<MergeRequest>,
) -> Reply<Group> {
    service
        .merge_groups(&name, scope, request)
        .await
        .map(axum::Json)
}

/// Renames a saved group.
#[utoipa::path(patch, path = "/campaigns/{name}/groups/{group}", params(Scope), responses((status = OK, body = Group)))]
async fn rename_group(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
    Json(request): Json<RenameRequest>,
) -> Reply<Group> {
    service
        .rename_group(&name, scope, &GroupId(group), request)
        .await
        .map(axum::Json)
}

/// Deletes a saved group, and lists those that remain.
#[utoipa::path(delete, path = "/campaigns/{name}/groups/{group}", params(Scope), responses((status = OK, body = Vec<Group>)))]
async fn delete_group(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<Group>> {
    service
        .delete_group(&name, scope, &GroupId(group))
        .await
        .map(axum::Json)
}

/// A group's trials.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/members", params(Scope), responses((status = OK, body = Selection)))]
async fn list_members(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Selection> {
    service
        .members(&name, scope, &GroupId(group))
        .await
        .map(axum::Json)
}

/// The 20 trials that would add most to a group, each on its own.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/complements", params(Scope), responses((status = OK, body = Vec<Complement>)))]
async fn list_complements(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<Complement>> {
    service
        .complements(&name, scope, &GroupId(group))
        .await
        .map(axum::Json)
}

/// Few of a group's trials that together reach its Acc.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/fewest-trials", params(Scope), responses((status = OK, body = Vec<TrialPick>)))]
async fn list_fewest_trials(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TrialPick>> {
    service
        .fewest_trials(&name, scope, &GroupId(group))
        .await
        .map(axum::Json)
}

/// Few of a group's tests that together reach its Acc. Trials imported from a table have none.
#[utoipa::path(get, path = "/campaigns/{name}/groups/{group}/fewest-tests", params(Scope), responses((status = OK, body = Vec<TestPick>)))]
async fn list_fewest_tests(
    State(service): State<Service>,
    Path((name, group)): Path<(String, String)>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TestPick>> {
    service
        .fewest_tests(&name, scope, &GroupId(group))
        .await
        .map(axum::Json)
}

/// The trials and figures that a rule gives, without saving a group.
#[utoipa::path(post, path = "/campaigns/{name}/selection", params(Scope), responses((status = OK, body = Selection)))]
async fn preview_selection(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Json(request): Json<SelectionRequest>,
) -> Reply<Selection> {
    service
        .select(&name, scope, request.rule)
        .await
        .map(axum::Json)
}
