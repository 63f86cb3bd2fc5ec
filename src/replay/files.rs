//! A test's files, made under the names that klee-replay gives them.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, symlink};
use std::path::Path;

use nix::sys::stat::futimens;
use nix::sys::time::TimeSpec;

use super::inputs::{FileKind, Inputs, SymbolicFile};

/// The files that stand for symbolic standard streams, open at their start.
#[derive(Default)]
pub(super) struct Streams {
    pub stdin: Option<File>,
    pub stdout: Option<File>,
}

/// Makes every file of `inputs` in `folder`. A terminal or a pipe becomes a regular file.
pub(super) fn create(inputs: &Inputs, folder: &Path) -> io::Result<Streams> {
    for (name, file) in (b'A'..=u8::MAX).zip(&inputs.files) {
        let path = folder.join(OsStr::from_bytes(&[name]));
        if create_one(file, &path)?.is_some() && file.has_second_link {
            fs::hard_link(&path, path.with_extension("link2"))?;
        }
    }
    let stream = |file: &Option<SymbolicFile>, name| match file {
        Some(file) => create_one(file, &folder.join(name)),
        None => Ok(None),
    };
    Ok(Streams {
        stdin: stream(&inputs.stdin, "fd0")?,
        stdout: stream(&inputs.stdout, "fd1")?,
    })
}

fn create_one(file: &SymbolicFile, path: &Path) -> io::Result<Option<File>> {
    match file.kind {
        FileKind::Regular | FileKind::Terminal | FileKind::Pipe => {
            create_regular(file, path).map(Some)
        }
        FileKind::Link => {
            let end = path.with_extension("lnk");
            symlink(&end, path)?;
            create_regular(file, &end).map(Some)
        }
        FileKind::Directory => {
            DirBuilder::new().mode(file.permissions).create(path)?;
            Ok(None)
        }
    }
}

fn create_regular(file: &SymbolicFile, path: &Path) -> io::Result<File> {
    let created = File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(file.permissions)
        .open(path)?;
    created.write_all_at(&file.contents, 0)?;
    let [accessed, modified] = [file.accessed, file.modified].map(|time| TimeSpec::new(time, 0));
    // The times are the solver's choice, and the file system may refuse them.
    let _ = futimens(&created, &accessed, &modified);
    Ok(created)
}
