//! Reading a trial from its rows in `runs` and `trials`.

use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::Result;
use super::columns::RowExt;
use crate::model::{FinishedTrial, IterationNumber, SeedOrigin, TestId, TrialId};

pub(super) fn finished_trial_from(row: &SqliteRow) -> Result<FinishedTrial> {
    let seed = row
        .try_get::<Option<u32>, _>("seed_test")?
        .zip(row.try_get("beyond_seed")?);
    Ok(FinishedTrial {
        id: TrialId(row.try_get("id")?),
        iteration: IterationNumber(row.try_get("iteration")?),
        baseline: row.try_get("baseline")?,
        configuration: row.json("configuration")?,
        outcome: row.json("outcome")?,
        coverage: row.try_get("coverage")?,
        branches: row.branch_set("branches")?,
        stated_acc: row.try_get("stated_acc")?,
        seed: seed.map(|(test, added)| SeedOrigin {
            test: TestId(test),
            added,
        }),
        inherited: row.branch_set("inherited")?.unwrap_or_default(),
        finished_after: row.try_get("finished_after")?,
        seconds: row.try_get("seconds")?,
        exploring: row.try_get("exploring")?,
        time: row.try_get("time")?,
        times: row.optional_json("times")?,
        solver: row.optional_json("solver")?,
    })
}
