//! The tests that runs keep, and the bugs that they show.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use super::columns::RowExt;
use super::runs::RunId;
use super::{CampaignId, Result, Store, Writer};
use crate::coverage::BranchSet;
use crate::model::ktest::{KTest, KTestError};
use crate::model::{
    BranchOrigin, BugId, BugReport, IterationNumber, KeptTest, RunKind, TestId, TestRecord, TrialId,
};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredTest {
    pub id: TestId,
    /// Absent if another kind of run made it.
    pub trial: Option<TrialId>,
    pub origin: BranchOrigin,
    /// Its file name in KLEE's output folder, or where an example came from.
    pub name: String,
    pub bug: Option<BugId>,
    pub branches: BranchSet,
    pub ktest: Vec<u8>,
}

/// One kind of fault at one place.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredBug {
    pub id: BugId,
    /// `reproduces` holds if it does for any of the bug's tests.
    pub report: BugReport,
    /// What showed it first.
    pub origin: BranchOrigin,
    /// Absent if that was no trial.
    pub first_trial: Option<TrialId>,
    /// The first test that reproduces it natively, or else the first that showed it.
    pub test: TestId,
    /// How many trials showed it.
    pub trials: u32,
}

fn trial_in(row: &SqliteRow, column: &str) -> Result<Option<TrialId>> {
    Ok(row.try_get::<Option<u32>, _>(column)?.map(TrialId))
}

fn origin_in(row: &SqliteRow) -> Result<BranchOrigin> {
    Ok(row.json::<RunKind>("run_kind")?.origin())
}

fn decoding(error: KTestError) -> sqlx::Error {
    sqlx::Error::Decode(error.into())
}

fn test_from(row: &SqliteRow) -> Result<StoredTest> {
    Ok(StoredTest {
        id: TestId(row.try_get("id")?),
        trial: trial_in(row, "trial")?,
        origin: origin_in(row)?,
        name: row.try_get("name")?,
        bug: row.try_get::<Option<u32>, _>("bug")?.map(BugId),
        branches: row.branch_set("branches")?.unwrap_or_default(),
        ktest: row.try_get("ktest")?,
    })
}

fn branches_from(row: &SqliteRow) -> Result<(TestId, BranchSet)> {
    let branches = row.branch_set("branches")?.unwrap_or_default();
    Ok((TestId(row.try_get("id")?), branches))
}

impl Store {
    pub async fn test(&self, campaign: CampaignId, test: TestId) -> Result<Option<StoredTest>> {
        let query = sqlx::query(
            "SELECT tests.*, trials.id AS trial, kind AS run_kind FROM tests LEFT JOIN trials USING (campaign, run)
             CROSS JOIN runs ON runs.campaign = tests.campaign AND runs.id = tests.run
             WHERE tests.campaign = ? AND tests.id = ?",
        )
        .bind(campaign.0)
        .bind(test.0);
        let Some(row) = query.fetch_optional(&self.readers).await? else {
            return Ok(None);
        };
        let mut test = test_from(&row)?;
        self.apply_patches(campaign, std::slice::from_mut(&mut test))
            .await?;
        Ok(Some(test))
    }

    pub async fn tests_of(&self, campaign: CampaignId, trial: TrialId) -> Result<Vec<StoredTest>> {
        // For the order's sake, SQLite would otherwise walk all of the campaign's tests.
        let query = sqlx::query(
            "SELECT tests.*, trials.id AS trial, kind AS run_kind FROM trials
             CROSS JOIN runs ON runs.campaign = trials.campaign AND runs.id = trials.run
             CROSS JOIN tests INDEXED BY tests_by_run ON tests.campaign = trials.campaign AND tests.run = trials.run
             WHERE trials.campaign = ? AND trials.id = ? ORDER BY tests.id",
        );
        let query = query.bind(campaign.0).bind(trial.0);
        let rows = query.fetch_all(&self.readers).await?;
        let mut tests = rows.iter().map(test_from).collect::<Result<Vec<_>>>()?;
        self.apply_patches(campaign, &mut tests).await?;
        Ok(tests)
    }

    /// Those of the mutation or reach run that finished as the `sequence`th run, or else of all such.
    pub async fn tests_beside_trials(
        &self,
        campaign: CampaignId,
        sequence: Option<u32>,
    ) -> Result<Vec<StoredTest>> {
        let query = sqlx::query(
            "SELECT tests.*, NULL AS trial, kind AS run_kind FROM runs
             CROSS JOIN tests INDEXED BY tests_by_run ON tests.campaign = runs.campaign AND run = runs.id
             WHERE runs.campaign = ? AND kind IN (?, ?) AND sequence BETWEEN ? AND ? ORDER BY tests.id",
);
        let query = query
            .bind(campaign.0)
            .bind(Json(RunKind::Mutation))
            .bind(Json(RunKind::Reach))
            .bind(sequence.unwrap_or(0))
            .bind(sequence.unwrap_or(u32::MAX));
        query
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(test_from)
            .collect()
    }

