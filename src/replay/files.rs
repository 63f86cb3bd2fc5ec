//! A test's files, made under the names that klee-replay gives them.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, symlink};
use std::path::Path;

use nix::sys::stat::futimens;
use nix::sys::time::TimeSpec;
use nix::unistd::ttyname;

use super::devices::Devices;
use crate::model::{InputFile, InputFileKind, TestInput};

/// The files that stand for a test's standard streams, open at their start, and its devices.
#[derive(Default)]
pub(super) struct OpenFiles<'a> {
    pub stdin: Option<File>,
    pub stdout: Option<File>,
    pub devices: Devices<'a>,
}

/// Makes every file of `input` in `folder`.
pub(super) fn create<'a>(input: &'a TestInput, folder: &Path) -> io::Result<OpenFiles<'a>> {
    let mut devices = Devices::default();
    for (name, file) in &input.files {
        let path = folder.join(name);
        if let Some(below) = path.parent().filter(|it| *it != folder) {
            fs::create_dir_all(below)?;
        }
        create_one(file, &path, &mut devices)?;
        if file.has_second_link && path.is_file() {
            fs::hard_link(&path, path.with_added_extension("link2"))?;
        }
    }
    let mut stream = |file: &'a Option<InputFile>, name| match file {
        Some(file) => create_one(file, &folder.join(name), &mut devices),
        None => Ok(None),
    };
    Ok(OpenFiles {
        stdin: stream(&input.stdin, "fd0")?,
        stdout: stream(&input.stdout, "fd1")?,
        devices,
    })
}

fn create_one<'a>(
    file: &'a InputFile,
    path: &Path,
    devices: &mut Devices<'a>,
) -> io::Result<Option<File>> {
    match file.kind {
        InputFileKind::Regular => create_regular(file, path).map(Some),
        InputFileKind::Link => {
            let end = path.with_added_extension("lnk");
            symlink(&end, path)?;
            create_regular(file, &end).map(Some)
        }
        InputFileKind::Directory => {
            DirBuilder::new().mode(file.permissions).create(path)?;
            Ok(None)
        }
        InputFileKind::Terminal => {
            let terminal = devices.terminal(&file.contents)?;
            symlink(ttyname(&terminal)?, path)?;
            Ok(Some(terminal))
        }
        // As under klee-replay, it has no name, and even standard output gets the reading end.
        InputFileKind::Pipe => devices.pipe(&file.contents).map(Some),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_may_have_any_names_and_sizes() {
        let file = InputFile::regular;
        let input = TestInput {
            files: [
                ("notes.txt".into(), file("a b c")),
                ("in/empty".into(), file("")),
            ]
            .into(),
            ..TestInput::default()
        };
        let folder = tempfile::tempdir().unwrap();

        create(&input, folder.path()).unwrap();

        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!([read("notes.txt"), read("in/empty")], ["a b c", ""]);
    }
}
