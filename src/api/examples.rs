//! The user's own inputs.

use axum::extract::{DefaultBodyLimit, State};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Json, Path, Query};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::coverage::BranchId;
use crate::interchange::examples::{ExampleUpload, MOST_UPLOAD_BYTES};
use crate::query::ExampleSummary;
use crate::service::{ExampleRemoval, ExamplesReply, Service};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_examples, add_examples))
        // Base64 takes a third more, and the files have names.
        .layer(DefaultBodyLimit::max(MOST_UPLOAD_BYTES / 2 * 3))
        .routes(routes!(remove_examples))
}

/// The examples, in the order they were added.
#[utoipa::path(get, path = "/campaigns/{name}/examples", responses((status = OK, body = Vec<ExampleSummary>)))]
async fn list_examples(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
) -> Reply<Vec<ExampleSummary>> {
    reply(queries.examples(&name).await)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExamplePurpose {
    /// The gap that they are to close, which then shows what they gained.
    gap: Option<u32>,
    /// That gap's, as the sender saw it. If the scope has changed since, nothing is added.
    numbering: Option<u32>,
}

/// Measures and stores examples, in any state of the campaign. One has up to 16 MiB, and one request
/// up to 10,000 examples and 128 MiB.
#[utoipa::path(post, path = "/campaigns/{name}/examples", params(ExamplePurpose), responses((status = OK, body = ExamplesReply)))]
async fn add_examples(
    State(service): State<Service>,
    Path(name): Path<String>,
    Query(ExamplePurpose { gap, numbering }): Query<ExamplePurpose>,
    Json(upload): Json<ExampleUpload>,
) -> Reply<ExamplesReply> {
    reply(match gap {
        Some(gap) => {
            service
                .add_examples_for_gap(&name, BranchId(gap), numbering, upload)
                .await
        }
        None => service.add_examples(&name, upload).await,
    })
}

/// Removes all of these examples, or none. An example's branches leave Acc unless a trial has
/// started from it.
#[utoipa::path(post, path = "/campaigns/{name}/examples/remove", responses((status = OK, body = ExamplesReply)))]
async fn remove_examples(
    State(service): State<Service>,
    Path(name): Path<String>,
    Json(removal): Json<ExampleRemoval>,
) -> Reply<ExamplesReply> {
    reply(service.remove_examples(&name, removal).await)
}
