//! The notes (`.gcno`) and counters (`.gcda`) that GCC and clang write, read from bytes.
//!
//! Nothing here touches the file system or the rest of the crate, so `.fuzz/` builds it alone.

mod counters;
mod flow;
mod listing;
mod notes;
mod words;

pub use counters::Solver;
pub use listing::Listed;
pub use notes::{Compiler, Notes};
pub use words::Header;

/// Why notes or counters cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("it is cut short")]
    Truncated,
    #[error("it is corrupt ({0})")]
    Corrupt(&'static str),
    #[error("it comes from another build ({0})")]
    OtherBuild(&'static str),
    #[error("its format is unknown")]
    UnknownVersion,
}
