//! Reads a file as text, in whichever encoding an editor or a spreadsheet saved it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::error::{ImportError, InFile};

/// The file's text, less any byte order mark.
pub(super) fn read_text(path: &Path, most_bytes: u64) -> Result<String, ImportError> {
    let too_large = || {
        let cause = format!(
            "it is larger than the limit of {} MiB; import the trials in several campaigns",
            most_bytes >> 20
        );
        ImportError::new(path, cause)
    };
    let file = File::open(path).in_file(path)?;
    let size = file.metadata().in_file(path)?.len();
    if size > most_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    let read = file.take(most_bytes + 1).read_to_end(&mut bytes);
    if read.in_file(path)? as u64 > most_bytes {
        return Err(too_large());
    }
    decode(bytes).in_file(path)
}

fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    match bytes.as_slice() {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err("it is a workbook or a zip archive; save the sheet as CSV, or unpack it");
        }
        [0x1f, 0x8b, ..] => return Err("it is compressed; unpack it with gunzip"),
        _ => {}
    }
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()),
    };
    if text.contains('\0') {
        Err("it is not text; save it as UTF-8")
    } else if text.trim().is_empty() {
        Err("it is empty")
    } else {
        Ok(without_fences(text))
    }
}

/// Text copied from Markdown keeps its line numbers, and loses the lines around it.
fn without_fences(text: String) -> String {
    let fenced = text
        .trim_end()
        .strip_prefix("```")
        .and_then(|text| text.strip_suffix("```"));
    match fenced.and_then(|text| text.split_once('\n')) {
        Some((_language, inside)) => format!("\n{inside}"),
        None => text,
    }
}
