//! Where KLEE's time goes, and the remedies for it.

use utoipa_axum::routes;

use super::extract::{Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::analytics::costs::CostRanking;
use crate::query::{RemedyOverview, Scope};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_costs))
        .routes(routes!(get_remedies))
}

/// The solver's time, forks, time-outs and lost states, summed by function and line.
#[utoipa::path(get, path = "/campaigns/{name}/costs", params(Scope), responses((status = OK, body = CostRanking)))]
async fn get_costs(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<CostRanking> {
    let campaign = queries.campaign(&name).await?;
    reply(queries.cost_ranking(&campaign, scope).await)
}

/// The space's remedies with what they brought, and those that fit the costly functions.
#[utoipa::path(get, path = "/campaigns/{name}/remedies", params(Scope), responses((status = OK, body = RemedyOverview)))]
async fn get_remedies(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(scope): Query<Scope>,
) -> Reply<RemedyOverview> {
    reply(queries.remedies(&name, scope).await)
}
