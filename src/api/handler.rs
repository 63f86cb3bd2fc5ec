//! What the handlers have in common.

use axum::extract::FromRef;
use utoipa_axum::router::OpenApiRouter;

use super::error::Failure;
use crate::query::Queries;
use crate::service::Service;

pub(super) type Routes = OpenApiRouter<Service>;
pub(super) type Reply<T> = Result<axum::Json<T>, Failure>;

pub(super) fn reply<T>(answer: Result<T, impl Into<Failure>>) -> Reply<T> {
    answer.map(axum::Json).map_err(Into::into)
}

/// A handler that only reads asks for `State<Queries>`, and so cannot send a command.
impl FromRef<Service> for Queries {
    fn from_ref(service: &Service) -> Self {
        service.queries.clone()
    }
}
