//! Pausing, resuming, stopping, moving on and deleting.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Service};
use crate::campaign::{BudgetChange, Command};
use crate::query::CampaignStatus;
use crate::settings::ScheduleChange;
use crate::store::CampaignId;

/// A campaign after a command.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CampaignReply {
    #[serde(flatten)]
    pub status: CampaignStatus,
    /// False if the command left the campaign's state, settings and iteration as they were.
    #[serde(default)]
    #[schema(required)]
    pub changed: bool,
    /// What the sender of the command should know.
    pub messages: Vec<String>,
    /// The further campaigns that a file with `repeats` stands for.
    pub repeats: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NextRequest {
    /// Discard the running trials, and do not wait for them.
    pub now: bool,
    /// The draft's revision as the sender saw it. If it has changed since, nothing starts.
    pub revision: Option<u32>,
}

impl Service {
    pub async fn pause(&self, name: &str) -> Result<CampaignReply> {
        self.command(name, Command::Pause).await
    }

    pub async fn resume(&self, name: &str) -> Result<CampaignReply> {
        self.command(name, Command::Resume).await
    }

    pub async fn stop(&self, name: &str) -> Result<CampaignReply> {
        self.command(name, Command::Stop).await
    }

    pub async fn next(
        &self,
        name: &str,
        NextRequest { now, revision }: NextRequest,
    ) -> Result<CampaignReply> {
        self.command(name, Command::Next { now, revision }).await
    }

    pub async fn change_budget(&self, name: &str, change: BudgetChange) -> Result<CampaignReply> {
        self.command(name, Command::ChangeBudget(change)).await
    }

    pub async fn change_schedule(
        &self,
        name: &str,
        change: ScheduleChange,
    ) -> Result<CampaignReply> {
        self.command(name, Command::ChangeSchedule(change)).await
    }

    pub async fn delete(&self, name: &str) -> Result<()> {
        self.delete_by_id(self.queries.campaign(name).await?.id)
            .await
    }

    pub(super) async fn delete_by_id(&self, campaign: CampaignId) -> Result<()> {
        self.tasks.send(campaign, Command::Delete).await?;
        self.tasks.forget(campaign).await;
        self.queries.forget(campaign);
        Ok(())
    }

    pub(super) async fn send(&self, name: &str, command: Command) -> Result<Vec<String>> {
        let campaign = self.queries.campaign(name).await?;
        Ok(self.tasks.send(campaign.id, command).await?)
    }

    pub(super) async fn command(&self, name: &str, command: Command) -> Result<CampaignReply> {
        let is_new = matches!(command, Command::Host);
        let before = self.queries.standing(name).await?;
        let mut messages = self.send(name, command).await?;
        let changed = is_new || self.queries.standing(name).await? != before;
        let status = self.queries.status(name).await?;
        if let Some(plan) = &status.plan
            && let (Some(asked), Some(workers)) = (plan.budget.workers, plan.workers)
            && asked > workers
        {
            messages.push(format!(
                "the budget asks for {asked} workers and the cores and memory hold {workers}: more would \
                 turn good configurations into failures; --workers on `run` or `serve` overrules this"
            ));
        }
        Ok(CampaignReply {
            status,
            changed,
            messages,
            repeats: Vec::new(),
        })
    }
}
