//! The HTTP API: thin handlers over [`Service`] and its queries, declared together with their OpenAPI.

mod access;
mod auth;
mod campaigns;
mod comparison;
mod costs;
mod creation;
mod dashboard;
mod download;
mod error;
mod events;
mod examples;
mod experiments;
mod explain;
mod extract;
mod gaps;
mod groups;
mod handler;
mod interchange;
mod kept_tests;
mod map;
mod operation;
mod progress;
mod refine;
mod searches;
mod studies;
mod trials;

use std::sync::Arc;

pub use auth::Guard;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Router, middleware};
pub use error::{ErrorBody, Failure};
use handler::Routes;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use crate::service::Service;

pub const ROOT: &str = "/api/v1";

/// Enough for a group of 200,000 trials by their ids. Only examples and SARIF files need more.
const LARGEST_BODY_BYTES: usize = 2 << 20;

/// Every route needs the token, as `Authorization: Bearer` or as the query parameter `token`.
/// A failure is an `ErrorBody`: 400 for bad input, 401, 403, 404, 409 for a request that does not fit
/// the campaign as it is now, and 500.
#[derive(OpenApi)]
#[openapi(info(title = "kleetune", version = "1"), security(("token" = [])), components(schemas(ErrorBody)))]
struct Document;

fn routes() -> Routes {
    let versioned = Routes::new()
        .merge(access::routes())
        .merge(campaigns::routes())
        .merge(comparison::routes())
        .merge(creation::routes())
        .merge(events::routes())
        .merge(examples::routes())
        .merge(experiments::routes())
        .merge(explain::routes())
        .merge(interchange::routes())
        .merge(gaps::routes())
        .merge(groups::routes())
        .merge(costs::routes())
        .merge(kept_tests::routes())
        .merge(map::routes())
        .merge(progress::routes())
        .merge(refine::routes())
        .merge(searches::routes())
        .merge(studies::routes())
        .merge(trials::routes());
    Routes::with_openapi(Document::openapi()).nest(ROOT, versioned)
}

fn openapi() -> utoipa::openapi::OpenApi {
    let mut document = routes().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", bearer);
    document.info.license = None;
    document
}

/// The API without a token, for a command that works in process.
pub fn local_router(service: Service) -> Router {
    Router::from(routes())
        .route(
            &format!("{ROOT}/openapi.json"),
            get(async || axum::Json(openapi())),
        )
        .route("/metrics", get(operation::metrics))
        .method_not_allowed_fallback(async || {
            ErrorBody::response(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route takes another method",
            )
        })
        .layer(DefaultBodyLimit::max(LARGEST_BODY_BYTES))
        .with_state(service)
}

/// What the daemon serves.
pub fn router(service: Service, guard: Guard) -> Router {
    let guard = Arc::new(guard);
    local_router(service.clone())
        .route_layer(middleware::from_fn_with_state(
            Arc::clone(&guard),
            auth::require_token,
        ))
        .route("/healthz", get(operation::health).with_state(service))
        .merge(dashboard::router())
        .fallback(async || Failure::not_found("there is no such route"))
        .layer(middleware::from_fn_with_state(
            guard,
            auth::require_own_site,
        ))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
}

#[cfg(test)]
mod tests {
    /// The dashboard's client is generated from the file, and a change to it shows in review.
    #[test]
    fn the_published_openapi_document_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");
        let current = super::openapi().to_pretty_json().unwrap() + "\n";
        if std::env::var_os("UPDATE_OPENAPI").is_some() {
            std::fs::write(path, &current).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == current,
            "docs/openapi.json is stale; run UPDATE_OPENAPI=1 cargo test --lib openapi"
        );
    }
}
