//! P-values adjusted for the number of tests, in the order they were given.

use itertools::Itertools;

/// Benjamini and Hochberg's adjustment, which bounds the expected share of false findings.
pub fn benjamini_hochberg(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![0.0; p_values.len()];
    let mut lowest = 1.0_f64;
    let rising = (0..p_values.len()).sorted_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    for (rank, test) in rising.enumerate().rev() {
        lowest = lowest.min(p_values[test] * p_values.len() as f64 / (rank + 1) as f64);
        adjusted[test] = lowest;
    }
    adjusted
}

/// Holm's adjustment, which bounds the chance of any false finding.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest = 0.0_f64;
    let rising = (0..p_values.len()).sorted_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    for (rank, test) in rising.enumerate() {
        highest = highest.max(p_values[test] * (p_values.len() - rank) as f64);
        adjusted[test] = highest.min(1.0);
    }
    adjusted
}
