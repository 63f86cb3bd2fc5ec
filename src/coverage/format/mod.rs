//! The notes (`.gcno`) and counters (`.gcda`) that GCC and clang write, read from bytes.
//!
//! Nothing here touches the file system or the rest of the crate, so `.fuzz/` builds it alone.

mod counters;
mod error;
mod flow;
mod listing;
mod notes;
mod words;

pub use counters::Solver;
pub use error::FormatError;
pub use flow::FlowBuffers;
pub use listing::ListedBranch;
pub use notes::{Compiler, ENTRY_BLOCK, EXIT_BLOCK, Notes};
pub use words::Header;
