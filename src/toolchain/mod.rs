//! Finding and checking the tools that a campaign runs.

mod bitcode;
mod command;
mod hash;
mod klee;
mod options;
mod shell;
mod space_check;

pub use bitcode::BitcodeError;
pub use command::CommandError;
pub use hash::file_hash;
pub use klee::{Klee, ProbeError};
pub use options::{KleeOption, KleeOptions, OptionKind};
pub use shell::{shell_word, shell_words};
