//! A test's files, made under the names that klee-replay gives them.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, symlink};
use std::path::Path;

use nix::sys::stat::futimens;
use nix::sys::time::TimeSpec;

use crate::model::{InputFile, InputFileKind, TestInput};

/// The files that stand for symbolic standard streams, open at their start.
#[derive(Default)]
pub(super) struct StandardStreams {
    pub stdin: Option<File>,
    pub stdout: Option<File>,
}

/// Makes every file of `input` in `folder`. A terminal or a pipe becomes a regular file.
pub(super) fn create(input: &TestInput, folder: &Path) -> io::Result<StandardStreams> {
    for (name, file) in &input.files {
        let path = folder.join(name);
        if create_one(file, &path)?.is_some() && file.has_second_link {
            fs::hard_link(&path, path.with_added_extension("link2"))?;
        }
    }
    let stream = |file: &Option<InputFile>, name| match file {
        Some(file) => create_one(file, &folder.join(name)),
        None => Ok(None),
    };
    Ok(StandardStreams {
        stdin: stream(&input.stdin, "fd0")?,
        stdout: stream(&input.stdout, "fd1")?,
    })
}

fn create_one(file: &InputFile, path: &Path) -> io::Result<Option<File>> {
    match file.kind {
        InputFileKind::Regular | InputFileKind::Terminal | InputFileKind::Pipe => {
            create_regular(file, path).map(Some)
        }
        InputFileKind::Link => {
            let end = path.with_added_extension("lnk");
            symlink(&end, path)?;
            create_regular(file, &end).map(Some)
        }
        InputFileKind::Directory => {
            DirBuilder::new().mode(file.permissions).create(path)?;
            Ok(None)
        }
    }
}

fn create_regular(file: &InputFile, path: &Path) -> io::Result<File> {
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
