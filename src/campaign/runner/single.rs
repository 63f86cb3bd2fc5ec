//! The tests of a single run, each as a run of its own at the time when it was written.

use std::collections::{BTreeMap, HashSet};

use super::Runner;
use crate::campaign::gains::new_tests;
use crate::model::{FinishedOther, KeptTest, RunKind};

impl Runner {
    /// Takes a single run's tests out of `kept`, and returns those that added something, oldest first.
    pub(super) fn take_timed_tests(
        &self,
        kept: &mut Vec<KeptTest>,
        written_after: &BTreeMap<String, f64>,
    ) -> Vec<(FinishedOther, KeptTest)> {
        let Some(single_run) = &self.single_run else {
            return Vec::new();
        };
        let time = |test: &KeptTest| written_after.get(&test.name).copied().unwrap_or_default();
        kept.sort_by(|a, b| time(a).total_cmp(&time(b)));
        let covered = self.history.tally.covered.clone();
        let tests = new_tests(std::mem::take(kept), covered, &HashSet::new(), |_| false);
        let run_of = |test: &KeptTest| FinishedOther {
            kind: RunKind::Single(single_run.origin()),
            iteration: self.iteration.number,
            branches: test.branches.clone(),
            finished_after: self.iteration.started_after + time(test),
            seconds: 0.0,
            mutation: None,
        };
        tests.into_iter().map(|it| (run_of(&it), it)).collect()
    }
}
