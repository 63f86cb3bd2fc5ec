//! Which of a run's tests a campaign stores, and in which form.

use std::collections::HashSet;

use super::error::Result;
use crate::coverage::BranchSet;
use crate::model::KeptTest;
use crate::model::ktest::KTest;
use crate::store::{CampaignId, Store, StoredTest};

/// Files and lines. A bug that only KLEE has seen is left out, since a test that shows it natively is worth having.
pub(super) async fn known_crashes(
    store: &Store,
    campaign: CampaignId,
) -> Result<HashSet<(String, u32)>> {
    let reports = store.bugs(campaign).await?.into_iter().map(|it| it.report);
    Ok(reports
        .filter(|it| it.reproduces)
        .map(|it| (it.file, it.line))
        .collect())
}

/// Those that add a branch or a bug, or whose names are wanted. A run beside this one may have
/// found the same, and a replay may not bear a probe out.
pub(super) fn new_tests(
    mut tests: Vec<KeptTest>,
    mut covered: BranchSet,
    bugs: &HashSet<(String, u32)>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<KeptTest> {
    tests.retain(|test| {
        let is_new_bug = test
            .bug
            .as_ref()
            .is_some_and(|it| !bugs.contains(&(it.file.clone(), it.line)));
        let is_new = is_new_bug || test.branches.count_beyond(&covered) > 0;
        covered |= &test.branches;
        is_new || is_wanted(&test.name)
    });
    tests
}

/// Applies the patches among a run's tests, where the store cannot be relied on to find their seed.
pub(super) fn make_whole(tests: &mut [KeptTest], seed: &StoredTest) {
    let seed = KTest::parse(&seed.ktest).unwrap_or_default();
    for test in tests {
        let patch = KTest::parse(&test.ktest).ok().filter(KTest::is_patch);
        if let Some(whole) = patch.and_then(|patch| patch.applied_to(&seed).ok()) {
            test.ktest = whole.to_bytes();
        }
    }
}
