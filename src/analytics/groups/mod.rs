//! Groups of trials: the rules that choose them, their figures, and what they cover.

mod cluster;
mod column;
mod population;
mod reach;
mod rule;
#[cfg(test)]
mod tests;

pub use cluster::{ClusterError, MOST_CLUSTERS};
pub(super) use column::ParameterColumn;
pub use population::{GroupFigures, Members, Population};
pub use reach::{Complement, TestPick, TrialPick, fewest_tests};
pub use rule::{GroupRule, RuleError};
