//! Whether two samples differ in how often something happens.

use std::iter;

use statrs::distribution::{ChiSquared, ContinuousCDF};

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Proportion {
    /// At most `total`.
    pub hits: u32,
    pub total: u32,
}

impl Proportion {
    pub fn new(hits: u32, total: u32) -> Self {
        Self { hits, total }
    }

    /// From 0 to 1, and 0 out of nothing.
    pub fn rate(self) -> f64 {
        f64::from(self.hits) / f64::from(self.total.max(1))
    }

    /// The ends of Wilson's 95% interval for the rate.
    pub fn wilson_interval(self) -> [f64; 2] {
        const Z: f64 = 1.959_963_984_540_054;
        let (hits, total) = (f64::from(self.hits), f64::from(self.total));
        let centre = (hits + Z * Z / 2.0) / (total + Z * Z);
        let reach = Z * (hits * (1.0 - self.rate()) + Z * Z / 4.0).sqrt() / (total + Z * Z);
        [
            if self.hits == 0 { 0.0 } else { centre - reach },
            if self.misses() == 0 {
                1.0
            } else {
                centre + reach
            },
        ]
    }

    fn misses(self) -> u32 {
        self.total - self.hits
    }
}

/// The odds of a hit in `a` over those in `b`.
///
/// If one of the four counts is zero, each gains a half (Haldane and Anscombe), so that the ratio
/// is finite.
pub fn odds_ratio(a: Proportion, b: Proportion) -> f64 {
    let counts = [a.hits, a.misses(), b.hits, b.misses()];
    let padding = if counts.contains(&0) { 0.5 } else { 0.0 };
    let [hits_a, misses_a, hits_b, misses_b] = counts.map(|count| f64::from(count) + padding);
    hits_a * misses_b / (misses_a * hits_b)
}

/// Fisher's exact test that the two rates differ.
pub fn fisher_two_sided(a: Proportion, b: Proportion) -> f64 {
    // Rounding must not split tables that are equally likely.
    const TIE: f64 = 1.0 + 1e-9;
    let tables = ContingencyTables::with_margins_of(a, b);
    let observed = tables.weight(a.hits);
    tables.share(observed, |_, weight| weight <= observed * TIE)
}

/// Fisher's exact test that the rate in `a` is greater than that in `b`.
pub fn fisher_greater(a: Proportion, b: Proportion) -> f64 {
    let tables = ContingencyTables::with_margins_of(a, b);
    tables.share(tables.weight(a.hits), |hits, _| hits >= a.hits)
}

/// The same test within strata, each with its own `a` and `b`: the exact form of Mantel and Haenszel's.
pub fn fisher_greater_within(strata: &[(Proportion, Proportion)]) -> f64 {
    // The chance of each number of hits in all the first samples together.
    let mut chances = vec![1.0];
    for (a, b) in strata {
        let tables = ContingencyTables::with_margins_of(*a, *b);
        let floor = f64::MIN_POSITIVE;
        let weights: Vec<_> = tables
            .upwards(floor)
            .chain(tables.downwards(floor).skip(1))
            .collect();
        let all: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let mut sums = vec![0.0; chances.len() + a.total.min(a.hits + b.hits) as usize];
        for (hits, weight) in weights {
            for (sum, chance) in iter::zip(&mut sums[hits as usize..], &chances) {
                *sum += chance * weight / all;
            }
        }
        chances = sums;
    }
    let observed: u32 = strata.iter().map(|(a, _)| a.hits).sum();
    chances[observed as usize..].iter().sum()
}

/// The 2×2 tables that share their margins, each known by the hits in its first sample.
///
/// A table's weight is its probability over that of the likeliest table. Weights follow from one
/// another by a ratio and soon vanish, so a test takes about √n steps and no factorial.
struct ContingencyTables {
    size_a: f64,
    size_b: f64,
    hits: f64,
    likeliest: u32,
}

