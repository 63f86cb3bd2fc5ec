//! Groups of trials: the rules that choose them, their figures, and what they cover.

mod cluster;
mod column;
mod members;
mod population;
mod reach;
mod rule;
#[cfg(test)]
mod tests;

pub use cluster::ClusterError;
pub(super) use column::ParameterColumn;
pub use members::Members;
pub use population::{GroupFigures, Population};
pub use reach::{Complement, TestPick, TrialPick, fewest_tests};
pub use rule::{GroupRule, MOST_CLUSTERS, RuleError};
