//! For each branch, the test that gets furthest in its function.

use std::cmp::Reverse;

use indexmap::IndexSet;

use crate::coverage::{BranchId, BranchSet, BranchTable};
use crate::model::TestId;

#[derive(Clone, Debug)]
pub struct NearestTests {
    /// The number of each branch's function.
    functions: Vec<usize>,
    best: Vec<Option<Nearness>>,
    /// The last test that was added.
    pub latest: TestId,
}

/// Most branches in the function, then fewest in all, which makes for a simple test, then the first.
type Nearness = (u32, Reverse<u32>, Reverse<TestId>);

impl NearestTests {
    pub fn new(table: &BranchTable) -> Self {
        let mut names = IndexSet::new();
        let functions = table
            .iter()
            .map(|(_, it)| names.insert_full((&it.file, &it.function)).0);
        Self {
            functions: functions.collect(),
            best: vec![None; table.len()],
            latest: TestId(0),
        }
    }

    pub fn add(&mut self, test: TestId, branches: &BranchSet) {
        self.latest = test;
        let known = || {
            branches
                .iter()
                .map(|it| it.0 as usize)
                .filter(|&it| it < self.functions.len())
        };
        // Functions are numbered by their first branches, so there are no more of them than branches.
        let mut in_function = vec![0; self.functions.len()];
        known().for_each(|branch| in_function[self.functions[branch]] += 1);
        let size = Reverse(branches.len());
        for branch in known() {
            let nearness = (in_function[self.functions[branch]], size, Reverse(test));
            self.best[branch] = self.best[branch].max(Some(nearness));
        }
    }

    /// The nearest test of each branch that has one.
    pub fn all(&self) -> impl Iterator<Item = TestId> {
        self.best
            .iter()
            .flatten()
            .map(|(_, _, Reverse(test))| *test)
    }

    /// The nearest of the tests that take any of these branches.
    pub fn among(&self, branches: &[BranchId]) -> Option<TestId> {
        let each = branches
            .iter()
            .filter_map(|it| *self.best.get(it.0 as usize)?);
        each.max().map(|(_, _, Reverse(test))| test)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::Branch;

    #[test]
    fn the_nearest_test_gets_furthest_in_the_function_and_does_least_elsewhere() {
        let branch = |line| Branch {
            file: "a.c".into(),
            line,
            function: if line < 3 { "parse" } else { "print" }.into(),
            index: 0,
        };
        let mut nearest = NearestTests::new(&(0..6).map(branch).collect());
        for (test, branches) in [(1, &[0, 3, 4, 5][..]), (2, &[0, 1, 3, 4]), (3, &[0, 1, 3])] {
            nearest.add(
                TestId(test),
                &branches.iter().copied().map(BranchId).collect(),
            );
        }

        assert_eq!(nearest.among(&[BranchId(0)]), Some(TestId(3)));
        assert_eq!(nearest.among(&[BranchId(3)]), Some(TestId(1)));
        assert_eq!(nearest.among(&[BranchId(2)]), None);
    }
}
