//! All that one test gives the target, whoever made the test.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Linux allows 255, and a replay may add an ending to a name.
const LONGEST_NAME: usize = 249;
const LONGEST_PATH: usize = 1024;

/// The input of one test. A [`KTest`](super::ktest::KTest) is one encoding of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestInput {
    /// Without the program's name.
    pub arguments: Vec<OsString>,
    /// The files in the target's working folder, by their paths from there.
    pub files: BTreeMap<OsString, InputFile>,
    /// Without it, standard input is empty.
    pub stdin: Option<InputFile>,
    /// The file behind standard output, which a target can inspect. Without it, that is a pipe.
    pub stdout: Option<InputFile>,
    /// What a harness gets from its calls of `klee_make_symbolic`, in order.
    pub objects: Vec<SymbolicObject>,
}

impl TestInput {
    /// The named files, then those behind the standard streams.
    pub fn all_files(&self) -> impl Iterator<Item = &InputFile> {
        self.files.values().chain(&self.stdin).chain(&self.stdout)
    }

    /// Refuses what no program can be given, and files that would not lie in the working folder.
    pub fn check(&self) -> Result<(), TestInputError> {
        if let Some(word) = self.arguments.iter().find(|it| it.as_bytes().contains(&0)) {
            return Err(TestInputError::ZeroInArgument(word.clone()));
        }
        for name in self.files.keys() {
            if !Self::is_file_name(name) {
                return Err(TestInputError::FileName(name.clone()));
            }
            let mut folders = Path::new(name).ancestors().skip(1).map(Path::as_os_str);
            if let Some(folder) = folders.find(|it| self.files.contains_key(*it)) {
                return Err(TestInputError::FileAsFolder(folder.into()));
            }
        }
        Ok(())
    }

    /// Whether `name` leads straight down from the working folder.
    pub fn is_file_name(name: &OsStr) -> bool {
        let is_plain = |part: &[u8]| {
            !matches!(part, b"" | b"." | b"..") && part.len() <= LONGEST_NAME && !part.contains(&0)
        };
        name.len() <= LONGEST_PATH && name.as_bytes().split(|it| *it == b'/').all(is_plain)
    }
}

/// Why no program can be given a test input.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TestInputError {
    #[error("its argument {0:?} has a zero byte, which no argument can hold")]
    ZeroInArgument(OsString),
    #[error(
        "{0:?} cannot name a file in the working folder; use a name such as notes.txt or in/a.c"
    )]
    FileName(OsString),
    #[error("{0:?} is both a file and the folder of another")]
    FileAsFolder(OsString),
}

/// A file of a test, with as much of its status as a replay can reproduce.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputFile {
    pub contents: Vec<u8>,
    pub kind: InputFileKind,
    /// The nine bits of `rwxrwxrwx`.
    pub permissions: u32,
    pub has_second_link: bool,
    /// Seconds since 1970.
    pub accessed: i64,
    pub modified: i64,
}

impl InputFile {
    pub fn is_regular(&self) -> bool {
        self.kind == InputFileKind::Regular
    }

    /// A file as a shell would create it.
    pub fn regular(contents: impl Into<Vec<u8>>) -> Self {
        Self {
            contents: contents.into(),
            kind: InputFileKind::Regular,
            permissions: 0o644,
            has_second_link: false,
            accessed: 0,
            modified: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFileKind {
    Regular,
    /// A symbolic link to a regular file with the contents.
    Link,
    Directory,
    Terminal,
    Pipe,
}

/// The value of one object that was made symbolic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolicObject {
    pub name: Vec<u8>,
    pub bytes: Vec<u8>,
}
