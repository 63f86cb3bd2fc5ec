//! Failures on the wire.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::service::ServiceError;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ErrorBody {
    pub error: String,
}

impl ErrorBody {
    pub(super) fn response(status: StatusCode, error: impl ToString) -> Response {
        (
            status,
            Json(Self {
                error: error.to_string(),
            }),
        )
            .into_response()
    }

    /// The error that was answered with this status.
    pub fn into_error(self, status: StatusCode) -> ServiceError {
        match status {
            StatusCode::NOT_FOUND => ServiceError::NotFound(self.error),
            StatusCode::BAD_REQUEST => ServiceError::Invalid(self.error),
            StatusCode::CONFLICT => ServiceError::Conflict(self.error),
            _ => ServiceError::Failed(self.error),
        }
    }
}

impl IntoResponse for ServiceError {
    fn into_response(self) -> Response {
        let status = match self {
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Failed(_) => {
                tracing::error!("a request failed: {self}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        ErrorBody::response(status, self)
    }
}
