//! Where in the source two groups differ: by file, function, line and branch.

mod forks;
mod lines;
mod ranking;
#[cfg(test)]
mod tests;

pub use forks::{HotSpot, hot_spots};
pub use lines::{
    BranchHits, BranchReach, LineHits, LineReach, ReachingTest, line_hits, line_reach,
};
pub use ranking::{FileDifference, FunctionDifference, RegionHits, rank_files};
