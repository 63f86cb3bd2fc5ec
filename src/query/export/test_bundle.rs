//! Gathers the tests of an export, with all that they need.

use std::collections::HashSet;

use crate::campaign::changed_file;
use crate::coverage::greedy_cover;
use crate::interchange::export::{TargetEntry, TestBundle, TestSuite};
use crate::model::{TestId, TestRecord};
use crate::query::{Queries, QueryError, Result};
use crate::store::StoredCampaign;
use crate::threads::unblock;

const TESTS_PER_BATCH: usize = 50_000;

impl Queries {
    /// `notices` gets each reason why the tests may not give the campaign's Acc.
    pub(super) async fn test_bundle(
        &self,
        campaign: &StoredCampaign,
        notices: &mut Vec<String>,
    ) -> Result<TestBundle> {
        // The trials are read first, so that the tests are at least theirs.
        let history = self.history(campaign).await?;
        let suite = self.choose_tests(campaign).await?;
        if let Some(acc) = history.tally.acc().filter(|acc| *acc > suite.acc()) {
            notices.push(format!(
                "the tests cover {} of the campaign's {acc} branches, since some trials were \
                 imported without their tests",
                suite.acc()
            ));
        }
        let mut ktests = Vec::new();
        for id in suite.ids() {
            ktests.push(self.stored_test(campaign, id).await?.ktest);
        }
        if campaign.replayed_target().is_none() {
            notices.push(
                "this import does not record the target's name, files and variables; \
                 import it again to export them"
                    .to_owned(),
            );
        }
        let target = campaign.replayed_target_or_default();
        let world = target.world.clone();
        let fingerprint = campaign.setup.as_ref().map(|it| it.fingerprint.clone());
        let (files, changed) = unblock(move || {
            let changed = fingerprint.and_then(|known| changed_file(&known, &world));
            (TargetEntry::all_of(&world), changed)
        })
        .await;
        notices.extend(changed.map(|name| {
            format!(
                "{name} of the target's files has changed since the campaign began, so the tests \
                 may cover other branches"
            )
        }));
        Ok(TestBundle {
            campaign: campaign.name.clone(),
            scope: campaign.coverage_scope().clone(),
            total_branches: history.branches.len(),
            origins: history.tally.acc_by_origin(),
            suite,
            ktests,
            target,
            files: files.map_err(QueryError::TargetFiles)?,
        })
    }

    async fn choose_tests(&self, campaign: &StoredCampaign) -> Result<TestSuite> {
        // A bug's first test may not be the one that crashes the binary.
        let bugs = self.store().bugs(campaign.id).await?;
        let of_bugs: HashSet<TestId> = bugs.iter().map(|bug| bug.test).collect();
        // Together the tests may not fit in memory, so they are thinned out as they come.
        let mut tests = Vec::new();
        let mut thin_at = TESTS_PER_BATCH;
        let offer = |test: TestRecord| {
            let found_bug = of_bugs.contains(&test.id);
            tests.push(TestRecord { found_bug, ..test });
            if tests.len() >= thin_at {
                keep_a_cover(&mut tests);
                thin_at = tests.len() + TESTS_PER_BATCH;
            }
        };
        self.store().for_each_test(campaign.id, offer).await?;
        Ok(unblock(move || TestSuite::choose(&tests)).await?)
    }
}

/// Drops the tests that show no bug and add no branch to the others.
fn keep_a_cover(tests: &mut Vec<TestRecord>) {
    let picks = greedy_cover(tests.iter().map(|test| &test.branches));
    let picked: HashSet<TestId> = picks.iter().map(|pick| tests[pick.index].id).collect();
    tests.retain(|test| test.found_bug || picked.contains(&test.id));
}
