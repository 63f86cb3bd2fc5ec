//! What a branch is, sets of branches, and how they are read from a gcov build.

mod branch;
mod cover;
mod format;
mod gcov;
mod location;
mod meter;
mod set;
mod table;

pub use branch::{Branch, BranchId};
pub use cover::{Pick, greedy_cover};
pub use location::SourceLocation;
pub use meter::{CounterError, InstrumentedFunction, Meter, MeterError};
pub use set::BranchSet;
pub use table::{BranchTable, NoBranchError};
