//! The parts of a test input that KLEE's runtime has no form for, as objects with reserved names.
//!
//! KLEE's files are named `A`, `B` and so on, have one size and are never empty. A user's are not.
//! Such a file is one object, its contents followed by its `stat`. Only kleetune reads these.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::runtime::{STDOUT_BYTES, UNUSED_STDIN, argument_from, file_names};
use crate::model::{InputFile, TestInput};

const FILE_PREFIX: &[u8] = b"kleetune_file:";
const STDIN: &[u8] = b"kleetune_stdin";
const STDOUT: &[u8] = b"kleetune_stdout";
const WHOLE_ARGUMENTS: &[u8] = b"kleetune_whole_arguments";

/// What an object with a reserved name stands for.
#[derive(PartialEq, Eq)]
pub(super) enum ExtensionObject {
    File(OsString),
    Stdin,
    Stdout,
    /// It is empty, and says that no argument is cut as klee-replay would cut it.
    WholeArguments,
}

impl ExtensionObject {
    pub fn named(name: &[u8]) -> Option<Self> {
        match name {
            STDIN => Some(Self::Stdin),
            STDOUT => Some(Self::Stdout),
            WHOLE_ARGUMENTS => Some(Self::WholeArguments),
            _ => name
                .strip_prefix(FILE_PREFIX)
                .map(|file| Self::File(OsStr::from_bytes(file).into())),
        }
    }

    pub fn name(&self) -> Vec<u8> {
        match self {
            Self::File(name) => [FILE_PREFIX, name.as_bytes()].concat(),
            Self::Stdin => STDIN.into(),
            Self::Stdout => STDOUT.into(),
            Self::WholeArguments => WHOLE_ARGUMENTS.into(),
        }
    }
}

pub(super) fn is_reserved(name: &[u8]) -> bool {
    name == UNUSED_STDIN || ExtensionObject::named(name).is_some()
}

/// Which parts of an input have a form that KLEE and klee-replay know.
pub(super) struct StockParts {
    pub arguments: bool,
    pub files: bool,
    pub stdin: bool,
    pub stdout: bool,
}

impl StockParts {
    pub fn of(input: &TestInput) -> Self {
        let size = |file: &InputFile| file.contents.len();
        let first_size = input.files.values().next().map(size);
        let is_whole = |word: &OsString| argument_from(word.as_bytes().into(), true) == *word;
        let stock_names = file_names().take(input.files.len());
        Self {
            arguments: input.arguments.iter().all(is_whole),
            files: first_size != Some(0)
                && input.files.values().all(|it| Some(size(it)) == first_size)
                && input.files.keys().cloned().eq(stock_names),
            stdin: input.stdin.iter().all(|it| size(it) > 0),
            stdout: input.stdout.iter().all(|it| size(it) == STDOUT_BYTES),
        }
    }
}

/// Whether klee-replay would make `input` of its `.ktest` file, and not just a part of it.
pub fn fits_klee_replay(input: &TestInput) -> bool {
    let parts = StockParts::of(input);
    parts.arguments && parts.files && parts.stdin && parts.stdout
}
