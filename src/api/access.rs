//! What the asker's token allows.

use axum::Extension;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::handler::Routes;
use crate::service::Right;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_access))
}

#[derive(Serialize, ToSchema)]
struct TokenAccess {
    right: Right,
}

/// Whether this request's token can change anything.
#[utoipa::path(get, path = "/access", responses((status = OK, body = TokenAccess)))]
async fn get_access(right: Option<Extension<Right>>) -> axum::Json<TokenAccess> {
    // A command that works in process has no token, and holds the data directory itself.
    let right = right.map_or(Right::Steer, |Extension(right)| right);
    axum::Json(TokenAccess { right })
}
