//! An export as the answer to a request.

use std::io;
use std::path::Path;

use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};

use super::error::Failure;
use crate::interchange::export::{ExportedFile, ExportedKind};
use crate::query::{Export, ExportContent};

const NOTICES: HeaderName = HeaderName::from_static("kleetune-notices");

/// A folder comes as a tar archive.
pub(super) fn download(export: Export) -> Result<Response, Failure> {
    let Export {
        name,
        content,
        notices,
    } = export;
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
            Path::new(folder).join(file.path),
            file.bytes.as_slice(),
        )?;
    }
    archive.into_inner()
}
