//! The growth of coverage.

use std::sync::Arc;

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::{Reply, Routes};
use crate::analytics::progress::Progress;
use crate::service::{Scope, Service};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_progress))
}

/// Acc over trials and time, the iterations side by side, and what more trials would find.
#[utoipa::path(get, path = "/campaigns/{name}/progress", params(Scope), responses((status = OK, body = Progress)))]
async fn get_progress(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Arc<Progress>> {
    service.progress(&name, scope).await.map(axum::Json)
}
