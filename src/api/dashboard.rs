//! The dashboard's files, embedded from `web/dist`. They hold no data, so they need no token.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use itertools::Itertools;
use rust_embed::Embed;

use super::Failure;

#[derive(Embed)]
#[folder = "web/dist"]
struct Files;

/// The page holds a token that can run commands, so it loads nothing from elsewhere, runs no
/// inline code, and cannot be framed. `blob:` is for drawing a chart into a PNG.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

pub fn router() -> Router {
    Router::new()
        .route("/", get(serve_file))
        .route("/assets/{file}", get(serve_file))
}

async fn serve_file(uri: Uri, request: HeaderMap) -> Result<Response, Failure> {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    let file = Files::get(path)
        .ok_or_else(|| Failure::not_found("the dashboard has no such file; reload the page"))?;
    // An asset's name has its hash in it. The page keeps its name across upgrades.
    let caching = if path.starts_with("assets/") {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    // The tag is weak because the body may be compressed on its way.
    let hash = file.metadata.sha256_hash();
    let tag = format!("W/\"{:02x}\"", hash.iter().format(""));
    let unchanged = request
        .get(header::IF_NONE_MATCH)
        .is_some_and(|known| *known == tag);
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CACHE_CONTROL, caching),
        (header::ETAG, &tag),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The first address has the token in it.
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    Ok(if unchanged {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, Body::from(file.data)).into_response()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn fetch(path: &str, headers: HeaderMap) -> Response {
        serve_file(path.parse().unwrap(), headers)
            .await
            .into_response()
    }

    #[tokio::test]
    async fn every_file_that_the_page_names_is_embedded_and_only_assets_are_cached() {
        let page = String::from_utf8(Files::get("index.html").unwrap().data.into()).unwrap();
        let named: Vec<&str> = page
            .split('"')
            .filter_map(|word| word.strip_prefix('.'))
            .collect();
        assert!(
            named.iter().any(|path| path.starts_with("/assets/")),
            "{page}"
        );

        for path in named.into_iter().chain(["/"]) {
            let response = fetch(path, HeaderMap::new()).await;
            assert_eq!(response.status(), StatusCode::OK, "{path}");
            let revalidated = response.headers()[header::CACHE_CONTROL] == "no-cache";
            assert_eq!(revalidated, !path.starts_with("/assets/"), "{path}");
        }
    }

    #[tokio::test]
    async fn a_file_that_the_browser_has_is_not_sent_again() {
        let tag = fetch("/", HeaderMap::new()).await.headers()[header::ETAG].clone();
        let known = HeaderMap::from_iter([(header::IF_NONE_MATCH, tag)]);

        assert_eq!(
            fetch("/", known.clone()).await.status(),
            StatusCode::NOT_MODIFIED
        );
        let asset = Files::iter().find(|path| path.starts_with("assets/"));
        let other = fetch(&format!("/{}", asset.unwrap()), known).await;
        assert_eq!(other.status(), StatusCode::OK);
    }

    #[tokio::test]
    async fn nothing_outside_the_dashboard_is_served() {
        let response = fetch("/assets/../../package.json", HeaderMap::new()).await;
        assert_eq!(response.status(), StatusCode::NOT_FOUND);
    }
}
