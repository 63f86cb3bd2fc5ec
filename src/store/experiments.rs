//! Experiments, and which campaigns are their runs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::columns::RowExt;
use super::{CampaignId, Event, Result, Store, Writer};
use crate::settings::Span;

/// An experiment's number in its campaign, from 1.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
pub struct ExperimentNumber(pub u32);

/// What an experiment tests, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ExperimentPlan {
    /// The edits that the control goes without, as `kleetune refine` takes them.
    pub edits: Vec<String>,
    /// The names of the examples that it goes without.
    pub examples: Vec<String>,
    /// Whether the runs start without the campaign's tests.
    pub fresh: bool,
    /// Of each run.
    pub time: Span,
    /// Of each run.
    pub workers: u32,
    /// The runs of each side.
    pub repeats: u32,
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
pub enum ExperimentSide {
    Draft,
    Control,
}

#[derive(Clone, Debug)]
pub struct StoredExperiment {
    pub number: ExperimentNumber,
    pub plan: ExperimentPlan,
    /// The names of those of its campaigns that have not been deleted.
    pub runs: Vec<(ExperimentSide, String)>,
}

impl Store {
    /// Oldest first.
    pub async fn experiments(&self, campaign: CampaignId) -> Result<Vec<StoredExperiment>> {
        let query = sqlx::query(
            "SELECT number, plan,
                 (SELECT json_group_array(json_array(json(side), name) ORDER BY id)
                  FROM experiment_runs JOIN campaigns ON id = experiment_runs.campaign
                  WHERE source = experiments.campaign AND experiment = number) AS runs
             FROM experiments WHERE campaign = ? ORDER BY number",
        );
        let rows = query.bind(campaign.0).fetch_all(&self.readers).await?;
        rows.iter()
            .map(|row| {
                Ok(StoredExperiment {
                    number: ExperimentNumber(row.try_get("number")?),
                    plan: row.json("plan")?,
                    runs: row.json("runs")?,
                })
            })
            .collect()
    }
}

impl Writer {
    pub async fn add_experiment(
        &mut self,
        number: ExperimentNumber,
        plan: &ExperimentPlan,
        runs: &[(ExperimentSide, CampaignId)],
    ) -> Result<()> {
        sqlx::query("INSERT INTO experiments (campaign, number, plan) VALUES (?, ?, ?)")
            .bind(self.campaign.0)
            .bind(number.0)
            .bind(Json(plan))
            .execute(&mut *self.transaction)
            .await?;
        for (side, run) in runs {
            sqlx::query("INSERT INTO experiment_runs (campaign, source, experiment, side) VALUES (?, ?, ?, ?)")
                .bind(run.0)
                .bind(self.campaign.0)
                .bind(number.0)
                .bind(Json(side))
                .execute(&mut *self.transaction)
                .await?;
        }
        self.announce(&Event::Settings).await
    }

    pub async fn delete_experiment(&mut self, number: ExperimentNumber) -> Result<()> {
        sqlx::query("DELETE FROM experiments WHERE campaign = ? AND number = ?")
            .bind(self.campaign.0)
            .bind(number.0)
            .execute(&mut *self.transaction)
            .await?;
        self.announce(&Event::Settings).await
    }
}
