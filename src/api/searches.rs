//! Whether lines can be reached.

use axum::extract::{DefaultBodyLimit, State};
use utoipa_axum::routes;

use super::extract::{Json, Path};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::model::reach::SearchNumber;
use crate::query::{SearchReport, SearchSummary};
use crate::reach::MOST_SARIF_BYTES;
use crate::service::{SearchRequest, Service};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_searches, start_search))
        // As a JSON string, the file has its quotes and line ends escaped.
        .layer(DefaultBodyLimit::max(2 * MOST_SARIF_BYTES))
        .routes(routes!(get_search))
        .routes(routes!(get_search_sarif))
        .routes(routes!(resume_search))
        .routes(routes!(stop_search))
}

/// The campaign's searches for lines, oldest first.
#[utoipa::path(get, path = "/campaigns/{name}/searches", responses((status = OK, body = Vec<SearchSummary>)))]
async fn list_searches(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<SearchSummary>> {
    reply(queries.searches(&name).await)
}

/// Begins to seek lines or an analyser's warnings, and does not wait. The event `reach` tells of its
/// progress. It takes up to 2,000 of them, and a SARIF file of up to 32 MiB.
#[utoipa::path(post, path = "/campaigns/{name}/searches", responses((status = OK, body = SearchReport)))]
async fn start_search(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(request): Json<SearchRequest>,
) -> Reply<SearchReport> {
    reply(service.start_search(&name, request).await)
}

/// A search's verdicts so far.
#[utoipa::path(get, path = "/campaigns/{name}/searches/{number}", responses((status = OK, body = SearchReport)))]
async fn get_search(
    Permitted(queries): Permitted,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<SearchReport> {
    reply(queries.search(&name, SearchNumber(number)).await)
}

/// The search's SARIF file, with each result's verdict and test in its property `kleetune`.
#[utoipa::path(get, path = "/campaigns/{name}/searches/{number}/sarif", responses((status = OK, body = Object)))]
async fn get_search_sarif(
    Permitted(queries): Permitted,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<serde_json::Value> {
    reply(queries.answered_sarif(&name, SearchNumber(number)).await)
}

/// Goes on with a search that an earlier daemon left unfinished. `kleetune serve` does that by itself.
#[utoipa::path(post, path = "/campaigns/{name}/searches/{number}/resume", responses((status = OK, body = SearchReport)))]
async fn resume_search(
    State(service): State<Service>,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<SearchReport> {
    reply(service.resume_search(&name, SearchNumber(number)).await)
}

/// Ends a search, with the verdicts that it has.
#[utoipa::path(post, path = "/campaigns/{name}/searches/{number}/stop", responses((status = OK, body = SearchReport)))]
async fn stop_search(
    State(service): State<Service>,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<SearchReport> {
    reply(service.stop_search(&name, SearchNumber(number)).await)
}
