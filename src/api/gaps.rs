//! Where coverage is stuck, and what can be done there.

use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Json, Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::coverage::BranchId;
use crate::query::{Gap, GapList};
use crate::service::{GapActionReply, GapActionRequest, Service};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_gaps))
        .routes(routes!(show_gap))
        .routes(routes!(act_on_gap))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GapsQuery {
    /// Only this many. Without it, all.
    top: Option<usize>,
}

/// The ways that tests arrive at and never take, the largest first.
#[utoipa::path(get, path = "/campaigns/{name}/gaps", params(GapsQuery), responses((status = OK, body = GapList)))]
async fn list_gaps(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(GapsQuery { top }): Query<GapsQuery>,
) -> Reply<GapList> {
    reply(queries.gaps(&name, top).await)
}

/// One gap that is still open.
#[utoipa::path(get, path = "/campaigns/{name}/gaps/{id}", responses((status = OK, body = Gap)))]
async fn show_gap(
    Permitted(queries): Permitted,
    Path((name, id)): Path<(String, u32)>,
) -> Reply<Gap> {
    reply(queries.gap(&name, BranchId(id)).await)
}

/// Takes one of a gap's actions, and from then on counts what it gains.
#[utoipa::path(post, path = "/campaigns/{name}/gaps/{id}/actions", responses((status = OK, body = GapActionReply)))]
async fn act_on_gap(
    State(service): State<Service>,
    Path((name, id)): Path<(String, u32)>,
    Json(request): Json<GapActionRequest>,
) -> Reply<GapActionReply> {
    reply(service.act_on_gap(&name, BranchId(id), request).await)
}
