//! What a parameter's name says about it.

use crate::space::{Kind, SEED_FILE};

pub(super) const ARG: &str = "arg";
pub(super) const SYM_ARG: &str = "sym-arg";
pub(super) const SYM_ARGS: &str = "sym-args";
pub(super) const SYM_FILES: &str = "sym-files";
pub(super) const SYM_FILES_COUNT: &str = "sym-files-1";
pub(super) const SYM_FILES_SIZE: &str = "sym-files-2";
pub(super) const SYM_STDIN: &str = "sym-stdin";
pub(super) const SYM_STDOUT: &str = "sym-stdout";

/// The inputs of the target, which are not options of KLEE.
pub(super) const SYMBOLIC_INPUTS: [&str; 7] = [
    SYM_ARG,
    SYM_ARGS,
    SYM_FILES,
    SYM_FILES_COUNT,
    SYM_FILES_SIZE,
    SYM_STDIN,
    SYM_STDOUT,
];

/// The kind that a parameter has whatever its values look like.
pub(super) fn conventional_kind(name: &str) -> Option<Kind> {
    match name {
        ARG | SYM_ARGS | SYM_FILES | SEED_FILE => Some(Kind::Categorical),
        SYM_ARG | SYM_STDIN | SYM_FILES_COUNT | SYM_FILES_SIZE => Some(Kind::Integer),
        SYM_STDOUT => Some(Kind::Boolean),
        _ => None,
    }
}

/// Whether KLEE takes the option's number as seconds.
pub(super) fn is_duration(name: &str) -> bool {
    name.ends_with("-time") || name.ends_with("-interval")
}

/// A name less what varies when people type it: case, spacing and leading dashes.
pub(super) fn key(name: &str) -> String {
    let words = name
        .split(|letter: char| letter.is_whitespace() || matches!(letter, '-' | '_' | '\''))
        .filter(|word| !word.is_empty());
    itertools::join(words, "-").to_lowercase()
}
