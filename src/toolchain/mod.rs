//! Finding and checking the tools that a campaign runs, and building its target.

pub mod build;
mod command;
pub mod compilers;
mod engine_fit;
mod engines;
mod hash;
mod help;
mod klee;
mod klee_headers;
mod remedies;
mod same_program;
mod shell;
mod space_check;
mod target_options;
mod unread_inputs;

pub use command::CommandError;
pub use engines::{EngineError, Engines, WorkingEngine, with_full_path};
pub use hash::file_hash;
pub use klee::{Klee, KleeProbeError, KleeSource};
pub use klee_headers::klee_headers;
pub use remedies::{BitcodeEditor, RemedyError};
pub use same_program::{DifferentPrograms, check_same_program};
pub use shell::{shell_word, shell_words};
pub use space_check::OptionMismatch;
pub use target_options::add_target_options;
pub use unread_inputs::drop_unread_inputs;
