//! Where in the source two groups differ: by file, function, line and branch.

mod forks;
mod lines;
mod ranking;
#[cfg(test)]
mod tests;

pub use forks::{HotSpot, hot_spots};
pub use lines::{BranchHits, CodeOwner, LineHits, line_hits, trials_at_line};
pub use ranking::{FileDifference, FunctionDifference, RegionHits, rank_files};
