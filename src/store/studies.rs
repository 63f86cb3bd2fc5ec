//! Studies, and which campaign is each of their runs.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::types::Json;
use sqlx::{Row, Sqlite};
use utoipa::ToSchema;

use super::campaigns::campaign_from;
use super::columns::RowExt;
use super::{CampaignId, FinishCause, PauseCause, Result, State, Store, StoredCampaign, Writer};
use crate::model::{RunKind, StudySlot};
use crate::settings::{Budget, Schedule, SettingsError, StudyFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StudyId(i64);

#[derive(Clone, Debug)]
pub struct StoredStudy {
    pub id: StudyId,
    pub name: String,
    pub state: State,
    pub plan: StudyPlan,
}

/// A study's file as it was last submitted, and what commands have changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudyPlan {
    pub path: PathBuf,
    pub text: String,
    /// That of each run.
    pub budget: Budget,
    pub schedule: Schedule,
    pub accept_new_klee: bool,
}

#[derive(Clone, Debug)]
pub struct StudyRun {
    pub slot: StudySlot,
    pub campaign: Option<StudyMember>,
    /// Whether it has yet to be started on the study's present plan.
    pub is_due: bool,
    /// Why it could not be.
    pub fault: Option<String>,
}

#[derive(Clone, Debug)]
pub struct StudyMember {
    pub id: CampaignId,
    pub name: String,
    pub state: State,
    /// Whether it has a bug, or a branch that is not only from examples.
    pub has_finds: bool,
}

/// Where one of a study's runs stands.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
#[display(rename_all = "lowercase")]
pub enum RunStanding {
    Pending,
    Running,
    Done,
    /// It was paused, stopped or deleted before its end.
    Halted,
    Failed,
}

impl StudyPlan {
    pub fn file(&self) -> std::result::Result<StudyFile, SettingsError> {
        StudyFile::of_text(self.path.clone(), self.text.clone())
    }
}

impl StudyMember {
    fn has_ended_in_order(&self) -> bool {
        matches!(
            self.state,
            State::Finished {
                cause: FinishCause::IterationsDone | FinishCause::Limit(_)
            }
        )
    }

    /// Then starting it afresh loses nothing.
    pub fn has_failed_empty(&self) -> bool {
        !self.has_finds && self.failure().is_some()
    }

    /// To end without a find is more likely a fault of its set-up than a result.
    fn failure(&self) -> Option<String> {
        match &self.state {
            State::Paused {
                cause: PauseCause::Error(message),
            } => Some(message.clone()),
            _ => (self.has_ended_in_order() && !self.has_finds).then(|| {
                format!(
                    "it covered no branch; `kleetune trials {} 1` shows why",
                    self.name
                )
            }),
        }
    }
}

impl StudyRun {
    pub fn standing(&self) -> RunStanding {
        match &self.campaign {
            Some(member) if member.state.is_active() => RunStanding::Running,
            _ if self.is_due => RunStanding::Pending,
            _ if self.failure().is_some() => RunStanding::Failed,
            Some(member) if member.has_ended_in_order() => RunStanding::Done,
            _ => RunStanding::Halted,
        }
    }

    /// Whether it has a campaign whose settings later repeats must share.
    pub fn has_begun(&self) -> bool {
        self.campaign
            .as_ref()
            .is_some_and(|it| !it.has_failed_empty())
    }

    pub fn failure(&self) -> Option<String> {
        self.fault
            .clone()
            .or_else(|| self.campaign.as_ref()?.failure())
    }
}

fn study_from(row: &SqliteRow) -> Result<StoredStudy> {
    Ok(StoredStudy {
        id: StudyId(row.try_get("id")?),
        name: row.try_get("name")?,
        state: row.json("state")?,
        plan: row.json("plan")?,
    })
}

fn run_from(row: &SqliteRow) -> Result<StudyRun> {
    let member = |id| {
        Ok::<_, sqlx::Error>(StudyMember {
            id: CampaignId(id),
            name: row.try_get("name")?,
            state: row.json("state")?,
            has_finds: row.try_get("has_finds")?,
        })
    };
    Ok(StudyRun {
        slot: StudySlot {
            program: row.try_get("program")?,
            arm: row.try_get("arm")?,
            repeat: row.try_get("repeat")?,
        },
        campaign: row
            .try_get::<Option<i64>, _>("campaign")?
            .map(member)
            .transpose()?,
        is_due: row.try_get("due")?,
        fault: row.try_get("fault")?,
    })
}

/// A statement whose first four parameters name a run.
fn on_run(
    sql: &'static str,
    study: StudyId,
    slot: &StudySlot,
) -> Query<'static, Sqlite, SqliteArguments> {
    let query = sqlx::query(sql).bind(study.0);
    query
        .bind(slot.program.clone())
        .bind(slot.arm.clone())
        .bind(slot.repeat)
}

