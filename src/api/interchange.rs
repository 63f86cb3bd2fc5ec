//! Imports and exports.

use std::io;
use std::path::Path as FilePath;

use axum::extract::State;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use utoipa_axum::routes;

use super::extract::{Json, Path};
use super::handler::{Permitted, Reply, Routes, reply};
use super::{ErrorBody, Failure};
use crate::interchange::export::{ExportedFile, ExportedKind};
use crate::query::{Export, ExportContent, ExportFormat};
use crate::service::{CampaignReply, ImportRequest, Service};

const NOTICES: HeaderName = HeaderName::from_static("kleetune-notices");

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
    let Export {
        name,
        content,
        notices,
    } = queries.export(&name, format).await?;
    let (name, bytes) = match content {
        ExportContent::File(bytes) => (name, bytes),
        ExportContent::Folder(files) => {
            let archive = tar(&name, files)
                .map_err(|cause| Failure::failed(format!("cannot pack {name}: {cause}")));
            (format!("{name}.tar"), archive?)
        }
    };
    let notices = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(notices.iter().map(|notice| ("notice", notice)))
        .finish();
    let attachment = format!("attachment; filename=\"{name}\"");
    let headers = [
        (header::CONTENT_DISPOSITION, attachment),
        (NOTICES, notices),
    ];
    Ok((headers, bytes).into_response())
}

fn tar(folder: &str, files: Vec<ExportedFile>) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.bytes.len() as u64);
        header.set_mode(file.kind.mode() & !0o022);
        if file.kind == ExportedKind::Folder {
            header.set_entry_type(tar::EntryType::Directory);
        }
        header.set_mtime(jiff::Timestamp::now().as_second().cast_unsigned());
        archive.append_data(
            &mut header,
            FilePath::new(folder).join(file.path),
            file.bytes.as_slice(),
        )?;
    }
    archive.into_inner()
}
