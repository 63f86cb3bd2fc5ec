//! Pausing, resuming, stopping, extending and deleting a study.

use jiff::Timestamp;

use super::StudyReply;
use crate::campaign::{BudgetChange, CampaignError, Command};
use crate::service::error::StudyRefusal;
use crate::service::{Result, Service};
use crate::settings::ScheduleChange;
use crate::store::{RunStanding, State, StoredStudy, StudyRun};

impl Service {
    pub async fn pause_study(&self, name: &str) -> Result<StudyReply> {
        self.halt_study(name, State::PAUSED_BY_USER).await
    }

    pub async fn stop_study(&self, name: &str) -> Result<StudyReply> {
        self.halt_study(name, State::STOPPED).await
    }

    /// Also tries its failed runs again.
    pub async fn resume_study(&self, name: &str) -> Result<StudyReply> {
        self.replan(name, |study| {
            study.state = State::Running;
            Ok(())
        })
        .await
    }

    /// Only what leaves new runs comparable with the old can change.
    pub async fn change_study_budget(
        &self,
        name: &str,
        change: BudgetChange,
    ) -> Result<StudyReply> {
        let fixed = [change.trial_time, change.cpu_time, change.plateau];
        if fixed.iter().any(Option::is_some) || change.workers.is_some() || !change.lift.is_empty()
        {
            return Err(StudyRefusal::FixedLimit.into());
        }
        self.replan(name, |study| {
            study.plan.budget = change.applied_to(study.plan.budget);
            Ok(())
        })
        .await
    }

    pub async fn change_study_schedule(
        &self,
        name: &str,
        change: ScheduleChange,
    ) -> Result<StudyReply> {
        self.replan(name, |study| {
            let changed = change.applied_to(&study.plan.schedule, Timestamp::now());
            study.plan.schedule = changed.map_err(CampaignError::from)?;
            Ok(())
        })
        .await
    }

    /// Deletes the campaigns of its runs too.
    pub async fn delete_study(&self, name: &str) -> Result<()> {
        let _no_run_starts = self.conducted.lock().await;
        let study = self.queries.study(name).await?;
        let runs = self.store().study_runs(study.id).await?;
        if study.state.is_active() || runs.iter().any(|it| it.standing() == RunStanding::Running) {
            return Err(CampaignError::NotEnded(study.name).into());
        }
        for member in runs.into_iter().filter_map(|it| it.campaign) {
            self.delete_by_id(member.id).await?;
        }
        Ok(self.store().delete_study(study.id).await?)
    }

    async fn halt_study(&self, name: &str, state: State) -> Result<StudyReply> {
        let _no_run_starts = self.conducted.lock().await;
        let study = self.queries.study(name).await?;
        let runs = self.store().study_runs(study.id).await?;
        match study.state {
            State::Finished { .. } if state != State::STOPPED => {
                return Err(CampaignError::Finished(study.name).into());
            }
            State::Finished { .. } => {}
            _ => {
                self.store()
                    .save_study(name, &state, &study.plan, &runs)
                    .await?;
            }
        }
        self.halt_members(&runs, &state).await?;
        self.study_reply(name, Vec::new()).await
    }

    /// Brings those that are running into this state, which is paused or stopped.
    pub(super) async fn halt_members(&self, runs: &[StudyRun], state: &State) -> Result<()> {
        let members = runs.iter().filter_map(|it| it.campaign.as_ref());
        for member in members.filter(|it| it.state.is_active()) {
            let command = if *state == State::STOPPED {
                Command::Stop
            } else {
                Command::Pause
            };
            match self.tasks.send(member.id, command).await {
                Ok(_) | Err(CampaignError::Finished(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Changes a study, and has every run that the change concerns started again.
    async fn replan(
        &self,
        name: &str,
        change: impl FnOnce(&mut StoredStudy) -> Result<()>,
    ) -> Result<StudyReply> {
        let mut conducted = self.conducted.lock().await;
        let mut study = self.queries.study(name).await?;
        let (file, before) = (study.plan.file()?, study.plan.budget);
        change(&mut study)?;
        let is_extended = file.lengths(&before) != file.lengths(&study.plan.budget);
        let mut runs = self.store().study_runs(study.id).await?;
        for run in runs
            .iter_mut()
            .filter(|it| is_extended || it.standing() != RunStanding::Done)
        {
            (run.is_due, run.fault) = (true, None);
        }
        let has_ended_by_itself =
            matches!(study.state, State::Finished { .. }) && study.state != State::STOPPED;
        if has_ended_by_itself {
            study.state = State::Running;
        }
        self.store()
            .save_study(name, &study.state, &study.plan, &runs)
            .await?;
        self.conduct(name, &mut conducted);
        let cost = is_extended.then(|| format!("{name}: {}", file.cost(&study.plan.budget)));
        self.study_reply(name, cost.into_iter().collect()).await
    }

    pub(super) async fn study_reply(
        &self,
        name: &str,
        messages: Vec<String>,
    ) -> Result<StudyReply> {
        let status = self.queries.study_status(name).await?;
        Ok(StudyReply { status, messages })
    }
}
