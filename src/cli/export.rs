//! `kleetune export`: writes a campaign in another tool's format, whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::context::Context;
use super::{Result, failed, output};
use crate::api::Failure;
use crate::interchange::export::{ExportedFile, ExportedKind};
use crate::query::{Export, ExportContent, ExportFormat};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The campaign
    name: String,
    #[arg(long, value_enum)]
    format: ExportFormat,
    /// A new file, a new or empty folder, or - for standard output
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct WrittenExport {
    files: Vec<String>,
    notices: Vec<String>,
}

pub async fn run(args: ExportArgs, context: &Context) -> Result {
    // An export only reads, and can be large, so it is made here even beside a daemon.

    let Export {
        content, notices, ..
    } = context
        .queries()
        .await?
        .export(&args.name, args.format)
        .await?;
    output::notes(&notices);

    let out = &args.out;
    let refuse = |cause: &str| Failure::invalid(format!("{} {cause}", out.display()));
    let (paths, written) = match content {
        ExportContent::File(bytes) if out == "-" => return output::print_bytes(&bytes),
        ExportContent::Folder(_) if out == "-" => {
            return Err(refuse("cannot take a folder; give --out a path"));
        }
        ExportContent::File(bytes) => {
            let is_ours = || {
                out.canonicalize()
                    .is_ok_and(|path| path.starts_with(context.data_dir.path()))
            };
            match out.symlink_metadata() {
                Ok(existing) if !existing.is_file() => {
                    return Err(refuse("is not a regular file; name a new file"));
                }
                Ok(_) if is_ours() => {
                    return Err(refuse("is a file of the data directory; name a new file"));
                }
                Ok(_) if !args.force => {
                    return Err(refuse(
                        "exists; name a new file, or replace it with --force",
                    ));
                }
                _ => (vec![out.clone()], args.write_file(&bytes)),
            }
        }
        ExportContent::Folder(files) => {
            let is_empty = fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
            // Old files among the new would read as one run, so not even --force allows this.
            if out.symlink_metadata().is_ok() && !is_empty {
                return Err(refuse("exists; name a new or empty folder"));
            }
            (
                files.iter().map(|file| out.join(&file.path)).collect(),
                write_folder(out, &files),
            )
        }
    };
    written.map_err(|cause| failed(format!("cannot write {}: {cause}", out.display())))?;
    let files = paths
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    context
        .output
        .show(&WrittenExport { files, notices }, |written| {
            match written.files.len() {
                1 => format!("wrote {}", out.display()),
                count => format!("wrote {count} files into {}", out.display()),
            }
        })
}

impl ExportArgs {
    fn write_file(&self, bytes: &[u8]) -> io::Result<()> {
        let mode = if self.format == ExportFormat::Commands {
            0o777
        } else {
            0o666
        };
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(created_parent(&self.out)?)?;
        file.write_all(bytes)?;
        if self.force {
            file.persist(&self.out)
        } else {
            file.persist_noclobber(&self.out)
        }?;
        Ok(())
    }
}

/// The files appear only once all are written.
fn write_folder(out: &Path, files: &[ExportedFile]) -> io::Result<()> {
    fs::create_dir_all(out)?;
    let staging = tempfile::tempdir_in(out)?;
    for file in files {
        let path = staging.path().join(&file.path);
        if file.kind == ExportedKind::Folder {
            fs::create_dir_all(path)?;
            continue;
        }
        created_parent(&path)?;
        let mut options = File::options();
        options.write(true).create(true).mode(file.kind.mode());
        options.truncate(true).open(path)?.write_all(&file.bytes)?;
    }
    for entry in fs::read_dir(staging.path())?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), out.join(entry.file_name()))?;
    }
    Ok(())
}

fn created_parent(path: &Path) -> io::Result<PathBuf> {
    let mut parent = std::path::absolute(path)?;
    parent.pop();
    fs::create_dir_all(&parent).map(|()| parent)
}
