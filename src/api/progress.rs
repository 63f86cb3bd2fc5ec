//! The growth of coverage, in one campaign and over repeats.

use std::sync::Arc;

use axum::extract::State;
use utoipa_axum::routes;

use super::extract::{Json, Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::campaign_comparison::CampaignComparison;
use crate::analytics::progress::Progress;
use crate::query::{CampaignComparisonRequest, Scope};
use crate::service::{SeriesChange, Service};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_progress))
        .routes(routes!(compare_campaigns))
        .routes(routes!(change_series))
}

/// Acc over trials and time, the iterations side by side, and what more trials would find.
#[utoipa::path(get, path = "/campaigns/{name}/progress", params(Scope), responses((status = OK, body = Progress)))]
async fn get_progress(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<Arc<Progress>> {
    reply(queries.progress(&name, scope).await)
}

/// Median Acc curves over repeats, with Mann-Whitney's U and A12 for each pair.
#[utoipa::path(get, path = "/compare", params(CampaignComparisonRequest), responses((status = OK, body = CampaignComparison)))]
async fn compare_campaigns(
    Permitted(queries): Permitted,
    Query(request): Query<CampaignComparisonRequest>,
) -> Reply<CampaignComparison> {
    reply(queries.compare_campaigns(request).await)
}

/// Makes campaigns repeats of one another, or no longer. The answer names those that changed.
#[utoipa::path(patch, path = "/series", responses((status = OK, body = SeriesChange)))]
async fn change_series(
    State(service): State<Service>,
    Json(request): Json<SeriesChange>,
) -> Reply<SeriesChange> {
    reply(service.change_series(request).await)
}
