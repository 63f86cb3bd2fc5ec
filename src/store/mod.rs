//! All SQL. Reads are methods of [`Store`], and writes of a [`Writer`], which is one transaction.

mod branches;
mod campaigns;
mod columns;
mod edits;
mod events;
mod groups;
mod imports;
mod iterations;
mod kept_tests;
mod layouts;
mod trials;
mod upkeep;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use campaigns::{
    CampaignId, Fingerprint, NewCampaign, Setup, State, StateName, StoredCampaign,
};
pub use edits::{Author, EditId, StoredEdit};
pub use events::{Event, EventId, StoredEvent};
pub use groups::{SavedGroup, SavedGroupId};
pub use iterations::Iteration;
pub use kept_tests::{BugId, StoredTest};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqlitePool, Transaction};
use tokio::sync::watch;
pub use trials::{PlannedTrial, TrialDetails};

/// Long enough to wait out a large import.
const BUSY_TIMEOUT: Duration = Duration::from_mins(2);

/// With few, reading a long campaign is mostly switching between threads.
const ROWS_AHEAD: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the database {}: {cause}", path.display())]
    Open { path: PathBuf, cause: sqlx::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Copy {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("the database {} was written by a newer kleetune; upgrade to open it", .0.display())]
    Newer(PathBuf),
    #[error("a campaign named {0} exists already")]
    NameTaken(String),
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

type Result<T> = std::result::Result<T, StoreError>;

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

    async fn open_with(path: &Path, migrations: &[(&'static str, &'static str)]) -> Result<Self> {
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
        Ok(Writer {
            transaction: self.begin().await?,
            campaign,
            committed: self.committed.clone(),
        })
    }

    async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Changes after each commit of this process.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.committed.subscribe()
    }
}

/// One transaction on one campaign.
#[must_use = "nothing is stored without a commit"]
pub struct Writer {
    transaction: Transaction<'static, Sqlite>,
    campaign: CampaignId,
    committed: watch::Sender<()>,
}

impl Writer {
    /// Commits, and only then lets the event streams know.
    pub async fn commit(self) -> Result<CampaignId> {
        self.transaction.commit().await?;
        self.committed.send_replace(());
        Ok(self.campaign)
    }
}
