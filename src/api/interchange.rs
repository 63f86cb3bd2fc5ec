//! Imports and exports.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use utoipa_axum::routes;

use super::download::download;
use super::error::{ErrorBody, Failure};
use super::extract::{Json, Path};
use super::handler::{Permitted, Reply, Routes, reply};
use crate::query::ExportFormat;
use crate::service::{CampaignReply, ImportRequest, Service};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(import_campaign))
        .routes(routes!(download_export))
}

/// Makes a campaign of files on the daemon's machine. On an error nothing is stored.
#[utoipa::path(post, path = "/imports", request_body = ImportRequest, responses((status = OK, body = CampaignReply)))]
async fn import_campaign(
    State(service): State<Service>,
    Json(request): Json<ImportRequest>,
) -> Reply<CampaignReply> {
    reply(service.import(request).await)
}

/// The campaign as a file, or as a tar archive of a folder. It is 409 if the campaign lacks what
/// the format is made of.
#[utoipa::path(
    get,
    path = "/campaigns/{name}/exports/{format}",
    params(("name" = String, Path), ("format" = inline(ExportFormat), Path)),
    responses((
        status = OK,
        content_type = "application/octet-stream",
        headers(("kleetune-notices" = String, description = "What the format could not hold, as a query string with one `notice` for each")),
    )),
)]
async fn download_export(
    Permitted(queries): Permitted,
    Path((name, format)): Path<(String, ExportFormat)>,
) -> Result<Response, Failure> {
    if queries.withholds_export(&name, format).await? {
        let refusal = "this export holds the target's files or variables, which a read-only token cannot read";
        return Ok(ErrorBody::response(StatusCode::FORBIDDEN, refusal));
    }
    download(queries.export(&name, format).await?)
}
