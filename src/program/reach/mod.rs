//! The copy of the bitcode in which KLEE seeks a line. Nothing here runs a tool.
//!
//! One copy serves all goals of a search, since KLEE takes seconds to link a new one. Each run
//! names its route in a file, which `support.c` reads.

mod entry;
mod flow;
mod library;
mod lines;
mod module;
mod pointer_uses;
mod pruning;
mod shapes;
mod signals;
mod values;

pub use entry::EntryRefusal;
pub use lines::ReachProgram;
pub use module::{ReachModule, ReachStart};
pub use signals::{PLAN_PATH, ReachPlan, ReachSignal, WITNESS_KIND, is_failing_allocation};
pub use values::ValueLayout;