    /// Makes whole those of one trial's tests that are stored as patches on its seed.
    async fn apply_patches(&self, campaign: CampaignId, tests: &mut [StoredTest]) -> Result<()> {
        let mut seed = None;
        for test in tests {
            if let Some(patch) = KTest::parse(&test.ktest).ok().filter(KTest::is_patch) {
                let seed = match &seed {
                    Some(seed) => seed,
                    None => seed.insert(self.whole_seed_of(campaign, test.id).await?),
                };
                test.ktest = patch.applied_to(seed).map_err(decoding)?.to_bytes();
            }
        }
        Ok(())
    }

    /// The seed of the trial that wrote a test. That may itself be a patch on its own.
    async fn whole_seed_of(&self, campaign: CampaignId, mut test: TestId) -> Result<KTest> {
        let mut patches = Vec::new();
        loop {
            let (id, file): (u32, Vec<u8>) = sqlx::query_as(
                "SELECT seed.id, seed.ktest FROM tests CROSS JOIN trials USING (campaign, run)
                 CROSS JOIN tests AS seed ON seed.campaign = ?1 AND seed.id = seed_test
                 WHERE tests.campaign = ?1 AND tests.id = ?2",
            )
            .bind(campaign.0)
            .bind(test.0)
            .fetch_one(&self.readers)
            .await?;
            let seed = KTest::parse(&file).map_err(decoding)?;
            if !seed.is_patch() {
                let apply = |seed, patch: KTest| patch.applied_to(&seed);
                return Ok(patches
                    .into_iter()
                    .try_rfold(seed, apply)
                    .map_err(decoding)?);
            }
            patches.push(seed);
            test = TestId(id);
        }
    }

    /// Visits every kept test in the order it was stored. Together they may not fit in memory.
    pub async fn for_each_test(
        &self,
        campaign: CampaignId,
        visit: impl FnMut(TestRecord),
    ) -> Result<()> {
        self.visit_tests(campaign, None, visit).await
    }

    /// The same for the examples that were not removed, and the other tests from this iteration on.
    pub async fn for_each_seed(
        &self,
        campaign: CampaignId,
        since: IterationNumber,
        visit: impl FnMut(TestRecord),
    ) -> Result<()> {
        self.visit_tests(campaign, Some(since), visit).await
    }

    async fn visit_tests(
        &self,
        campaign: CampaignId,
        seeds_since: Option<IterationNumber>,
        mut visit: impl FnMut(TestRecord),
    ) -> Result<()> {
        let mut rows = sqlx::query(
            "SELECT tests.id, trials.id AS trial, runs.kind AS run_kind, tests.branches, bug, first_test IS tests.id AS found_bug
             FROM tests LEFT JOIN trials USING (campaign, run)
             CROSS JOIN runs ON runs.campaign = tests.campaign AND runs.id = tests.run
             LEFT JOIN bugs ON bugs.campaign = tests.campaign AND bugs.id = bug
             LEFT JOIN examples ON examples.campaign = tests.campaign AND examples.test = tests.id
             WHERE tests.campaign = ?1 AND (?2 IS NULL OR coalesce(NOT removed, iteration >= ?2))
             ORDER BY tests.id",
        )
        .bind(campaign.0)
        .bind(seeds_since.map(|it| it.0))
        .fetch(&self.readers);
        while let Some(row) = rows.try_next().await? {
            visit(TestRecord {
                id: TestId(row.try_get("id")?),
                trial: trial_in(&row, "trial")?,
                origin: origin_in(&row)?,
                branches: row.branch_set("branches")?.unwrap_or_default(),
                bug: row.try_get::<Option<u32>, _>("bug")?.map(BugId),
                found_bug: row.try_get("found_bug")?,
            });
        }
        Ok(())
    }

    /// The next few hundred tests, in the order they were stored.
    pub async fn branches_of_tests_after(
        &self,
        campaign: CampaignId,
        after: TestId,
    ) -> Result<Vec<(TestId, BranchSet)>> {
        let query = sqlx::query(
            "SELECT id, branches FROM tests WHERE campaign = ? AND id > ? ORDER BY id LIMIT 512",
        );
        let rows = query
            .bind(campaign.0)
            .bind(after.0)
            .fetch_all(&self.readers)
            .await?;
        rows.iter().map(branches_from).collect()
    }

    /// Those of each test that a trial has for its seed.
    pub async fn branches_of_seeds(
        &self,
        campaign: CampaignId,
    ) -> Result<HashMap<TestId, BranchSet>> {
        let query = sqlx::query(
            "SELECT id, branches FROM tests WHERE campaign = ?1 AND id IN (SELECT seed_test FROM trials WHERE campaign = ?1)",
        );
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        rows.iter().map(branches_from).collect()
    }

    pub async fn bug_count(&self, campaign: CampaignId) -> Result<u32> {
        let query =
            sqlx::query_scalar("SELECT count(*) FROM bugs WHERE campaign = ?").bind(campaign.0);
        Ok(query.fetch_one(&self.readers).await?)
    }

