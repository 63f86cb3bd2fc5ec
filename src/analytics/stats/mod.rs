//! Significance tests, effect sizes, intervals, and corrections for multiple testing.
//!
//! Each gives the same numbers as its namesake in SciPy. Where SciPy would give NaN or infinity,
//! which JSON cannot hold, there is no result.

mod correction;
mod counts;
mod means;
mod ranks;
#[cfg(test)]
mod tests;

pub use correction::{benjamini_hochberg, holm};
pub use counts::{
    ChiSquare, Proportion, chi_square, fisher_greater, fisher_greater_within, fisher_two_sided,
    odds_ratio,
};
pub use means::{Moments, Welch, cohens_d, welch, welch_interval};
pub use ranks::{
    MannWhitney, first_greatest, friedman, mann_whitney, median_interval, percentile_ranks,
    ranks_from_top,
};
