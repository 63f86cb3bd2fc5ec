//! The crashes of a search: one small test for each place that the campaign does not know.

use std::collections::HashSet;
use std::time::Duration;

use super::MutationSpec;
use super::shrink::shrink;
use crate::model::TestInput;
use crate::model::ktest::KTest;
use crate::replay::{CrashLocator, ReplayError, ReplaySession};
use crate::sandbox::Stopwatch;

/// A crash takes two replays to place, so a target that crashes often has only some looked at.
const GREATEST_SHARE_OF_TIME: f64 = 0.05;
const SHRINKING_TIME: Duration = Duration::from_secs(2);

pub(super) struct Crashes<'a> {
    session: ReplaySession<'a>,
    locator: CrashLocator<'a>,
    fixed: &'a [String],
    known: HashSet<(String, u32)>,
    /// On those that turned out to be known.
    wasted: Duration,
    pub tests: Vec<TestInput>,
}

impl<'a> Crashes<'a> {
    pub fn new(
        spec: &'a MutationSpec,
        session: ReplaySession<'a>,
        locator: CrashLocator<'a>,
    ) -> Self {
        Self {
            session,
            locator,
            fixed: &spec.fixed,
            known: spec.known_bugs.iter().cloned().collect(),
            wasted: Duration::ZERO,
            tests: Vec::new(),
        }
    }

    /// Looks at an input whose probe crashed, `elapsed` into the search.
    pub fn examine(&mut self, input: TestInput, elapsed: Duration) -> Result<(), ReplayError> {
        if self.wasted > elapsed.mul_f64(GREATEST_SHARE_OF_TIME) {
            return Ok(());
        }
        let stopwatch = Stopwatch::start();
        let Some(place) = self
            .place_of(&input)?
            .filter(|it| self.known.insert(it.clone()))
        else {
            self.wasted += stopwatch.elapsed();
            return Ok(());
        };
        let smallest = shrink(input, self.fixed, |smaller| {
            stopwatch.elapsed() < SHRINKING_TIME
                && self
                    .place_of(smaller)
                    .is_ok_and(|it| it.as_ref() == Some(&place))
        });
        self.tests.push(smallest);
        Ok(())
    }

    fn place_of(&mut self, input: &TestInput) -> Result<Option<(String, u32)>, ReplayError> {
        let Ok(test) = KTest::encode(input) else {
            return Ok(None);
        };
        let replay = self.session.replay_bytes(&test.to_bytes())?;
        Ok(self.locator.report(&replay).map(|bug| (bug.file, bug.line)))
    }
}