impl ContingencyTables {
    fn with_margins_of(a: Proportion, b: Proportion) -> Self {
        let (size_a, size_b) = (u64::from(a.total), u64::from(b.total));
        let hits = u64::from(a.hits) + u64::from(b.hits);
        Self {
            size_a: size_a as f64,
            size_b: size_b as f64,
            hits: hits as f64,
            likeliest: ((size_a + 1) * (hits + 1) / (size_a + size_b + 2)) as u32,
        }
    }

    /// The two sides of `weight(hits + 1) / weight(hits)`. One is zero at the last table.
    fn ratio(&self, hits: f64) -> (f64, f64) {
        (
            (self.size_a - hits) * (self.hits - hits),
            (hits + 1.0) * (self.size_b - self.hits + hits + 1.0),
        )
    }

    fn upwards(&self, floor: f64) -> impl Iterator<Item = (u32, f64)> {
        iter::successors(Some((self.likeliest, 1.0)), move |&(hits, weight)| {
            let (above, below) = self.ratio(f64::from(hits));
            Some((hits + 1, weight * (above / below))).filter(|(_, weight)| *weight > floor)
        })
    }

    fn downwards(&self, floor: f64) -> impl Iterator<Item = (u32, f64)> {
        iter::successors(Some((self.likeliest, 1.0)), move |&(hits, weight)| {
            let hits = u32::checked_sub(hits, 1)?;
            let (above, below) = self.ratio(f64::from(hits));
            Some((hits, weight * (below / above))).filter(|(_, weight)| *weight > floor)
        })
    }

    fn weight(&self, hits: u32) -> f64 {
        let steps = hits.abs_diff(self.likeliest) as usize;
        let table = if hits >= self.likeliest {
            self.upwards(f64::MIN_POSITIVE).nth(steps)
        } else {
            self.downwards(f64::MIN_POSITIVE).nth(steps)
        };
        table.map_or(0.0, |(_, weight)| weight)
    }

    /// The probability of the chosen tables, leaving out those too light to show beside `observed`.
    fn share(&self, observed: f64, is_chosen: impl Fn(u32, f64) -> bool) -> f64 {
        let floor = (observed * f64::EPSILON).max(f64::MIN_POSITIVE);
        let (mut chosen, mut all) = (0.0, 0.0);
        for (hits, weight) in self.upwards(floor).chain(self.downwards(floor).skip(1)) {
            all += weight;
            if is_chosen(hits, weight) {
                chosen += weight;
            }
        }
        chosen / all
    }
}

/// The result of Pearson's chi-square test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChiSquare {
    pub statistic: f64,
    pub degrees_of_freedom: u32,
    pub p: f64,
    /// From 0, for the same distribution, to 1, for no category in common.
    pub cramers_v: f64,
    /// Whether Cochran's rule holds: no expected count under 1, and at most a fifth under 5.
    pub reliable: bool,
}

/// Pearson's test, without Yates's correction, on each category's counts in two samples.
///
/// Empty categories are ignored. There is no test with an empty sample or a single category.
pub fn chi_square(categories: &[[u32; 2]]) -> Option<ChiSquare> {
    let seen = || categories.iter().filter(|counts| **counts != [0, 0]);
    let sizes = [0, 1].map(|side| seen().map(|counts| f64::from(counts[side])).sum::<f64>());
    if sizes.contains(&0.0) {
        return None;
    }
    let total = sizes[0] + sizes[1];
    let cells = || {
        seen().flat_map(|counts| {
            let share = f64::from(counts[0] + counts[1]) / total;
            [0, 1].map(|side| (f64::from(counts[side]), share * sizes[side]))
        })
    };
    let statistic: f64 = cells()
        .map(|(observed, expected)| (observed - expected).powi(2) / expected)
        .sum();
    let degrees_of_freedom = seen().count() as u32 - 1;
    let expected_under = |limit| cells().filter(|(_, expected)| *expected < limit).count();
    Some(ChiSquare {
        statistic,
        degrees_of_freedom,
        p: ChiSquared::new(degrees_of_freedom.into())
            .ok()?
            .sf(statistic),
        cramers_v: (statistic / total).sqrt().min(1.0),
        reliable: expected_under(1.0) == 0 && expected_under(5.0) * 5 <= cells().count(),
    })
}
