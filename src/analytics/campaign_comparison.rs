//! Campaigns side by side, each over its repeats: what a tuner's author needs for a paper.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::progress::Progress;
use super::stats::{MannWhitney, mann_whitney};
use crate::coverage::ScopeSummary;
use crate::model::{AccByOrigin, BranchOrigin};

/// The points of a curve, at most.
const STEPS: u32 = 200;
/// A run with less than this share of the time ended early.
pub const ENOUGH_TIME: f64 = 0.9;

/// What the runs are given equally much of.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
#[schema(as = ContestUnit)]
pub enum Unit {
    Seconds,
    Trials,
}

/// One campaign's Acc, as the steps at which it rose.
#[derive(Clone, Debug)]
pub struct AccCurve {
    pub campaign: String,
    steps: Vec<(f64, AccByOrigin)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Contest)]
pub struct CampaignComparison {
    pub unit: Unit,
    /// Where the runs are compared. What a run found later does not count.
    pub at: f64,
    /// Where the curves have their points, from 0 to `at`.
    pub steps: Vec<f64>,
    pub arms: Vec<Arm>,
    /// Each arm against each later one.
    pub pairs: Vec<ArmPair>,
    /// The source files that all of them count. Null if that is every file, or if they differ.
    #[schema(required)]
    pub scope: Option<ScopeSummary>,
    /// Reasons to doubt that the comparison is fair.
    pub notices: Vec<String>,
}

/// A campaign with its repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ContestArm)]
pub struct Arm {
    pub name: String,
    pub campaigns: Vec<String>,
    /// The Acc of each of them.
    pub acc: Vec<u32>,
    /// The origins of each Acc.
    #[serde(default)]
    #[schema(required)]
    pub acc_by_origin: Vec<AccByOrigin>,
    /// The median of each origin, in words. Null if every branch is KLEE's.
    #[serde(default)]
    #[schema(required)]
    pub origins: Option<String>,
    /// Whether any of them ran mutation, with or without a gain.
    #[serde(default)]
    #[schema(required)]
    pub had_mutation: bool,
    #[serde(flatten)]
    pub spread: Spread,
    pub curve: Vec<Spread>,
}

/// Of Acc over an arm's runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = AccSpread)]
pub struct Spread {
    pub min: u32,
    pub median: f64,
    pub max: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ArmPair {
    pub a: String,
    pub b: String,
    /// The median of `a` over that of `b`. Null if the latter is 0.
    #[schema(required)]
    pub ratio: Option<f64>,
    /// Mann-Whitney's U of `a`.
    pub u: f64,
    /// Its two-sided p-value, not corrected for the number of pairs.
    pub p: f64,
    /// The chance that a run of `a` beats one of `b`, with a tie as half.
    pub a12: f64,
}

impl ArmPair {
    /// Of two arms by their names and their runs' Acc. None if either has no run.
    pub(super) fn of((a, of_a): (&str, &[u32]), (b, of_b): (&str, &[u32])) -> Option<Self> {
        let MannWhitney { u, p, a12 } = mann_whitney(of_a, of_b)?;
        let [over, under] = [of_a, of_b].map(|acc| Spread::of(acc.to_vec()).median);
        Some(Self {
            a: a.to_owned(),
            b: b.to_owned(),
            ratio: (under > 0.0).then(|| over / under),
            u,
            p,
            a12,
        })
    }
}

impl AccCurve {
    /// Absent for an import that does not say how its Acc grew in this unit.
    pub fn of(campaign: &str, progress: &Progress, unit: Unit) -> Option<Self> {
        let steps = match unit {
            Unit::Seconds => {
                let curve = progress.by_time.as_ref()?;
                let acc = with_origins(&curve.acc, curve.acc_by_origin.as_deref());
                curve.seconds.iter().copied().zip(acc).collect()
            }
            Unit::Trials => {
                let curve = &progress.by_trial;
                let acc = with_origins(curve.acc.as_ref()?, curve.acc_by_origin.as_deref());
                (1..).map(f64::from).zip(acc).collect()
            }
        };
        Some(Self {
            campaign: campaign.to_owned(),
            steps,
        })
    }

    fn end(&self) -> f64 {
        self.steps.last().map_or(0.0, |(end, _)| *end)
    }

