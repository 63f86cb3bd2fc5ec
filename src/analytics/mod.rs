//! Pure, seeded functions of a snapshot of trials. Nothing here does I/O or waits.

pub mod code;
pub mod comparison;
mod distance;
#[cfg(test)]
mod fixtures;
pub mod groups;
mod incidence;
pub mod map;
pub mod progress;
mod snapshot;
pub mod stats;

pub use progress::{Figures, figures};
pub use snapshot::{NoBranchSets, Snapshot};
