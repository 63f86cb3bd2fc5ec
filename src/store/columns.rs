//! Reading the column types that SQLite lacks.

use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::coverage::BranchSet;

pub(super) trait RowExt {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    fn optional_json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>>;
    fn time(&self, column: &str) -> sqlx::Result<Timestamp>;
    fn duration(&self, column: &str) -> sqlx::Result<Option<Duration>>;
    fn branch_set(&self, column: &str) -> sqlx::Result<Option<BranchSet>>;
}

impl RowExt for SqliteRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        self.try_get(column).map(|Json(value)| value)
    }

    fn optional_json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>> {
        Ok(self
            .try_get::<Option<_>, _>(column)?
            .map(|Json(value)| value))
    }

    fn time(&self, column: &str) -> sqlx::Result<Timestamp> {
        self.try_get::<&str, _>(column)?
            .parse()
            .map_err(sqlx::Error::decode)
    }

    fn duration(&self, column: &str) -> sqlx::Result<Option<Duration>> {
        let seconds: Option<f64> = self.try_get(column)?;
        seconds
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(sqlx::Error::decode)
    }

    fn branch_set(&self, column: &str) -> sqlx::Result<Option<BranchSet>> {
        let bytes: Option<&[u8]> = self.try_get(column)?;
        bytes
            .map(BranchSet::from_bytes)
            .transpose()
            .map_err(sqlx::Error::decode)
    }
}
