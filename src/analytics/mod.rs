//! Pure, seeded functions of a snapshot of trials. Nothing here does I/O or waits.

mod bins;
pub mod campaign_comparison;
mod circumstances;
pub mod code;
pub mod comparison;
pub mod costs;
pub mod difference;
mod distance;
pub mod effects;
pub mod engines;
pub mod failures;
#[cfg(test)]
mod fixtures;
pub mod gaps;
pub mod groups;
mod incidence;
pub mod map;
mod model;
mod novelty;
pub mod progress;
pub mod remedies;
#[cfg(test)]
mod simulation;
mod snapshot;
pub mod stats;
pub mod study;
pub mod suggestions;
pub mod symptoms;
pub mod table;

pub use progress::{Figures, Tally, figures};
pub use snapshot::{NoBranchSets, Snapshot};
