//! Pure, seeded functions of a snapshot of trials. Nothing here does I/O or waits.

mod snapshot;
pub mod stats;

pub use snapshot::{NoBranchSets, Snapshot};
