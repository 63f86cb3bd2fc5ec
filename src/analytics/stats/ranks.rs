//! Comparing two small samples by their ranks, as papers on randomised tools do.

use itertools::Itertools;
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, Normal};

/// Up to this size of the smaller sample, and without ties, the p-value is exact.
const LARGEST_EXACT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MannWhitney {
    /// The pairs in which the first sample's number is greater, with a tie as half.
    pub u: f64,
    /// Two-sided.
    pub p: f64,
    /// Vargha and Delaney's A12: `u` as a share of all pairs.
    pub a12: f64,
}

pub fn mann_whitney(a: &[u32], b: &[u32]) -> Option<MannWhitney> {
    let pairs = (a.len() * b.len()) as f64;
    if pairs == 0.0 {
        return None;
    }
    let wins = a
        .iter()
        .cartesian_product(b)
        .map(|(a, b)| f64::from(a.cmp(b) as i8 + 1) / 2.0);
    let u: f64 = wins.sum();
    let lesser = u.min(pairs - u);
    let ties = a.iter().chain(b).counts().into_values();
    let ties: f64 = ties.map(|count| (count.pow(3) - count) as f64).sum();
    let tail = if ties == 0.0 && a.len().min(b.len()) <= LARGEST_EXACT {
        let ways = arrangements(a.len(), b.len());
        ways[..=lesser as usize].iter().sum::<f64>() / ways.iter().sum::<f64>()
    } else {
        let size = (a.len() + b.len()) as f64;
        let variance = pairs / 12.0 * (size + 1.0 - ties / (size * (size - 1.0)));
        Normal::standard().cdf((lesser + 0.5 - pairs / 2.0) / variance.max(0.0).sqrt())
    };
    Some(MannWhitney {
        u,
        p: (2.0 * tail).min(1.0),
        a12: u / pairs,
    })
}

/// For each U, the orders of the two samples that give it: a Gaussian binomial's coefficients.
fn arrangements(one: usize, other: usize) -> Vec<f64> {
    let (fewer, more) = (one.min(other), one.max(other));
    let mut ways = vec![0.0; fewer * more + 1];
    ways[0] = 1.0;
    for step in 1..=fewer {
        for u in (more + step..ways.len()).rev() {
            ways[u] -= ways[u - more - step];
        }
        for u in step..ways.len() {
            ways[u] += ways[u - step];
        }
    }
    ways
}

/// The narrowest two of a sorted sample that hold the true median with a chance of 95%, and that
/// chance. With fewer than six numbers it is their range, and the chance is lower.
pub fn median_interval(sorted: &[u32]) -> Option<([u32; 2], f64)> {
    let last = sorted.len().checked_sub(1)?;
    let below = Binomial::new(0.5, sorted.len() as u64).ok()?;
    let confidence = |skipped: usize| 1.0 - 2.0 * below.cdf(skipped as u64);
    let skipped = (0..=last / 2)
        .rfind(|it| confidence(*it) >= 0.95)
        .unwrap_or(0);
    Some((
        [sorted[skipped], sorted[last - skipped]],
        confidence(skipped).max(0.0),
    ))
}

/// The greatest number has rank 1, and equal ones share the mean of their ranks.
pub fn ranks_from_top(numbers: &[f64]) -> Vec<f64> {
    let count = numbers.len() as f64;
    let shares = percentile_ranks(numbers).into_iter();
    shares
        .map(|share| (2.0 * count * (1.0 - share) + 1.0).round() / 2.0)
        .collect()
}

/// Friedman's p-value for treatments that differ, from the ranks of three or more in each block.
pub fn friedman(blocks: &[Vec<f64>]) -> Option<f64> {
    let treatments = blocks.first().map(Vec::len).filter(|it| *it >= 3)?;
    let (middle, freedom) = ((treatments + 1) as f64 / 2.0, (treatments - 1) as f64);
    let lead = |treatment: usize| blocks.iter().map(|it| it[treatment] - middle).sum::<f64>();
    let between: f64 = (0..treatments).map(|it| lead(it).powi(2)).sum();
    let within: f64 = blocks
        .iter()
        .flatten()
        .map(|it| (it - middle).powi(2))
        .sum();
    let distribution = ChiSquared::new(freedom).ok()?;
    (within > 0.0).then(|| distribution.sf(freedom * between / within))
}

/// The position of the item with the greatest score, and of the earliest among equals.
pub fn first_greatest<T>(items: &[T], score: impl Fn(&T) -> Option<f64>) -> Option<usize> {
    let scores = items.iter().enumerate();
    scores
        .filter_map(|(position, item)| Some((position, score(item)?)))
        .min_by(|(_, a), (_, b)| b.total_cmp(a))
        .map(|(position, _)| position)
}

/// For each number, the share of them all that is lower, with the equal ones as half.
pub fn percentile_ranks(numbers: &[f64]) -> Vec<f64> {
    let sorted = numbers
        .iter()
        .sorted_by(|a, b| a.total_cmp(b))
        .collect_vec();
    let rank = |number| {
        let lower = sorted.partition_point(|other| *other < number);
        let not_higher = sorted.partition_point(|other| *other <= number);
        (lower + not_higher) as f64 / (2 * numbers.len()) as f64
    };
    numbers.iter().map(rank).collect()
}
