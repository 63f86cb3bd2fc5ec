//! All SQL. Reads are methods of [`Store`], and writes of a [`Writer`], which is one transaction.

mod accounts;
mod branches;
mod campaigns;
mod clones;
mod columns;
mod costs;
mod edits;
mod error;
mod events;
mod examples;
mod experiments;
#[cfg(test)]
pub mod fixtures;
mod gap_actions;
mod groups;
mod imports;
mod iterations;
mod kept_tests;
mod layouts;
mod mutations;
mod recount;
mod retraction;
mod runs;
mod searches;
mod state;
mod studies;
mod trial_rows;
mod trials;
mod upkeep;
mod yields;

use std::path::Path;

pub use campaigns::{Fingerprint, KleeFingerprint, NewCampaign, Setup, StoredCampaign};
pub use clones::{CopyOrder, Provenance};
pub use edits::{Author, EditId, StoredEdit};
use error::Result;
pub use error::StoreError;
pub use events::{Event, EventId, StoredEvent};
pub use examples::StoredExample;
pub use experiments::{ExperimentNumber, ExperimentPlan, ExperimentSide, StoredExperiment};
pub use gap_actions::StoredGapAction;
pub use groups::{SavedGroup, SavedGroupId};
pub use iterations::Iteration;
pub use kept_tests::StoredTest;
pub use mutations::PlannedMutation;
pub use runs::RunId;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqlitePool, Transaction};
pub use state::{BudgetLimit, FinishCause, PauseCause, State, StateName};
pub use studies::{RunStanding, StoredStudy, StudyPlan, StudyRun};
use tokio::sync::watch;
pub use trials::{PlannedTrial, TrialDetails};
use upkeep::BUSY_TIMEOUT;

/// With few, reading a long campaign is mostly switching between threads.
const ROWS_AHEAD: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CampaignId(i64);

#[cfg(test)]
impl CampaignId {
    pub fn for_test(id: i64) -> Self {
        Self(id)
    }
}

/// The database of one data directory.
#[derive(Clone, Debug)]
pub struct Store {
    readers: SqlitePool,
    /// One connection, so that writers queue here and a slow reader never holds one up.
    writer: SqlitePool,
    committed: watch::Sender<()>,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, upkeep::MIGRATIONS)
            .await
            .map_err(|error| match error {
                StoreError::Database(cause) => StoreError::Open {
                    path: path.to_owned(),
                    cause,
                },
                other => other,
            })
    }

    /// Refuses a database that an older daemon is using.
    pub async fn open_without_upgrade(path: &Path) -> Result<Self> {
        if upkeep::format_at(path).await? < upkeep::MIGRATIONS.len() {
            return Err(StoreError::OlderDaemon(path.to_owned()));
        }
        Self::open(path).await
    }

    async fn open_with(path: &Path, migrations: &[(&'static str, &'static str)]) -> Result<Self> {
        let _only_one_upgrades = upkeep::lock_for_upgrade(path).await?;
        upkeep::before_migrating(path, migrations.len()).await?;
        let options = SqliteConnectOptions::new()
            .filename(path)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT)
            .row_buffer_size(ROWS_AHEAD);
        let pool = |connections| {
            SqlitePoolOptions::new()
                .max_connections(connections)
                .acquire_timeout(BUSY_TIMEOUT)
                // A connection to a file does not go stale, and each test is a trip to its thread.
                .test_before_acquire(false)
                .after_connect(|connection, _| Box::pin(keep_query_plans(connection)))
        };
        let writer = pool(1).connect_with(options.clone()).await?;
        upkeep::migrate(&writer, migrations).await?;
        Ok(Self {
            readers: pool(4).connect_lazy_with(options),
            writer,
            committed: watch::Sender::new(()),
        })
    }

    /// Waits for the connections to close, which folds the write-ahead log into the database.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }

    /// Begins a change to one campaign. Dropping the writer takes the change back.
    pub async fn write(&self, campaign: CampaignId) -> Result<Writer> {
        let mut transaction = self.begin().await?;
        sqlx::query("SELECT 1 FROM campaigns WHERE id = ?")
            .bind(campaign.0)
            .fetch_optional(&mut *transaction)
            .await?
            .ok_or(StoreError::CampaignDeleted)?;
        Ok(Writer {
            transaction,
            campaign,
            committed: self.committed.clone(),
            last_sequence: None,
        })
    }

    async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Copies the database to an absolute path, while trials go on being stored.
    pub async fn back_up(&self, to: &Path) -> Result<()> {
        upkeep::copy(&mut *self.readers.acquire().await?, to).await
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1 FROM campaigns LIMIT 1")
            .execute(&self.readers)
            .await?;
        Ok(())
    }

    /// Changes after each commit of this process.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.committed.subscribe()
    }
}

/// SQLite would compile many a statement again whenever it is bound to other values, in the hope of
/// a better plan. No pragma turns that off.
async fn keep_query_plans(connection: &mut sqlx::SqliteConnection) -> sqlx::Result<()> {
    use rusqlite::ffi::{SQLITE_DBCONFIG_ENABLE_QPSG, sqlite3_db_config};
    let mut locked = connection.lock_handle().await?;
    let (database, no_answer) = (locked.as_raw_handle().as_ptr(), std::ptr::null_mut::<i32>());
    // SAFETY: the connection is open and locked, and this option takes an int and an optional pointer.
    unsafe { sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_QPSG, 1, no_answer) };
    Ok(())
}

/// One transaction on one campaign.
#[must_use = "nothing is stored without a commit"]
pub struct Writer {
    transaction: Transaction<'static, Sqlite>,
    campaign: CampaignId,
    committed: watch::Sender<()>,
    last_sequence: Option<u32>,
}

impl Writer {
    /// The place in the order of finishing, from 1, of the last run that this writer has finished.
    pub fn last_sequence(&self) -> Option<u32> {
        self.last_sequence
    }

    /// Commits, and only then lets the event streams know.
    pub async fn commit(self) -> Result<CampaignId> {
        self.transaction.commit().await?;
        self.committed.send_replace(());
        Ok(self.campaign)
    }
}