impl Store {
    /// Oldest first.
    pub async fn studies(&self) -> Result<Vec<StoredStudy>> {
        let query = sqlx::query("SELECT * FROM studies ORDER BY id");
        query
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(study_from)
            .collect()
    }

    pub async fn study_named(&self, name: &str) -> Result<Option<StoredStudy>> {
        let query = sqlx::query("SELECT * FROM studies WHERE name = ?").bind(name);
        query
            .fetch_optional(&self.readers)
            .await?
            .as_ref()
            .map(study_from)
            .transpose()
    }

    /// In the order in which they start.
    pub async fn study_runs(&self, study: StudyId) -> Result<Vec<StudyRun>> {
        let query = sqlx::query(
            "SELECT study_runs.*, name, state,
                 EXISTS (SELECT 1 FROM runs WHERE runs.campaign = campaigns.id AND kind != ? AND coverage > 0)
                     OR EXISTS (SELECT 1 FROM bugs WHERE bugs.campaign = campaigns.id) AS has_finds
             FROM study_runs LEFT JOIN campaigns ON id = campaign WHERE study = ? ORDER BY position",
        );
        query
            .bind(Json(RunKind::Examples))
            .bind(study.0)
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(run_from)
            .collect()
    }

    pub async fn campaigns_of_study(&self, study: StudyId) -> Result<Vec<StoredCampaign>> {
        let query = sqlx::query(
            "SELECT campaigns.* FROM study_runs JOIN campaigns ON id = campaign WHERE study = ?",
        );
        query
            .bind(study.0)
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(campaign_from)
            .collect()
    }

    /// The programs on which the repeats of some arm started with different spaces.
    pub async fn programs_with_changed_space(&self, study: StudyId) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT program FROM study_runs JOIN iterations USING (campaign)
             WHERE study = ? AND number = 1
             GROUP BY program, arm HAVING min(space) != max(space) ORDER BY program",
        );
        Ok(query.bind(study.0).fetch_all(&self.readers).await?)
    }

    /// The campaigns that belong to any study.
    pub async fn study_members(&self) -> Result<HashSet<CampaignId>> {
        let query =
            sqlx::query_scalar("SELECT campaign FROM study_runs WHERE campaign IS NOT NULL");
        Ok(query
            .fetch_all(&self.readers)
            .await?
            .into_iter()
            .map(CampaignId)
            .collect())
    }

    /// Makes or replaces the study of this name, with these runs in this order. The campaigns of any
    /// others stand alone afterwards.
    pub async fn save_study(
        &self,
        name: &str,
        state: &State,
        plan: &StudyPlan,
        runs: &[StudyRun],
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let id: i64 = sqlx::query_scalar(
            "INSERT INTO studies (name, state, plan) VALUES (?1, ?2, ?3)
             ON CONFLICT (name) DO UPDATE SET state = ?2, plan = ?3 RETURNING id",
        )
        .bind(name)
        .bind(Json(state))
        .bind(Json(plan))
        .fetch_one(&mut *transaction)
        .await?;
        let query = sqlx::query("DELETE FROM study_runs WHERE study = ?").bind(id);
        query.execute(&mut *transaction).await?;
        for (position, run) in (0_u32..).zip(runs) {
            let sql = "INSERT INTO study_runs VALUES (?, ?, ?, ?, ?, (SELECT id FROM campaigns WHERE id = ?), ?, ?)";
            on_run(sql, StudyId(id), &run.slot)
                .bind(position)
                .bind(run.campaign.as_ref().map(|it| it.id.0))
                .bind(run.is_due)
                .bind(&run.fault)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The run is no longer due: it has started, or cannot for this cause.
    pub async fn settle_study_run(
        &self,
        study: StudyId,
        slot: &StudySlot,
        fault: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE study_runs SET due = 0, fault = ?5 WHERE (study, program, arm, repeat) = (?1, ?2, ?3, ?4)";
        on_run(sql, study, slot)
            .bind(fault)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    /// Its campaigns stay.
    pub async fn delete_study(&self, study: StudyId) -> Result<()> {
        let query = sqlx::query("DELETE FROM studies WHERE id = ?").bind(study.0);
        query.execute(&self.writer).await?;
        Ok(())
    }
}

impl Writer {
    /// Makes this campaign the run, in place of any other.
    pub async fn join_study(&mut self, study: StudyId, slot: &StudySlot) -> Result<()> {
        let sql = "UPDATE study_runs SET campaign = ?5 WHERE (study, program, arm, repeat) = (?1, ?2, ?3, ?4)";
        on_run(sql, study, slot)
            .bind(self.campaign.0)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
