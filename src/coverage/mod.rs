//! What a branch is, sets of branches, and how they are read from a gcov build.

mod branch;
mod cover;
mod format;
mod gcov;
mod location;
mod meter;
mod scope;
mod set;
mod table;
mod tree;

pub use branch::{Branch, BranchId};
pub use cover::{Pick, greedy_cover};
pub use format::{ENTRY_BLOCK, EXIT_BLOCK};
pub use location::SourceLocation;
pub use meter::{
    CounterError, CounterLayout, CounterReader, FlowBlock, FlowExit, FunctionFlow, HiddenCounters,
    InstrumentedFunction, Meter, MeterError, SourceLine,
};
pub use scope::{CoverageScope, ScopeError, ScopeSummary};
pub use set::BranchSet;
pub use table::{BranchTable, NoBranchError};
pub use tree::SourceTree;
