//! How two groups of trials differ, in their parameters and in the branches they cover.

mod branches;
mod matrix;
mod parameters;
#[cfg(test)]
mod tests;

pub use branches::{BranchComparison, BranchLocations};
pub use matrix::{GroupPair, pairs};
pub use parameters::{BinCounts, DifferenceTest, Magnitude, ParameterDifference, TestStatistic};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::groups::{GroupFigures, Members, Population};

/// Two groups side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GroupComparison {
    pub a: GroupFigures,
    pub b: GroupFigures,
    /// The two as one group.
    pub merged: GroupFigures,
    /// The trials in both. The tests count them for the smaller group only.
    pub shared_trials: u32,
    /// What merging adds to the greater Acc. Null without branch sets.
    #[schema(required)]
    pub complementarity: Option<u32>,
    /// The most significant first.
    pub parameters: Vec<ParameterDifference>,
    /// Null without branch sets.
    #[schema(required)]
    pub branches: Option<BranchComparison>,
}

pub fn compare(population: &Population, a: &Members, b: &Members) -> GroupComparison {
    let (parameters, branches) = rayon::join(
        || parameters::differences(population, a, b),
        || BranchComparison::new(population, a, b).ok(),
    );
    GroupComparison {
        a: population.figures(a),
        b: population.figures(b),
        merged: population.figures(&a.union(b)),
        shared_trials: a.count_shared(b),
        complementarity: branches
            .as_ref()
            .map(|branches| branches.only_a.min(branches.only_b)),
        parameters,
        branches,
    }
}
