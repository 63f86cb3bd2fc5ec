//! The draft, and the versions of the space.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Json, Path};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::query::{DraftView, IterationRecord, IterationSpace};
use crate::service::{BatchesRequest, ReasonRequest, RefineRequest, Service, UndoRequest};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_spaces))
        .routes(routes!(get_draft))
        .routes(routes!(add_edits))
        .routes(routes!(undo_edit))
        .routes(routes!(add_batches))
        .routes(routes!(give_reason))
        .routes(routes!(get_edit_history))
}

/// Each iteration's space, from the first.
#[utoipa::path(get, path = "/campaigns/{name}/spaces", responses((status = OK, body = Vec<IterationSpace>)))]
async fn list_spaces(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<IterationSpace>> {
    reply(queries.spaces(&name).await)
}

/// The edits that wait for the next iteration.
#[utoipa::path(get, path = "/campaigns/{name}/draft", responses((status = OK, body = DraftView)))]
async fn get_draft(Permitted(queries): Permitted, Path(name): Path<String>) -> Reply<DraftView> {
    reply(queries.draft(&name).await)
}

/// Adds edits to the draft, all or none.
#[utoipa::path(post, path = "/campaigns/{name}/draft/edits", responses((status = OK, body = DraftView)))]
async fn add_edits(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<RefineRequest>,
) -> Reply<DraftView> {
    reply(service.refine(&name, request).await)
}

/// Takes an edit out of the draft, or stages its reversal if it has taken effect. Those that were
/// made together with it go too.
#[utoipa::path(post, path = "/campaigns/{name}/draft/undo", responses((status = OK, body = DraftView)))]
async fn undo_edit(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<UndoRequest>,
) -> Reply<DraftView> {
    reply(service.undo(&name, request).await)
}

/// Adds several batches of edits to the draft, such as all suggestions, or none of them.
#[utoipa::path(post, path = "/campaigns/{name}/draft/batches", responses((status = OK, body = DraftView)))]
async fn add_batches(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<BatchesRequest>,
) -> Reply<DraftView> {
    reply(service.add_batches(&name, request).await)
}

/// Sets the reason for an edit of the draft, and for those that were made together with it.
#[utoipa::path(post, path = "/campaigns/{name}/draft/reason", responses((status = OK, body = DraftView)))]
async fn give_reason(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<ReasonRequest>,
) -> Reply<DraftView> {
    reply(service.give_reason(&name, request).await)
}

/// Each iteration's figures, and its edits with their values before and after.
#[utoipa::path(get, path = "/campaigns/{name}/history", responses((status = OK, body = Vec<IterationRecord>)))]
async fn get_edit_history(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<IterationRecord>> {
    reply(queries.edit_history(&name).await)
}
