//! The arms of a study, side by side on one program.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::CountedRun;
use crate::analytics::campaign_comparison::{ArmPair, Spread, median_origins};
use crate::analytics::stats::{holm, median_interval};
use crate::coverage::BranchSet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProgramResult {
    pub name: String,
    /// The source files that count, in words.
    pub scope: String,
    /// Those with a run that counts.
    pub arms: Vec<ArmResult>,
    /// Each arm against each later one.
    pub pairs: Vec<CorrectedPair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ArmResult {
    pub name: String,
    /// Its runs that count.
    pub campaigns: Vec<String>,
    /// The Acc of each.
    pub acc: Vec<u32>,
    pub median: f64,
    /// The median's interval goes from here to `high`.
    pub low: u32,
    pub high: u32,
    /// The chance that such an interval holds the true median: 0.95 or more from six runs on.
    pub confidence: f64,
    /// The median of each origin, in words. Null if every branch is KLEE's.
    #[schema(required)]
    pub origins: Option<String>,
    /// The branches that some run of this arm covered, and no run of another. Null if the runs
    /// differ in their builds or scopes.
    #[schema(required)]
    pub unique_branches: Option<u32>,
    /// At how many places any of its runs found a bug.
    pub bugs: u32,
    /// Those at which no other arm did.
    pub unique_bugs: Vec<String>,
    /// Acc at each of the study's steps.
    pub curve: Vec<Spread>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CorrectedPair {
    #[serde(flatten)]
    pub pair: ArmPair,
    /// `p` with Holm's correction for all the pairs of this program.
    pub p_corrected: f64,
}

impl ProgramResult {
    /// None if no run is of this program.
    pub fn of(name: &str, arms: &[String], runs: &[CountedRun]) -> Option<Self> {
        let own = runs
            .iter()
            .filter(|it| it.slot.program == name)
            .collect_vec();
        let is_one_build = own
            .iter()
            .map(|it| (&it.binary_hash, &it.scope))
            .all_equal();
        let result = |arm: &String| {
            let (mut its, others): (Vec<_>, Vec<_>) =
                own.iter().partition(|it| it.slot.arm == *arm);
            its.sort_by_key(|it: &&CountedRun| it.slot.repeat);
            ArmResult::of(arm, &its, &others, is_one_build)
        };
        let arms = arms.iter().filter_map(result).collect_vec();
        let pairs = arms.iter().array_combinations();
        let pairs = pairs
            .filter_map(|[a, b]| ArmPair::of((&a.name, &a.acc), (&b.name, &b.acc)))
            .collect_vec();
        let corrected = holm(&pairs.iter().map(|it| it.p).collect_vec());
        let pairs = pairs.into_iter().zip(corrected);
        let scopes = own
            .iter()
            .map(|it| it.scope.as_deref().unwrap_or("all files"));
        (!arms.is_empty()).then(|| Self {
            name: name.to_owned(),
            scope: scopes.unique().join("; "),
            pairs: pairs
                .map(|(pair, p_corrected)| CorrectedPair { pair, p_corrected })
                .collect(),
            arms,
        })
    }

    pub fn arm(&self, name: &str) -> Option<&ArmResult> {
        self.arms.iter().find(|it| it.name == name)
    }
}

impl ArmResult {
    fn of(
        name: &str,
        runs: &[&CountedRun],
        others: &[&CountedRun],
        is_one_build: bool,
    ) -> Option<Self> {
        let origins = runs.iter().map(|it| it.found.acc).collect_vec();
        let acc = origins.iter().map(|it| it.total()).collect_vec();
        let ([low, high], confidence) =
            median_interval(&acc.iter().copied().sorted().collect_vec())?;
        let [branches, others_branches] = [runs, others]
            .map(|runs| BranchSet::union_of(runs.iter().map(|it| &it.found.branches)));
        let [bugs, others_bugs] = [runs, others]
            .map(|runs| BTreeSet::from_iter(runs.iter().flat_map(|it| &it.found.bugs)));
        let at_step = |step| Spread::of(runs.iter().map(|it| it.found.curve[step]).collect());
        Some(Self {
            name: name.to_owned(),
            campaigns: runs.iter().map(|it| it.campaign.clone()).collect(),
            median: Spread::of(acc.clone()).median,
            acc,
            low,
            high,
            confidence,
            origins: median_origins(&origins),
            unique_branches: is_one_build.then(|| branches.count_beyond(&others_branches)),
            bugs: bugs.len() as u32,
            unique_bugs: bugs.difference(&others_bugs).copied().cloned().collect(),
            curve: (0..runs[0].found.curve.len()).map(at_step).collect(),
        })
    }
}
