//! Where a study and each of its runs stand.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::StudySlot;
use crate::query::{Queries, QueryError, Result};
use crate::settings::{Budget, Opening, ScheduleChange};
use crate::store::{FinishCause, RunStanding, State, StateName, StoredStudy, StudyRun};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StudySummary {
    pub name: String,
    pub state: StateName,
    /// Why it is waiting, paused or finished.
    #[schema(required)]
    pub reason: Option<String>,
    pub programs: Vec<String>,
    pub arms: Vec<String>,
    pub total_runs: u32,
    pub done: u32,
    pub running: u32,
    pub failed: u32,
    /// What all its runs cost together.
    pub core_hours: f64,
    /// That of each run.
    pub budget: Budget,
    /// The zone of its schedule.
    pub time_zone: String,
    /// The entries of its schedule, as `PATCH schedule` takes them.
    pub schedule: ScheduleChange,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StudyStatus {
    #[serde(flatten)]
    pub summary: StudySummary,
    /// In the order in which they start.
    pub runs: Vec<StudyRunStatus>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StudyRunStatus {
    #[serde(flatten)]
    pub slot: StudySlot,
    pub standing: RunStanding,
    /// Null until its turn has come.
    #[schema(required)]
    pub campaign: Option<String>,
    /// Why it failed.
    #[schema(required)]
    pub failure: Option<String>,
}

impl Queries {
    pub async fn study(&self, name: &str) -> Result<StoredStudy> {
        let study = self.store().study_named(name).await?;
        study.ok_or_else(|| QueryError::NoStudy(name.to_owned()))
    }

    pub async fn study_summaries(&self) -> Result<Vec<StudySummary>> {
        let mut summaries = Vec::new();
        for study in self.store().studies().await? {
            summaries.push(summary(&study, &self.store().study_runs(study.id).await?)?);
        }
        Ok(summaries)
    }

    pub async fn study_status(&self, name: &str) -> Result<StudyStatus> {
        let study = self.study(name).await?;
        let runs = self.store().study_runs(study.id).await?;
        let status = |run: &StudyRun| StudyRunStatus {
            slot: run.slot.clone(),
            standing: run.standing(),
            campaign: run.campaign.as_ref().map(|it| it.name.clone()),
            failure: run
                .failure()
                .filter(|_| run.standing() == RunStanding::Failed),
        };
        Ok(StudyStatus {
            summary: summary(&study, &runs)?,
            runs: runs.iter().map(status).collect(),
        })
    }
}

fn summary(
    StoredStudy {
        name, state, plan, ..
    }: &StoredStudy,
    runs: &[StudyRun],
) -> Result<StudySummary> {
    let file = plan.file()?;
    let counts = runs.iter().counts_by(StudyRun::standing);
    let count = |standing| counts.get(&standing).copied().unwrap_or(0) as u32;
    let now = Timestamp::now();
    let (state, reason) = match (state, plan.schedule.openings(now).next()) {
        (State::Running, Some(opening @ Opening { from, .. })) if from > now => (
            StateName::Waiting,
            Some(format!(
                "it runs {}",
                opening.in_words(&plan.schedule.zone())
            )),
        ),
        (
            State::Finished {
                cause: FinishCause::IterationsDone,
            },
            _,
        ) => (StateName::Finished, None),
        _ => (state.name(), state.reason()),
    };
    Ok(StudySummary {
        name: name.clone(),
        state,
        reason,
        total_runs: runs.len() as u32,
        done: count(RunStanding::Done),
        running: count(RunStanding::Running),
        failed: count(RunStanding::Failed),
        core_hours: file.core_hours(&plan.budget),
        budget: plan.budget,
        time_zone: plan.schedule.zone_name(),
        schedule: ScheduleChange::making(&plan.schedule),
        programs: file.programs,
        arms: file.arms.into_iter().map(|it| it.name).collect(),
    })
}
