//! A test and an effect size for each parameter, between two groups.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::groups::{Members, ParameterColumn, Population};
use crate::analytics::stats::{self, Moments, Proportion};
use crate::space::{Condition, Value};

const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// With fewer numbers on a side, Welch's test takes a chance lack of spread for a difference.
const FEWEST_NUMBERS: u32 = 5;

/// How two groups used one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ParameterDifference {
    pub name: String,
    /// The two distributions. A trial with several values of the parameter is in several bins.
    pub bins: Vec<BinCounts>,
    /// The position in `bins` of the one that was tested, or else of the one whose shares of the two
    /// groups differ most. Null if there are no bins.
    #[schema(required)]
    pub telling_bin: Option<usize>,
    /// For a numeric parameter, the mean of the values given; a list counts as its sum.
    #[schema(required)]
    pub mean_a: Option<f64>,
    #[schema(required)]
    pub mean_b: Option<f64>,
    /// Null if all the trials agree, or a group has no trial to test.
    #[schema(required)]
    pub test: Option<DifferenceTest>,
}

/// How many trials of each group used a value, or a range of values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BinCounts {
    pub condition: Condition,
    pub a: u32,
    pub b: u32,
}

/// The evidence that two groups differ in a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DifferenceTest {
    pub statistic: TestStatistic,
    /// The effect size in a word, so that different tests can be read side by side.
    pub magnitude: Magnitude,
    /// Two-sided. Where it is the best of several tests of the parameter, times their number.
    pub p: f64,
    /// Adjusted for the number of parameters, after Benjamini and Hochberg.
    pub adjusted_p: f64,
    /// Whether `adjusted_p` is under 0.05.
    pub significant: bool,
}

/// Which test was made, and the size of the effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "test", rename_all = "snake_case")]
pub enum TestStatistic {
    /// Of the means. Both numbers are positive if the first group's is the greater.
    Welch { t: f64, cohens_d: f64 },
    /// Of the distributions over three or more values.
    ChiSquare { chi_square: f64, cramers_v: f64 },
    /// Of how often one value was used. The ratio is above 1 if the first group used it more.
    Fisher {
        condition: Condition,
        odds_ratio: f64,
    },
}

/// An effect size by Cohen's conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = DifferenceMagnitude)]
pub enum Magnitude {
    Negligible,
    Small,
    Medium,
    Large,
}

impl ParameterDifference {
    pub fn is_significant(&self) -> bool {
        self.test.as_ref().is_some_and(|test| test.significant)
    }
}

impl TestStatistic {
    fn magnitude(&self) -> Magnitude {
        const COHENS_D: [f64; 3] = [0.2, 0.5, 0.8];
        const CRAMERS_V: [f64; 3] = [0.1, 0.3, 0.5];
        // The standard deviation of the logistic distribution turns a log odds ratio into a d.
        const LOGISTIC_DEVIATION: f64 = 1.8138;
        let (size, [small, medium, large]) = match self {
            Self::Welch { cohens_d, .. } => (*cohens_d, COHENS_D),
            Self::ChiSquare { cramers_v, .. } => (*cramers_v, CRAMERS_V),
            Self::Fisher { odds_ratio, .. } => (odds_ratio.ln() / LOGISTIC_DEVIATION, COHENS_D),
        };
        match size.abs() {
            size if size >= large => Magnitude::Large,
            size if size >= medium => Magnitude::Medium,
            size if size >= small => Magnitude::Small,
            _ => Magnitude::Negligible,
        }
    }
}

/// Every parameter of the space, the most significant first.
pub(super) fn differences(
    population: &Population,
    a: &Members,
    b: &Members,
) -> Vec<ParameterDifference> {
    let independent = independent_samples(a, b);
    let mut differences = population
        .parameters()
        .iter()
        .map(|column| {
            let whole = Samples::of(column, a, b);
            let test = match &independent {
                Some([a, b]) => Samples::of(column, a, b).test(),
                None => whole.test(),
            };
            let mean = |side: usize| {
                let moments = whole.moments.map(|both| both[side]);
                moments.filter(|m| m.count() > 0).map(Moments::mean)
            };
            ParameterDifference {
                name: column.name.clone(),
                mean_a: mean(0),
                mean_b: mean(1),
                telling_bin: whole.telling_bin(test.as_ref()),
                bins: whole.bins,
                test,
            }
        })
        .collect_vec();

    let tests = differences.iter_mut().flat_map(|d| &mut d.test);
    let tests = tests.collect_vec();
    let adjusted = stats::benjamini_hochberg(&tests.iter().map(|test| test.p).collect_vec());
    for (test, adjusted_p) in tests.into_iter().zip(adjusted) {
        test.adjusted_p = adjusted_p;
        test.significant = adjusted_p < FALSE_DISCOVERY_RATE;
    }
    let p = |difference: &ParameterDifference| difference.test.as_ref().map_or(2.0, |test| test.p);
    differences.sort_by(|a, b| p(a).total_cmp(&p(b)));
    differences
}

/// The tests need samples with no trial in common, so shared trials stay in the smaller group,
/// and in neither if the sizes are equal. None if the groups already have none in common.
fn independent_samples(a: &Members, b: &Members) -> Option<[Members; 2]> {
    let trimmed = |own: &Members, other: &Members| {
        if own.count() < other.count() {
            own.clone()
        } else {
            own.without(other)
        }
    };
    (a.count_shared(b) > 0).then(|| [trimmed(a, b), trimmed(b, a)])
}

