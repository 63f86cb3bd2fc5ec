//! The stretches of bytes that make up a test input.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use itertools::Itertools;

use crate::model::{InputFile, InputFileKind, TestInput};

/// Each argument, then the contents of each file, of standard input and of each object.
pub(super) fn all_bytes(input: &TestInput) -> impl Iterator<Item = &[u8]> {
    let arguments = input.arguments.iter().map(|word| word.as_bytes());
    let files = input.all_files().map(|file| &file.contents[..]);
    arguments
        .chain(files)
        .chain(input.objects.iter().map(|it| &it.bytes[..]))
}

pub(super) fn size_of_input(input: &TestInput) -> usize {
    all_bytes(input).map(|bytes| bytes.len() + 1).sum()
}

/// The positions of all arguments but the fixed ones. A further copy of one of those is free.
pub(super) fn free_arguments(input: &TestInput, fixed: &[String]) -> Vec<usize> {
    let mut unseen = fixed.iter().collect_vec();
    let is_free = |argument: &OsString| {
        let position = unseen.iter().position(|it| it.as_str() == argument);
        position.map(|it| unseen.swap_remove(it)).is_none()
    };
    input.arguments.iter().positions(is_free).collect()
}

/// Without the zeros that no argument can hold.
pub(super) fn argument_of(mut bytes: Vec<u8>) -> OsString {
    bytes.retain(|byte| *byte != 0);
    OsString::from_vec(bytes)
}

/// With ordinary files in the place of the solver's terminals, pipes and odd modes, which are slow to
/// make or cannot be read.
pub(super) fn plain(mut input: TestInput) -> TestInput {
    input.stdout = None;
    input
        .files
        .retain(|_, file| file.kind != InputFileKind::Directory);
    for file in input.files.values_mut().chain(&mut input.stdin) {
        *file = InputFile::regular(std::mem::take(&mut file.contents));
    }
    input
}
