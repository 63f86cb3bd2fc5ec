//! What each branch is still worth, and so which trials gained something and which tests promise more.

use itertools::Itertools;

use crate::coverage::{BranchId, BranchSet, BranchTable};
use crate::model::TestRecord;
use crate::space::Space;

/// How much more a branch in focus counts.
const IN_FOCUS: f64 = 50.0;
/// And one in the same function, which is the way there.
const NEAR_FOCUS: f64 = 10.0;
/// The worth of reaching a branch for the second time, where the first is 1.
const SECOND_VISIT: f64 = 0.05;
/// The worth of a branch at which mutation is stuck, however often it was covered.
const AT_GAP: f64 = 4.0;
/// Tests are judged by this many of the rarest branches. The others add next to nothing.
const RAREST: usize = 1024;

pub struct Rarity {
    /// By branch: how many trials covered it.
    hits: Vec<u32>,
    weights: Vec<f64>,
    /// The branches whose tests stop at the gaps that mutation has not passed.
    pub at_gaps: BranchSet,
}

impl Rarity {
    pub fn new(space: &Space, branches: &BranchTable) -> Self {
        let mut weights = vec![1.0; branches.len()];
        let focus = branches.at_any(&space.focus);
        let functions: std::collections::HashSet<_> = focus
            .iter()
            .filter_map(|id| branches.get(id))
            .map(|branch| (&branch.file, &branch.function))
            .collect();
        for ((id, branch), weight) in branches.iter().zip(&mut weights) {
            if focus.contains(id) {
                *weight = IN_FOCUS;
            } else if functions.contains(&(&branch.file, &branch.function)) {
                *weight = NEAR_FOCUS;
            }
        }
        Self {
            hits: vec![0; branches.len()],
            weights,
            at_gaps: BranchSet::new(),
        }
    }

    /// How many branches any trial has covered.
    pub fn covered(&self) -> u32 {
        self.hits.iter().filter(|hits| **hits > 0).count() as u32
    }

    /// Counts a trial's branches, and returns what those were worth that no example gave it.
    pub fn gain(&mut self, covered: &BranchSet, inherited: &BranchSet) -> f64 {
        let mut gain = 0.0;
        for BranchId(id) in covered.iter() {
            let Some(hits) = self.hits.get_mut(id as usize) else {
                continue;
            };
            let novelty = match *hits {
                _ if inherited.contains(BranchId(id)) => 0.0,
                0 => 1.0,
                hits => SECOND_VISIT / f64::from(hits).powi(2),
            };
            gain += novelty * self.weights[id as usize];
            *hits += 1;
        }
        gain
    }

    /// Each test that reaches a rare branch, with the worth of those that it does. An example is
    /// worth one more, since its user saw something in it.
    pub fn promise<'a>(
        &self,
        tests: &'a [TestRecord],
    ) -> impl Iterator<Item = (&'a TestRecord, f64)> {
        let examples = tests.iter().filter(|test| test.is_example());
        let of_examples = BranchSet::union_of(examples.map(|test| &test.branches));
        let worths = (0..).map(BranchId).zip(&self.hits).map(|(id, hits)| {
            match hits + u32::from(of_examples.contains(id)) {
                0 => 0.0,
                _ if self.at_gaps.contains(id) => AT_GAP * self.weights[id.0 as usize],
                hits => self.weights[id.0 as usize] / f64::from(hits).powi(2),
            }
        });
        let worths = worths.collect_vec();
        let rarest: BranchSet = (0..worths.len())
            .filter(|id| worths[*id] > 0.0)
            .k_largest_relaxed_by(RAREST, |one, other| worths[*one].total_cmp(&worths[*other]))
            .map(|id| BranchId(id as u32))
            .collect();
        tests.iter().filter_map(move |test| {
            let rare = &test.branches & &rarest;
            let promise: f64 = rare.iter().map(|id| worths[id.0 as usize]).sum();
            let promise = promise + f64::from(test.is_example());
            (promise > 0.0).then_some((test, promise))
        })
    }
}
