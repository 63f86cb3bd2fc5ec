//! The conventions by which KLEE's POSIX runtime turns words and objects into a program's input.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use crate::model::SymbolicObject;

pub(super) const STDOUT_BYTES: usize = 1024;
pub(super) const MOST_FILES: usize = (u8::MAX - b'A') as usize;
/// The object that only KLEE 2 writes, between the runtime's and the harness's.
pub const KLEE_2_MARK: &[u8] = b"model_version";

pub fn klee_2_mark() -> SymbolicObject {
    SymbolicObject {
        name: KLEE_2_MARK.into(),
        bytes: 1_u32.to_ne_bytes().into(),
    }
}
/// The object in which the driver of a fuzz entry point has KLEE choose how many bytes at the end of
/// standard input are no part of the test.
pub(super) const UNUSED_STDIN: &[u8] = b"kleetune_unused_stdin";

/// A word that the runtime acts on, and does not pass to the program.
pub(super) enum RuntimeOption {
    SymArg,
    SymArgs,
    SymFiles,
    SymStdin,
    SymStdout,
    MaxFail,
    FdFail,
    SaveAllWrites,
    BoutFile,
}

impl RuntimeOption {
    pub fn parse(word: &[u8]) -> Option<Self> {
        Some(
            match word.strip_prefix(b"--").or(word.strip_prefix(b"-"))? {
                b"sym-arg" => Self::SymArg,
                b"sym-args" => Self::SymArgs,
                b"sym-files" => Self::SymFiles,
                b"sym-stdin" => Self::SymStdin,
                b"sym-stdout" => Self::SymStdout,
                b"max-fail" => Self::MaxFail,
                b"fd-fail" => Self::FdFail,
                b"save-all-writes" => Self::SaveAllWrites,
                b"bout-file" => Self::BoutFile,
                _ => return None,
            },
        )
    }
}

/// `A`, `B` and so on: one byte each.
pub fn file_names() -> impl Iterator<Item = OsString> {
    (b'A'..u8::MAX).map(|name| OsString::from_vec(vec![name]))
}

/// The argument that a program gets for `word`.
pub(super) fn argument_from(mut word: Vec<u8>, as_klee_replay: bool) -> OsString {
    if let Some(end) = word.iter().position(|&byte| byte == 0) {
        word.truncate(end);
    }
    // klee-replay reads `A` and any one byte as the file `A`, and the numbers must match its own.
    if as_klee_replay && let [b'A', _] = word[..] {
        word.pop();
    }
    OsString::from_vec(word)
}
