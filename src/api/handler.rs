//! What the handlers have in common.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use utoipa_axum::router::OpenApiRouter;

use super::error::Failure;
use crate::query::Queries;
use crate::service::{Right, Service};

pub(super) type Routes = OpenApiRouter<Service>;
pub(super) type Reply<T> = Result<axum::Json<T>, Failure>;

pub(super) fn reply<T>(answer: Result<T, impl Into<Failure>>) -> Reply<T> {
    answer.map(axum::Json).map_err(Into::into)
}

/// The queries that the request's token permits. A handler that only reads asks for this, and so
/// cannot send a command.
pub(super) struct Permitted(pub Queries);

impl FromRequestParts<Service> for Permitted {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Infallible> {
        let queries = service.queries.clone();
        Ok(Self(match parts.extensions.get() {
            Some(Right::Watch) => queries.for_visitor(),
            Some(Right::Steer) | None => queries,
        }))
    }
}
