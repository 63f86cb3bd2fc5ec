//! All that one test gives the target, whoever made the test.

use std::collections::BTreeMap;
use std::ffi::OsString;

/// The input of one test. A [`KTest`](super::ktest::KTest) is one encoding of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestInput {
    /// Without the program's name.
    pub arguments: Vec<OsString>,
    /// The files in the target's working folder, by name.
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
