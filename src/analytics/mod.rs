//! Pure, seeded functions of a snapshot of trials. Nothing here does I/O or waits.

#[cfg(test)]
mod fixtures;
mod incidence;
pub mod progress;
mod snapshot;
pub mod stats;

pub use progress::{Figures, figures};
pub use snapshot::{NoBranchSets, Snapshot};
