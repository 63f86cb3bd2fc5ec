//! axum's extractors, with their rejections in the API's own form.

use std::fmt::Display;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::Failure;

/// A JSON body, whatever its content type says. An empty one stands for `{}`.
pub struct Json<T>(pub T);

pub struct Path<T>(pub T);

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let body =
            Bytes::from_request(request, state)
                .await
                .map_err(|rejection| match rejection.status() {
                    StatusCode::PAYLOAD_TOO_LARGE => {
                        Failure::invalid("the request's body is larger than this route takes")
                    }
                    _ => Failure::invalid(rejection),
                })?;
        let json: &[u8] = if body.is_empty() { b"{}" } else { &body };
        let mut reader = serde_json::Deserializer::from_slice(json);
        let value = serde_path_to_error::deserialize(&mut reader)
            .map_err(|error| wrong_field(error.path(), error.inner()))?;
        reader.end().map_err(wrong_body)?;
        Ok(Self(value))
    }
}

fn wrong_body(error: impl Display) -> Failure {
    Failure::invalid(format!("the request's body is wrong: {error}"))
}

/// Whoever filled in a form knows its fields, and no line or column of its JSON.
fn wrong_field(field: &serde_path_to_error::Path, error: &serde_json::Error) -> Failure {
    if !error.is_data() || field.iter().next().is_none() {
        return wrong_body(error);
    }
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    Failure::invalid(format!(
        "`{field}`: {}",
        message.trim_end_matches(&position)
    ))
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        axum::extract::Path::from_request_parts(parts, state)
            .await
            .map(|path| Self(path.0))
            .map_err(Failure::invalid)
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _state: &S) -> Result<Self, Failure> {
        axum::extract::Query::try_from_uri(&parts.uri)
            .map(|query| Self(query.0))
            .map_err(Failure::invalid)
    }
}
