//! Errors on the wire.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::ErrorClass;
use crate::query::QueryError;
use crate::service::{DataDirError, ServiceError};

/// All of an error that reaches the user, over HTTP or in a terminal.
#[derive(Debug, derive_more::Display)]
#[display("{message}")]
pub struct Failure {
    pub class: ErrorClass,
    message: String,
}

impl Failure {
    pub fn not_found(message: impl Display) -> Self {
        Self::new(ErrorClass::NotFound, message)
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(ErrorClass::Invalid, message)
    }

    pub fn conflict(message: impl Display) -> Self {
        Self::new(ErrorClass::Conflict, message)
    }

    /// The message has the error's causes too.
    pub fn failed(error: impl Display) -> Self {
        Self::new(ErrorClass::Failed, format_args!("{error:#}"))
    }

    fn new(class: ErrorClass, message: impl Display) -> Self {
        let message = message.to_string();
        Self { class, message }
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        Self::new(error.class(), error)
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        Self::new(error.class(), error)
    }
}

impl From<DataDirError> for Failure {
    fn from(error: DataDirError) -> Self {
        Self::new(error.class(), error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.class {
            ErrorClass::NotFound => StatusCode::NOT_FOUND,
            ErrorClass::Invalid => StatusCode::BAD_REQUEST,
            ErrorClass::Conflict => StatusCode::CONFLICT,
            ErrorClass::Failed => {
                tracing::error!("a request failed: {self}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        ErrorBody::response(status, self)
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ErrorBody {
    pub error: String,
}

impl ErrorBody {
    pub(super) fn response(status: StatusCode, error: impl ToString) -> Response {
        let error = error.to_string();
        (status, Json(Self { error })).into_response()
    }

    /// The failure that was answered with this status.
    pub fn into_failure(self, status: StatusCode) -> Failure {
        let class = match status {
            StatusCode::NOT_FOUND => ErrorClass::NotFound,
            StatusCode::BAD_REQUEST => ErrorClass::Invalid,
            StatusCode::CONFLICT => ErrorClass::Conflict,
            _ => ErrorClass::Failed,
        };
        Failure::new(class, self.error)
    }
}
