//! The operations that users can ask for. The dashboard and the CLI both come here.

mod adopt;
mod analysis;
mod code;
mod comparison;
mod contest;
mod control;
mod data_dir;
mod demo;
mod doctor;
mod error;
mod events;
mod explain;
mod export;
mod focus;
mod groups;
mod history;
mod import;
mod kept_tests;
mod map;
mod population;
mod probe;
mod reach;
mod refine;
mod status;
mod submit;
mod trials;
mod upkeep;

use std::collections::HashMap;
use std::sync::Arc;

pub use analysis::Scope;
pub use code::{CodeFile, CodeLine};
pub use comparison::{GroupMatrix, Pair};
pub use contest::CampaignComparisonRequest;
pub use control::{CampaignReply, NextRequest};
pub use data_dir::{Access, DaemonLock, DataDir, Right, host_name};
pub use demo::Demo;
pub use doctor::{Finding, Verdict, examine};
pub use error::ServiceError;
pub use explain::{Report, Scoring};
pub use export::{Export, ExportContent, ExportFormat};
pub use groups::{
    ClusterRequest, Group, GroupId, GroupRequest, MergeRequest, RenameRequest, Selection,
    SelectionRequest,
};
pub use import::{ImportOrigin, ImportRequest, KleeOutputs};
pub use kept_tests::{BranchTest, BugSummary, TestSummary};
pub use refine::{DraftView, IterationSpace, RefineRequest, UndoRequest};
pub use status::CampaignStatus;
pub use submit::SubmitRequest;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
pub use trials::{TrialSummary, TrialView};
pub use upkeep::Backup;

use crate::campaign::{Command, Handle, Host, Workers};
use crate::space::did_you_mean;
use crate::store::{CampaignId, State, Store, StoredCampaign};

type Result<T> = std::result::Result<T, ServiceError>;

#[derive(Clone)]
pub struct Service {
    host: Host,
    /// The tasks of the campaigns that have been sent a command.
    handles: Arc<Mutex<HashMap<CampaignId, Handle>>>,
    histories: Arc<history::Histories>,
    analyses: Arc<analysis::Analyses>,
    forks: Arc<code::Forks>,
}

impl Service {
    /// With `workers` it runs trials, which only the holder of the [`DaemonLock`] may.
    pub async fn open(data_dir: &DataDir, workers: Option<Workers>) -> Result<Self> {
        let store = Store::open(&data_dir.database()).await?;
        let host = Host {
            store,
            data_dir: data_dir.path().to_owned(),
            workers,
            shutdown: CancellationToken::new(),
        };
        Ok(Self {
            host,
            handles: Arc::default(),
            histories: Arc::default(),
            analyses: Arc::default(),
            forks: Arc::default(),
        })
    }

    /// Carries on with every campaign that was running or in review when the last daemon ended.
    pub async fn host_all(&self) -> Result<()> {
        for campaign in self.store().campaigns().await? {
            if matches!(campaign.state, State::Running | State::Review { .. })
                && let Err(error) = self.send(&campaign, Command::Host).await
            {
                tracing::warn!(campaign = campaign.name, "paused, since {error}");
            }
        }
        Ok(())
    }

    /// Cancels the running trials, ends the event streams, and waits until all is stored.
    pub async fn shut_down(&self) {
        self.host.shutdown.cancel();
        let handles: Vec<Handle> = self.handles.lock().await.values().cloned().collect();
        for handle in handles {
            handle.end().await;
        }
        self.store().close().await;
    }

    fn store(&self) -> &Store {
        &self.host.store
    }

    async fn campaign(&self, name: &str) -> Result<StoredCampaign> {
        if let Some(campaign) = self.store().campaign_named(name).await? {
            return Ok(campaign);
        }
        let campaigns = self.store().campaigns().await?;
        let hint = did_you_mean(
            name,
            campaigns.iter().map(|campaign| campaign.name.as_str()),
        );
        Err(ServiceError::NotFound(format!(
            "{} has no campaign named {name}{hint}",
            self.host.data_dir.display()
        )))
    }

    /// Hands a command to the campaign's task, which is started if it has none or its own has died.
    async fn send(&self, campaign: &StoredCampaign, command: Command) -> Result<Vec<String>> {
        let handle = {
            let mut handles = self.handles.lock().await;
            match handles
                .get(&campaign.id)
                .filter(|handle| handle.live().is_some())
            {
                Some(handle) => handle.clone(),
                None => {
                    let handle = Handle::spawn(self.host.clone(), campaign.id).await?;
                    handles.insert(campaign.id, handle.clone());
                    handle
                }
            }
        };
        Ok(handle.send(command).await?)
    }
}
