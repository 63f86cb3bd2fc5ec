//! The stream of server-sent events.

use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Failure;
use super::extract::{Path, Query};
use super::handler::{Permitted, Routes};
use crate::query::Queries;
use crate::store::{EventId, StoredEvent};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(stream_events))
        .routes(routes!(stream_campaign_events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Resume {
    /// Start after this event, or with 0 at the first. The header `Last-Event-ID` comes before it.
    /// With neither, the stream starts now.
    after: Option<i64>,
}

/// What happens in every campaign, as it happens.
#[utoipa::path(get, path = "/events", params(Resume), responses((status = OK, body = StoredEvent, content_type = "text/event-stream")))]
async fn stream_events(
    Permitted(queries): Permitted,
    Query(resume): Query<Resume>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    respond(queries, None, resume, headers).await
}

/// What happens in one campaign, as it happens.
#[utoipa::path(get, path = "/campaigns/{name}/events", params(Resume), responses((status = OK, body = StoredEvent, content_type = "text/event-stream")))]
async fn stream_campaign_events(
    Permitted(queries): Permitted,
    Path(name): Path<String>,
    Query(resume): Query<Resume>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    respond(queries, Some(name), resume, headers).await
}

async fn respond(
    queries: Queries,
    name: Option<String>,
    resume: Resume,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let last_seen = headers
        .get("last-event-id")
        .and_then(|id| id.to_str().ok()?.parse().ok());
    let events = queries
        .events(name.as_deref(), last_seen.or(resume.after).map(EventId))
        .await?;
    let events = events.map(|event| {
        let event = event.map_err(axum::Error::new)?;
        Event::default().id(event.id.to_string()).json_data(event)
    });
    // Proxies hold a response back until it has a first byte, and nginx for longer unless told.
    let opening = stream::iter([Ok(Event::default().comment("open"))]);
    Ok((
        [("x-accel-buffering", "no")],
        Sse::new(opening.chain(events)).keep_alive(KeepAlive::default()),
    ))
}
