//! What a branch is, sets of branches, and how they are read from a gcov build.

mod branch;
mod cover;
mod format;
mod gcov;
mod line_table;
mod location;
mod meter;
mod scope;
mod set;
mod table;
mod tree;

pub use branch::{Branch, BranchId};
pub use cover::{Pick, greedy_cover};
pub use format::{ENTRY_BLOCK, EXIT_BLOCK};
pub use line_table::{LineTable, LineTableError};
pub use location::{SourceLocation, SourceMismatch, closest_source, source_named};
pub use meter::{
    CounterError, CounterLayout, CounterReader, FlowBlock, FlowExit, FunctionFlow, HiddenCounters,
    InstrumentedFunction, Meter, MeterError, SourceLine,
};
pub use scope::{CoverageScope, ScopeError, ScopeSummary};
pub use set::BranchSet;
pub use table::{BranchTable, NoBranchError};
pub use tree::SourceTree;