    pub async fn bugs(&self, campaign: CampaignId) -> Result<Vec<StoredBug>> {
        let rows = sqlx::query(
            "SELECT *, coalesce(reproducer, first_test) AS test, reproducer IS NOT NULL AS reproduces,
                    (SELECT trials.id FROM tests JOIN trials USING (campaign, run)
                     WHERE campaign = ?1 AND tests.id = first_test) AS first_trial,
                    (SELECT runs.kind FROM tests JOIN runs ON runs.campaign = ?1 AND runs.id = run
                     WHERE tests.campaign = ?1 AND tests.id = first_test) AS run_kind,
                    (SELECT count(DISTINCT run) FROM tests CROSS JOIN trials USING (campaign, run)
                     WHERE campaign = ?1 AND bug = bugs.id) AS trials
             FROM bugs WHERE campaign = ?1 ORDER BY id",
        )
        .bind(campaign.0)
        .fetch_all(&self.readers)
        .await?;
        rows.iter()
            .map(|row| {
                Ok(StoredBug {
                    id: BugId(row.try_get("id")?),
                    report: BugReport {
                        kind: row.try_get("kind")?,
                        file: row.try_get("file")?,
                        line: row.try_get("line")?,
                        function: row.try_get("function")?,
                        message: row.try_get("message")?,
                        reproduces: row.try_get("reproduces")?,
                    },
                    origin: origin_in(row)?,
                    first_trial: trial_in(row, "first_trial")?,
                    test: TestId(row.try_get("test")?),
                    trials: row.try_get("trials")?,
                })
            })
            .collect()
    }
}

impl Writer {
    /// `trial` is the run's, if that is one.
    pub(super) async fn add_test(
        &mut self,
        run: RunId,
        (kind, trial): (RunKind, Option<TrialId>),
        test: &KeptTest,
    ) -> Result<TestRecord> {
        // The number of an example that is gone is not given out again.
        let id = sqlx::query_scalar(
            "INSERT INTO tests (campaign, id, run, name, branches, ktest)
             VALUES (?1, 1 + max((SELECT coalesce(max(id), 0) FROM tests WHERE campaign = ?1),
                                 (SELECT coalesce(max(test), 0) FROM examples WHERE campaign = ?1)), ?2, ?3, ?4, ?5)
             RETURNING id",
        )
        .bind(self.campaign.0)
        .bind(run.0)
        .bind(&test.name)
        .bind(test.branches.to_bytes())
        .bind(&test.ktest)
        .fetch_one(&mut *self.transaction)
        .await
        .map(TestId)?;
        let record = TestRecord {
            id,
            trial,
            origin: kind.origin(),
            branches: test.branches.clone(),
            bug: None,
            found_bug: false,
        };
        let Some(report) = &test.bug else {
            return Ok(record);
        };
        let (bug, first_test) = self.note_bug(report, id).await?;
        sqlx::query("UPDATE tests SET bug = ? WHERE campaign = ? AND id = ?")
            .bind(bug.0)
            .bind(self.campaign.0)
            .bind(id.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(TestRecord {
            bug: Some(bug),
            found_bug: first_test == id,
            ..record
        })
    }

    /// After tests were deleted, forgets the bugs that only those showed.
    pub(super) async fn tidy_bugs(&mut self) -> Result<()> {
        for step in [
            "DELETE FROM bugs WHERE campaign = ?1
                 AND NOT EXISTS (SELECT 1 FROM tests WHERE campaign = ?1 AND bug = bugs.id)",
            "UPDATE bugs SET first_test = (SELECT min(id) FROM tests WHERE campaign = ?1 AND bug = bugs.id),
                 reproducer = (SELECT id FROM tests WHERE campaign = ?1 AND id = reproducer) WHERE campaign = ?1",
            // Every test of another run than a trial that has a bug crashed the binary.
            "UPDATE bugs SET reproducer = (SELECT min(tests.id) FROM tests LEFT JOIN trials USING (campaign, run)
                 WHERE tests.campaign = ?1 AND bug = bugs.id AND trials.id IS NULL)
             WHERE campaign = ?1 AND reproducer IS NULL",
        ] {
            let query = sqlx::query(step).bind(self.campaign.0);
            query.execute(&mut *self.transaction).await?;
        }
        Ok(())
    }

    /// Returns the bug and the first test that showed it.
    async fn note_bug(&mut self, report: &BugReport, test: TestId) -> Result<(BugId, TestId)> {
        let (bug, first_test) = sqlx::query_as(
            "INSERT INTO bugs (campaign, id, kind, file, line, function, message, first_test, reproducer)
             VALUES (?1, (SELECT coalesce(max(id), 0) + 1 FROM bugs WHERE campaign = ?1), ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT (campaign, kind, file, line) DO UPDATE SET reproducer = coalesce(reproducer, ?8)
             RETURNING id, first_test",
        )
        .bind(self.campaign.0)
        .bind(&report.kind)
        .bind(&report.file)
        .bind(report.line)
        .bind(&report.function)
        .bind(&report.message)
        .bind(test.0)
        .bind(report.reproduces.then_some(test.0))
        .fetch_one(&mut *self.transaction)
        .await?;
        Ok((BugId(bug), TestId(first_test)))
    }
}