/// One parameter in two groups.
struct Samples {
    sizes: [u32; 2],
    repeated: bool,
    bins: Vec<BinCounts>,
    moments: Option<[Moments; 2]>,
}

/// A test and its p-value.
type ParameterTest = (TestStatistic, f64);

impl Samples {
    fn of(column: &ParameterColumn, a: &Members, b: &Members) -> Self {
        let bins = column.bins.iter().map(|(condition, users)| BinCounts {
            condition: condition.clone(),
            a: users.count_shared(a),
            b: users.count_shared(b),
        });
        Self {
            sizes: [a, b].map(|it| column.active.count_shared(it)),
            repeated: column.repeated,
            bins: bins.collect(),
            moments: column.moments(a).zip(column.moments(b)).map(Into::into),
        }
    }

    fn telling_bin(&self, test: Option<&DifferenceTest>) -> Option<usize> {
        if let Some(TestStatistic::Fisher { condition, .. }) = test.map(|test| &test.statistic) {
            return self.bins.iter().position(|bin| bin.condition == *condition);
        }
        let share = |users, side: usize| Proportion::new(users, self.sizes[side]).rate();
        stats::first_greatest(&self.bins, |bin| {
            Some((share(bin.a, 0) - share(bin.b, 1)).abs())
        })
    }

    fn test(&self) -> Option<DifferenceTest> {
        if self.sizes.contains(&0) {
            return None;
        }
        let candidates = self.candidates();
        let tries = candidates.len() as f64;
        let (statistic, p) = candidates
            .into_iter()
            .min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let p = (p * tries).min(1.0);
        Some(DifferenceTest {
            magnitude: statistic.magnitude(),
            statistic,
            p,
            adjusted_p: p,
            significant: false,
        })
    }

    /// The usual test for the parameter's type where its assumptions hold, or else exact ones.
    fn candidates(&self) -> Vec<ParameterTest> {
        let everyone = self.sizes[0] + self.sizes[1];
        let telling = self
            .bins
            .iter()
            .filter(|bin| (1..everyone).contains(&(bin.a + bin.b)))
            .collect_vec();
        if let [first, second] = telling[..]
            && !self.repeated
            && first.a + first.b + second.a + second.b == everyone
        {
            // Two values are one question. Asking it of the later makes it `true`, not `false`.
            return vec![self.fisher(second)];
        }
        if let Some(welch) = self.welch() {
            // The means know nothing of the trials that left the option out.
            let unset = telling.iter().filter(|bin| {
                bin.condition == Condition::Is(Value::Unset) && bin.a + bin.b >= FEWEST_NUMBERS
            });
            return itertools::chain([welch], unset.map(|bin| self.fisher(bin))).collect();
        }
        match self.chi_square() {
            Some(chi_square) => vec![chi_square],
            None => telling.iter().map(|bin| self.fisher(bin)).collect(),
        }
    }

    fn welch(&self) -> Option<ParameterTest> {
        let is_ample = |m: &Moments| m.count() >= FEWEST_NUMBERS && m.variance() > Some(0.0);
        let [a, b] = self.moments.filter(|both| both.iter().all(is_ample))?;
        let (test, cohens_d) = (stats::welch(a, b)?, stats::cohens_d(a, b)?);
        let t = test.t;
        Some((TestStatistic::Welch { t, cohens_d }, test.p))
    }

    fn chi_square(&self) -> Option<ParameterTest> {
        if self.repeated {
            return None;
        }
        let mut categories = self.bins.iter().map(|bin| [bin.a, bin.b]).collect_vec();
        let binned = |side: usize| categories.iter().map(|counts| counts[side]).sum::<u32>();
        categories.push([0, 1].map(|side| self.sizes[side] - binned(side)));
        let test = stats::chi_square(&categories).filter(|test| test.reliable)?;
        let statistic = TestStatistic::ChiSquare {
            chi_square: test.statistic,
            cramers_v: test.cramers_v,
        };
        Some((statistic, test.p))
    }

    fn fisher(&self, bin: &BinCounts) -> ParameterTest {
        let a = Proportion::new(bin.a, self.sizes[0]);
        let b = Proportion::new(bin.b, self.sizes[1]);
        let statistic = TestStatistic::Fisher {
            condition: bin.condition.clone(),
            odds_ratio: stats::odds_ratio(a, b),
        };
        (statistic, stats::fisher_two_sided(a, b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_telling_bin_is_the_tested_one_or_else_differs_most_in_shares_and_not_counts() {
        let bin = |(value, a, b): (&str, u32, u32)| BinCounts {
            condition: Condition::Is(value.into()),
            a,
            b,
        };
        let samples = Samples {
            sizes: [10, 100],
            repeated: false,
            bins: [("dfs", 2, 50), ("bfs", 8, 10), ("qc", 0, 40)]
                .map(bin)
                .into(),
            moments: None,
        };
        let (statistic, p) = samples.fisher(&samples.bins[2]);
        let test = DifferenceTest {
            magnitude: statistic.magnitude(),
            statistic,
            p,
            adjusted_p: p,
            significant: false,
        };

        assert_eq!(samples.telling_bin(None), Some(1));
        assert_eq!(samples.telling_bin(Some(&test)), Some(2));
    }
}
