//! The user's examples: tests like any others, with what only an example has.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use super::columns::RowExt;
use super::runs::{RunId, RunSummary};
use super::{CampaignId, Event, Result, Store, Writer};
use crate::coverage::BranchSet;
use crate::model::{
    BugId, BugReport, ExampleFacts, IterationNumber, MeasuredExample, Outcome, RunKind, TestId,
    TestRecord,
};

/// An example whose branches count, without its bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredExample {
    pub test: TestId,
    pub name: String,
    pub hash: String,
    pub added_at: Timestamp,
    /// It is no seed any more, and is kept for the trials that started from it.
    pub is_removed: bool,
    pub facts: ExampleFacts,
    pub branches: BranchSet,
    pub bug: Option<BugId>,
}

fn example_from(row: &SqliteRow) -> Result<StoredExample> {
    Ok(StoredExample {
        test: TestId(row.try_get("test")?),
        name: row.try_get("name")?,
        hash: row.try_get("hash")?,
        added_at: row.time("added_at")?,
        is_removed: row.try_get("removed")?,
        facts: row.json("facts")?,
        branches: row.branch_set("branches")?.unwrap_or_default(),
        bug: row.try_get::<Option<u32>, _>("bug")?.map(BugId),
    })
}

impl Store {
    /// In the order they were added.
    pub async fn examples(&self, campaign: CampaignId) -> Result<Vec<StoredExample>> {
        let query = sqlx::query(
            "SELECT examples.*, name, branches, bug FROM examples
             CROSS JOIN tests ON tests.campaign = examples.campaign AND tests.id = test
             WHERE examples.campaign = ? ORDER BY test",
        );
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        rows.iter().map(example_from).collect()
    }

    pub async fn example_count(&self, campaign: CampaignId) -> Result<u32> {
        let query =
            sqlx::query_scalar("SELECT count(*) FROM examples WHERE campaign = ? AND NOT removed");
        Ok(query.bind(campaign.0).fetch_one(&self.readers).await?)
    }

    /// The names of the files that have ever come with an example's arguments.
    pub async fn example_file_names(&self, campaign: CampaignId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT value FROM examples, json_each(facts, '$.files') WHERE campaign = ?",
        );
        Ok(query.bind(campaign.0).fetch_all(&self.readers).await?)
    }

    /// The hash of every example that the campaign has ever had, and whether it has it now.
    pub async fn example_hashes(&self, campaign: CampaignId) -> Result<HashMap<String, bool>> {
        let query = sqlx::query_as(
            "SELECT hash, NOT min(removed) FROM examples WHERE campaign = ? GROUP BY hash",
        );
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().collect())
    }
}

impl Writer {
    /// Stores as one run those that the campaign lacks, and returns the bugs that are new.
    /// `elapsed` is the campaign's clock.
    pub async fn add_examples(
        &mut self,
        examples: &[MeasuredExample],
        iteration: IterationNumber,
        elapsed: f64,
    ) -> Result<Vec<BugReport>> {
        let (mut run, mut covered, mut new_bugs) = (None, BranchSet::new(), Vec::new());
        for MeasuredExample { test, hash, facts } in examples {
            if self.has_example(hash).await? {
                continue;
            }
            let run = match run {
                Some(run) => run,
                None => *run.insert(self.add_run(RunKind::Examples, iteration).await?),
            };
            let TestRecord { id, found_bug, .. } =
                self.add_test(run, (RunKind::Examples, None), test).await?;
            sqlx::query(
                "INSERT INTO examples (campaign, test, hash, added_at, facts) VALUES (?, ?, ?, ?, ?)",
            )
            .bind(self.campaign.0)
            .bind(id.0)
            .bind(hash)
            .bind(Timestamp::now().to_string())
            .bind(Json(facts))
            .execute(&mut *self.transaction)
            .await?;
            covered |= &test.branches;
            new_bugs.extend(test.bug.clone().filter(|_| found_bug));
        }
        if let Some(run) = run {
            let summary = RunSummary {
                outcome: &Outcome::Finished,
                coverage: covered.len(),
                branches: Some(&covered),
                finished_after: Some(elapsed),
                seconds: None,
            };
            self.finish_run(run, summary).await?;
            self.announce(&Event::Examples).await?;
        }
        Ok(new_bugs)
    }

    async fn has_example(&mut self, hash: &str) -> Result<bool> {
        let query =
            sqlx::query("SELECT 1 FROM examples WHERE campaign = ? AND hash = ? AND NOT removed");
        let query = query.bind(self.campaign.0).bind(hash);
        let found = query.fetch_optional(&mut *self.transaction).await?;
        Ok(found.is_some())
    }

    /// Takes examples out of the seeds. One that no other run can have started from goes
    /// altogether, with its bytes and its branches. The others stay counted, or the runs that had their branches
    /// from them would seem to have found those.
    pub async fn remove_examples(&mut self, tests: &[TestId], are_in_use: bool) -> Result<()> {
        sqlx::query(
            "UPDATE examples SET removed = 1 WHERE campaign = ? AND test IN (SELECT value FROM json_each(?))",
        )
        .bind(self.campaign.0)
        .bind(Json(tests))
        .execute(&mut *self.transaction)
        .await?;
        let mut runs: Vec<u32> = sqlx::query_scalar(
            "DELETE FROM tests WHERE campaign = ?1
                 AND id IN (SELECT test FROM examples WHERE campaign = ?1)
                 AND id IN (SELECT value FROM json_each(?2))
                 AND id NOT IN (SELECT seed_test FROM trials WHERE campaign = ?1 AND seed_test IS NOT NULL)
                 AND NOT ?4 AND (SELECT sequence FROM runs WHERE campaign = ?1 AND runs.id = run) >
                     (SELECT coalesce(max(sequence), 0) FROM runs WHERE campaign = ?1 AND kind IN (?3, ?5))
             RETURNING run",
        )
        .bind(self.campaign.0)
        .bind(Json(tests))
        .bind(Json(RunKind::Mutation))
        .bind(are_in_use)
        .bind(Json(RunKind::Reach))
        .fetch_all(&mut *self.transaction)
        .await?;
        runs.sort_unstable();
        runs.dedup();
        for run in &runs {
            self.recount(RunId(*run)).await?;
        }
        if !runs.is_empty() {
            self.tidy_bugs().await?;
            self.note_rewritten_runs().await?;
        }
        self.announce(&Event::Examples).await
    }

    /// Gives a run the branches of the tests that it has left.
    async fn recount(&mut self, run: RunId) -> Result<()> {
        let query = sqlx::query("SELECT branches FROM tests WHERE campaign = ? AND run = ?");
        let query = query.bind(self.campaign.0).bind(run.0);
        let mut covered = BranchSet::new();
        for row in query.fetch_all(&mut *self.transaction).await? {
            covered |= &row.branch_set("branches")?.unwrap_or_default();
        }
        sqlx::query("UPDATE runs SET coverage = ?, branches = ? WHERE campaign = ? AND id = ?")
            .bind(covered.len())
            .bind(covered.to_bytes())
            .bind(self.campaign.0)
            .bind(run.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
