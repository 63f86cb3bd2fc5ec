//! What is known of KLEE: its options, its command line, its log and its output folder.

mod arguments;
mod backtrace;
pub mod command;
pub mod log;
mod options;
pub mod output;
pub mod reports;
mod sources;
mod spec;
pub mod stats;

pub use arguments::KleeArguments;
pub use options::{KleeOption, KleeOptions, OptionKind};
pub use spec::KleeSpec;
