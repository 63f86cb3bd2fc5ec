//! Opening a data directory's campaigns, and letting go of them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::{DataDir, Result};
use crate::campaign::{Command, Host, Tasks, Workers};
use crate::history::Histories;
use crate::query::Queries;
use crate::store::Store;

/// A history that nobody has asked for in this long is dropped. Loading it again takes seconds at most.
const IDLE_TIME: Duration = Duration::from_mins(5);
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);

/// Carries out commands on the campaigns of one data directory.
#[derive(Clone)]
pub struct Service {
    pub(super) host: Host,
    pub(super) tasks: Tasks,
    pub queries: Queries,
    /// Held from finding a new campaign's name free until it is taken.
    pub(super) creating: Arc<Mutex<()>>,
    /// Written while a scope changes. Read by whatever takes branches' numbers or the scope in one
    /// step and stores them in another: examples, gaps' actions and clones. `creating` comes first.
    pub(super) renumbering: Arc<tokio::sync::RwLock<()>>,
    /// The studies that have a task. Held while a study changes or starts a run, and before `creating`.
    pub(super) conducted: Arc<Mutex<HashSet<String>>>,
}

impl Service {
    /// With `workers` it runs trials, which only the holder of the [`super::DaemonLock`] may.
    pub async fn open(data_dir: &DataDir, workers: Option<Workers>) -> Result<Self> {
        Ok(Self::on(
            Store::open(&data_dir.database()).await?,
            data_dir,
            workers,
        ))
    }

    /// For reading beside a daemon, whose database must not be upgraded under it.
    pub async fn open_beside_daemon(data_dir: &DataDir) -> Result<Queries> {
        Ok(Self::on(
            Store::open_without_upgrade(&data_dir.database()).await?,
            data_dir,
            None,
        )
        .queries)
    }

    fn on(store: Store, data_dir: &DataDir, workers: Option<Workers>) -> Self {
        let host = Host {
            histories: Histories::new(store.clone()),
            store,
            data_dir: data_dir.path().to_owned(),
            workers,
            shutdown: CancellationToken::new(),
        };
        let tasks = Tasks::new(host.clone());
        let queries = Queries::new(host.clone(), tasks.clone());
        if host.workers.is_some() {
            let sweep = drop_idle_histories(host.histories.clone(), queries.clone());
            tokio::spawn(host.shutdown.clone().run_until_cancelled_owned(sweep));
        }
        Self {
            host,
            tasks,
            queries,
            renumbering: Arc::default(),
            creating: Arc::default(),
            conducted: Arc::default(),
        }
    }

    /// Carries on with every campaign that was running or in review when the last daemon ended, and
    /// with every search for lines and every study.
    pub async fn host_all(&self) -> Result<()> {
        for campaign in self.store().campaigns().await? {
            if campaign.state.is_active()
                && let Err(error) = self.tasks.send(campaign.id, Command::Host).await
            {
                tracing::warn!(campaign = campaign.name, "paused, since {error}");
            }
            if self.store().unfinished_search(campaign.id).await?.is_some() {
                self.tasks.send(campaign.id, Command::Search).await?;
            }
        }
        let mut conducted = self.conducted.lock().await;
        for study in self.store().studies().await? {
            self.conduct(&study.name, &mut conducted);
        }
        Ok(())
    }

    /// Cancels the running trials, ends the event streams, and waits until all is stored.
    pub async fn shut_down(&self) {
        self.tasks.shut_down().await;
        self.store().close().await;
    }

    pub(super) fn store(&self) -> &Store {
        &self.host.store
    }
}

async fn drop_idle_histories(histories: Histories, queries: Queries) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let dropped = histories.drop_idle(IDLE_TIME);
        if !dropped.is_empty() {
            dropped.into_iter().for_each(|it| queries.forget(it));
            return_free_memory();
        }
    }
}

/// glibc keeps small freed blocks for later, and a history is millions of them.
fn return_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointer, and locks the heaps that it walks.
    unsafe {
        libc::malloc_trim(0);
    }
}
