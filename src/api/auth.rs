//! The token check. A campaign file can run commands, and others share the machine's loopback.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

use super::ErrorBody;

pub async fn require_token(State(token): State<String>, request: Request, next: Next) -> Response {
    let header = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    // Event streams and downloads in a browser cannot set a header.
    let in_query = || {
        request
            .uri()
            .query()?
            .split('&')
            .find_map(|pair| pair.strip_prefix("token="))
    };
    let given = header
        .and_then(|value| value.strip_prefix("Bearer "))
        .or_else(in_query);
    if given.is_some_and(|given| given.as_bytes().ct_eq(token.as_bytes()).into()) {
        next.run(request).await
    } else {
        ErrorBody::response(
            StatusCode::UNAUTHORIZED,
            "this needs the token, which is in the data directory's file `token`",
        )
    }
}
