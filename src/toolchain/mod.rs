//! Finding and checking the tools that a campaign runs, and building its target.

mod bitcode;
pub mod build;
mod command;
pub mod compilers;
mod hash;
mod help;
mod klee;
mod shell;
mod space_check;
mod target_options;

pub use bitcode::{BitcodeError, check_is_bitcode};
pub use command::CommandError;
pub use hash::file_hash;
pub use klee::{Klee, KleeProbeError, KleeSource};
pub use shell::{shell_word, shell_words};
pub use space_check::OptionMismatch;
pub use target_options::add_target_options;
