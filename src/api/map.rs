//! The map of trials.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::map::{MapStyle, TrialMap};
use crate::query::Scope;
use crate::service::Service;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_map))
        .routes(routes!(refit_map))
}

/// Where each trial lies. Once the campaign has 50 trials, none moves until a refit.
#[utoipa::path(get, path = "/campaigns/{name}/map", params(Scope, MapStyle), responses((status = OK, body = TrialMap)))]
async fn get_map(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(style): Query<MapStyle>,
) -> Reply<TrialMap> {
    reply(queries.map(&name, scope, style).await)
}

/// Lays out all the trials so far anew.
#[utoipa::path(post, path = "/campaigns/{name}/map/refit", params(Scope, MapStyle), responses((status = OK, body = TrialMap)))]
async fn refit_map(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
    Query(style): Query<MapStyle>,
) -> Reply<TrialMap> {
    reply(service.refit_map(&name, scope, style).await)
}
