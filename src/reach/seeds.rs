//! How much a test promises as the seed of a search's next window.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;

use crate::coverage::BranchId;
use crate::model::{TestId, TestRecord};

/// How often each branch has been seen: in a test, or in the seed of one of the latest windows.
pub struct BranchWear(HashMap<BranchId, usize>);

impl BranchWear {
    pub fn of(tests: &[TestRecord], latest_seeds: &VecDeque<TestId>) -> Self {
        let uses = latest_seeds.iter().counts();
        let mut wear = HashMap::new();
        for test in tests {
            let times = 1 + uses.get(&test.id).unwrap_or(&0);
            for branch in test.branches.iter() {
                *wear.entry(branch).or_default() += times;
            }
        }
        Self(wear)
    }

    /// Most tests pass a decision in busy code. Of those, one that has just opened new code is the
    /// likeliest to bring other data there.
    pub fn promise(&self, test: &TestRecord) -> f64 {
        let worth = |branch| (self.0[&branch] as f64).powi(-2);
        // A test that crashes has no branches.
        test.branches.iter().map(worth).sum::<f64>() + f64::EPSILON
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::BranchOrigin;

    #[test]
    fn a_test_with_a_branch_of_its_own_leads_until_it_has_been_used() {
        let branches = [&[0, 1][..], &[0, 1], &[0, 2]];
        let tests = (1..).zip(branches).map(|(id, branches)| TestRecord {
            id: TestId(id),
            trial: None,
            branches: branches.iter().copied().map(BranchId).collect(),
            origin: BranchOrigin::Klee,
            bug: None,
            found_bug: false,
        });
        let tests = tests.collect_vec();
        let leads = |uses| {
            let wear = BranchWear::of(&tests, &vec![TestId(3); uses].into());
            wear.promise(&tests[2]) > wear.promise(&tests[0])
        };
        assert!(leads(0) && !leads(2));
    }
}
