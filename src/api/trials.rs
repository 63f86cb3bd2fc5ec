//! Finished trials.

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::{Reply, Routes};
use crate::service::{Scope, Service, TrialSummary, TrialView};
use crate::trial::TrialId;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_trials))
        .routes(routes!(get_trial))
}

/// The finished trials, in the order they were proposed.
#[utoipa::path(get, path = "/campaigns/{name}/trials", params(Scope), responses((status = OK, body = Vec<TrialSummary>)))]
async fn list_trials(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Vec<TrialSummary>> {
    service.trials(&name, scope).await.map(axum::Json)
}

/// One trial with its command line, times, log and tests.
#[utoipa::path(get, path = "/campaigns/{name}/trials/{id}", responses((status = OK, body = TrialView)))]
async fn get_trial(
    State(service): State<Service>,
    Path((name, id)): Path<(String, u32)>,
) -> Reply<TrialView> {
    service.trial(&name, TrialId(id)).await.map(axum::Json)
}
