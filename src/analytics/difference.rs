//! How much more Acc some runs reach than others, and whether chance could have done that.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::stats::{Moments, welch_interval};

/// Branches come in clumps, so two runs a side often agree with each other by luck.
pub const FEWEST_REPEATS: usize = 3;

/// The draft's mean Acc less the control's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AccDifference {
    pub mean: f64,
    /// Null until there is a verdict.
    #[schema(required)]
    pub interval: Option<AccInterval>,
}

/// Welch's 95% interval, widened to whole branches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AccInterval {
    pub low: f64,
    pub high: f64,
}

impl AccDifference {
    /// None if a side has no run. It has no interval with fewer than [`FEWEST_REPEATS`] on a side.
    pub fn between(draft: &[u32], control: &[u32]) -> Option<Self> {
        let fewest = draft.len().min(control.len());
        let [draft, control] = [draft, control].map(sample);
        let interval = welch_interval(draft, control).filter(|_| fewest >= FEWEST_REPEATS);
        (fewest > 0).then(|| Self {
            mean: draft.mean() - control.mean(),
            interval: interval.map(|[low, high]| AccInterval {
                low: low.floor(),
                high: high.ceil(),
            }),
        })
    }
}

/// Runs that all agree are taken to differ by a branch, or the interval would have no width.
fn sample(acc: &[u32]) -> Moments {
    let runs = Moments::from_iter(acc.iter().copied().map(f64::from));
    let variance = runs.variance().unwrap_or(0.0).max(1.0);
    Moments::from_summary(runs.count(), runs.mean(), variance)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    fn interval(draft: &[u32], control: &[u32]) -> Option<(f64, f64)> {
        let interval = AccDifference::between(draft, control)?.interval?;
        Some((interval.low, interval.high))
    }

    #[test]
    fn the_interval_is_welchs_and_needs_three_runs_a_side() {
        // Both deviations are 10, so there are 4 degrees of freedom: 100 ± 2.776 × 8.165.
        assert_eq!(
            interval(&[490, 500, 510], &[390, 400, 410]),
            Some((77.0, 123.0))
        );
        assert_eq!(interval(&[490, 500], &[390, 400, 410]), None);
        assert_eq!(interval(&[41; 3], &[40; 3]), Some((-2.0, 4.0)));
    }

    #[test]
    fn equal_sides_seem_to_differ_in_one_experiment_of_twenty_at_most() {
        let rng = &mut Pcg64::seed_from_u64(1);
        for chance_of_clump in [0.0, 0.1, 0.5] {
            let mut run =
                |_| rng.random_range(400..420) + 150 * u32::from(rng.random_bool(chance_of_clump));
            let alarms = (0..600).filter(|_| {
                let [draft, control] = [(); 2].map(|()| [(); 3].map(&mut run));
                interval(&draft, &control).is_some_and(|(low, high)| low > 0.0 || high < 0.0)
            });
            assert!(alarms.count() <= 30, "{chance_of_clump}");
        }
    }
}