    fn acc_at(&self, moment: f64) -> AccByOrigin {
        let reached = &self.steps[..self.steps.partition_point(|(step, _)| *step <= moment)];
        reached.last().map(|(_, acc)| *acc).unwrap_or_default()
    }
}

fn with_origins(acc: &[u32], origins: Option<&[AccByOrigin]>) -> Vec<AccByOrigin> {
    let all_klees = || acc.iter().copied().map(AccByOrigin::of_klee).collect();
    origins.map_or_else(all_klees, Vec::from)
}

pub(super) fn median_origins(runs: &[AccByOrigin]) -> Option<String> {
    let median = |origin| Spread::of(runs.iter().map(|acc| acc.of(origin)).collect()).median;
    let is_shown = |origin: &BranchOrigin| {
        *origin == BranchOrigin::Klee || runs.iter().any(|acc| acc.of(*origin) > 0)
    };
    let origins = BranchOrigin::ALL.into_iter().filter(is_shown);
    let mut medians = origins.map(|origin| format!("{origin} {}", median(origin)));
    let is_mixed = runs.iter().any(|acc| acc.is_mixed());
    is_mixed.then(|| medians.join(", "))
}

/// Compares the arms, none of them empty, at `at` or else where the shortest run ends.
pub fn compare_campaigns(
    arms: &[(String, Vec<AccCurve>)],
    unit: Unit,
    at: Option<f64>,
) -> CampaignComparison {
    let runs = || arms.iter().flat_map(|(_, runs)| runs);
    let at = at
        .or_else(|| runs().map(AccCurve::end).reduce(f64::min))
        .unwrap_or_default();
    let mut steps = (0..STEPS)
        .map(|step| at * f64::from(step) / f64::from(STEPS))
        .chain([at])
        .collect_vec();
    if unit == Unit::Trials {
        steps = steps.into_iter().map(f64::floor).dedup().collect();
    }
    let short = runs()
        .filter(|run| run.end() < ENOUGH_TIME * at)
        .map(|run| &run.campaign)
        .join(", ");
    let arms = arms.iter().map(|(name, runs)| {
        let acc_at = |moment| {
            runs.iter()
                .map(|run| run.acc_at(moment).total())
                .collect_vec()
        };
        let acc_by_origin = runs.iter().map(|run| run.acc_at(at)).collect_vec();
        Arm {
            name: name.clone(),
            campaigns: runs.iter().map(|run| run.campaign.clone()).collect(),
            acc: acc_at(at),
            had_mutation: false,
            origins: median_origins(&acc_by_origin),
            acc_by_origin,
            spread: Spread::of(acc_at(at)),
            curve: steps.iter().map(|step| Spread::of(acc_at(*step))).collect(),
        }
    });
    let arms = arms.collect_vec();
    let pairs = arms.iter().array_combinations();
    let pairs = pairs.filter_map(|[a, b]| ArmPair::of((&a.name, &a.acc), (&b.name, &b.acc)));
    let mixed = arms.iter().filter_map(|arm| {
        let (name, origins) = (&arm.name, arm.origins.as_ref()?);
        Some(format!("the Acc of {name} is not all KLEE's: {origins}"))
    });
    let short = (!short.is_empty()).then(|| format!("these ended well before that point: {short}"));
    CampaignComparison {
        notices: short.into_iter().chain(mixed).collect(),
        unit,
        at,
        steps,
        pairs: pairs.collect(),
        arms,
        scope: None,
    }
}

impl Spread {
    pub(super) fn of(mut acc: Vec<u32>) -> Self {
        acc.sort_unstable();
        let last = acc.len() - 1;
        Self {
            min: acc[0],
            median: f64::midpoint(acc[last / 2].into(), acc[acc.len() / 2].into()),
            max: acc[last],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arm(name: &str, runs: &[&[(f64, u32)]]) -> (String, Vec<AccCurve>) {
        let run = |steps: &&[_]| AccCurve {
            campaign: name.to_owned(),
            steps: steps
                .iter()
                .map(|&(at, acc)| (at, AccByOrigin::of_klee(acc)))
                .collect(),
        };
        (name.to_owned(), runs.iter().map(run).collect())
    }

    #[test]
    fn runs_are_compared_where_the_shortest_ends() {
        let arms = [
            arm(
                "long",
                &[&[(5.0, 10), (11.0, 900)], &[(9.0, 30), (20.0, 30)]],
            ),
            arm("short", &[&[(2.0, 4), (10.0, 5)]]),
        ];

        let CampaignComparison {
            at,
            arms,
            pairs,
            notices,
            ..
        } = compare_campaigns(&arms, Unit::Seconds, None);

        assert_eq!(
            (at, &arms[0].acc[..], arms[0].spread.median),
            (10.0, &[10, 30][..], 20.0)
        );
        assert_eq!(
            arms[0].curve[100],
            Spread {
                min: 0,
                median: 5.0,
                max: 10
            }
        );
        assert_eq!((pairs[0].ratio, pairs[0].a12), (Some(4.0), 1.0));
        assert!(notices.is_empty());
    }

    #[test]
    fn a_run_that_ended_early_is_named() {
        let arms = [arm("brief", &[&[(2.0, 4)]]), arm("whole", &[&[(99.0, 4)]])];
        let notices = compare_campaigns(&arms, Unit::Seconds, Some(100.0)).notices;
        assert_eq!(notices, ["these ended well before that point: brief"]);
    }
}
