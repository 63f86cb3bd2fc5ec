//! The tests that a campaign can start from, and their greedy cover.

use std::sync::OnceLock;

use itertools::Itertools;

use crate::coverage::greedy_cover;
use crate::model::{TestId, TestRecord};
use crate::space::SeedChoice;

/// How many tests gather beside the last cover before the unused ones are dropped.
const SLACK: usize = 2000;

/// How many of the latest tests are mutated even if the cover does without them.
const LATEST: usize = 200;

/// Every example, and a bounded pool of other tests. What it holds depends only on the order in which they were added.
#[derive(Debug, Default)]
pub struct Corpus {
    tests: Vec<TestRecord>,
    /// How many tests the last pruning left.
    pruned_to: usize,
    /// Positions in `tests`, in the order the greedy cover picks them.
    cover: OnceLock<Vec<usize>>,
}

impl Corpus {
    pub fn add(&mut self, test: TestRecord) {
        self.tests.push(test);
        self.cover.take();
        if self.tests.len() > self.pruned_to + SLACK {
            let core: std::collections::BTreeSet<TestId> =
                self.core().map(|test| test.id).collect();
            self.tests
                .retain(|test| test.is_example() || core.contains(&test.id));
            self.pruned_to = self.tests.len();
            self.cover.take();
        }
    }

    /// The cover, then the latest tests, then the examples.
    pub fn worth_mutating(&self) -> Vec<TestId> {
        let latest = self.tests.iter().rev().take(LATEST);
        let examples = self.tests.iter().filter(|test| test.is_example());
        let tests = self.cover().chain(latest).chain(examples);
        tests.map(|test| test.id).unique().collect()
    }

    pub fn tests(&self) -> &[TestRecord] {
        &self.tests
    }

    /// The tests that matter: the greedy cover, then the latest test of each bug.
    pub fn core(&self) -> impl Iterator<Item = &TestRecord> {
        self.cover().chain(self.bugs())
    }

    /// The tests that a value of `seed-file` may stand for now.
    pub(super) fn seeds(&self, choice: SeedChoice) -> Vec<TestId> {
        let id = |test: &TestRecord| test.id;
        match choice {
            SeedChoice::Rank(rank) => self.cover().nth(rank - 1).map(id).into_iter().collect(),
            SeedChoice::Bug => self.bugs().map(id).collect(),
            SeedChoice::Random => self.tests.iter().map(id).collect(),
        }
    }

    fn cover(&self) -> impl Iterator<Item = &TestRecord> {
        let cover = self.cover.get_or_init(|| {
            let picks = greedy_cover(self.tests.iter().map(|test| &test.branches));
            picks.iter().map(|pick| pick.index).collect()
        });
        cover.iter().map(|index| &self.tests[*index])
    }

    fn bugs(&self) -> impl Iterator<Item = &TestRecord> {
        self.tests
            .iter()
            .rev()
            .filter(|test| test.bug.is_some())
            .unique_by(|test| test.bug)
    }
}
