//! Who may ask what. A campaign file can run commands, and others share the machine's loopback.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

use super::ErrorBody;
use crate::service::Right;

/// It only reads, but its question is too long for an address.
const READING_POST: &str = "/selection";

pub struct Guard {
    pub tokens: [(Right, String); 2],
    /// The names, besides `localhost` and plain addresses, that the daemon may be reached by.
    pub hosts: Vec<String>,
}

impl Guard {
    fn right_of(&self, given: &str) -> Option<Right> {
        let mut tokens = self.tokens.iter();
        let found = tokens.find(|(_, token)| given.as_bytes().ct_eq(token.as_bytes()).into());
        found.map(|(right, _)| *right)
    }

    fn is_listed(&self, host: &str) -> bool {
        self.hosts
            .iter()
            .any(|listed| listed.eq_ignore_ascii_case(host))
    }

    /// A stranger's page can point its own name at this machine, but cannot change the name it sends.
    fn knows_host(&self, headers: &HeaderMap) -> bool {
        headers.get(header::HOST).is_none_or(|host| {
            Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
                let host = authority.host();
                let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
                is_address || host == "localhost" || self.is_listed(host)
            })
        })
    }

    fn knows_origin(&self, headers: &HeaderMap) -> bool {
        let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        // A proxy rewrites the host. The browser then still knows that the page is the dashboard.
        if !headers.contains_key(header::ORIGIN) || text("sec-fetch-site") == Some("same-origin") {
            return true;
        }
        let origin =
            text("origin").and_then(|origin| origin.split_once("://")?.1.parse::<Authority>().ok());
        origin.is_some_and(|origin| {
            Some(origin.as_str()) == text("host") || self.is_listed(origin.host())
        })
    }
}

pub async fn require_own_site(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    if guard.knows_host(request.headers()) && guard.knows_origin(request.headers()) {
        return next.run(request).await;
    }
    let refusal = "this request names another host, or comes from another site; \
                   behind a proxy, start the daemon with --allow-host and the proxy's name";
    ErrorBody::response(StatusCode::FORBIDDEN, refusal)
}

/// Hands the token's [`Right`] on to the handler.
pub async fn require_token(
    State(guard): State<Arc<Guard>>,
    mut request: Request,
    next: Next,
) -> Response {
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
    let route = request.extensions().get::<MatchedPath>();
    let only_reads = request.method().is_safe()
        || route.is_some_and(|route| route.as_str().ends_with(READING_POST));
    match given.and_then(|given| guard.right_of(given)) {
        Some(Right::Watch) if !only_reads => ErrorBody::response(
            StatusCode::FORBIDDEN,
            "this token is read-only, and cannot change anything",
        ),
        Some(right) => {
            request.extensions_mut().insert(right);
            next.run(request).await
        }
        None => ErrorBody::response(
            StatusCode::UNAUTHORIZED,
            "this needs the token, which is in the data directory's file `token`",
        ),
    }
}
