//! The task that starts a study's runs, each when there is room for it.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use crate::campaign::{Command, Workers};
use crate::doctor::{CheckedCampaign, admit};
use crate::model::{ErrorClass, StudySlot};
use crate::service::{Result, Service, ServiceError};
use crate::settings::{StudyFile, repeat_name};
use crate::store::{FinishCause, RunStanding, State, StoredCampaign, StoredStudy, StudyRun};
use crate::tuner::read_tuner;

const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// Each asks the cluster's controller about its own jobs.
const RUNS_ON_CLUSTER: u32 = 20;
/// Of a program's or an arm's name, in that of a campaign.
const SLUG_LENGTH: usize = 11;

impl Service {
    /// Makes sure that the study has a task, if this process is a daemon.
    pub(in crate::service) fn conduct(&self, name: &str, conducted: &mut HashSet<String>) {
        if let Some(workers) = self.host.workers.clone()
            && conducted.insert(name.to_owned())
        {
            let task = self.clone().conduct_to_the_end(name.to_owned(), workers);
            tokio::spawn(self.host.shutdown.clone().run_until_cancelled_owned(task));
        }
    }

    async fn conduct_to_the_end(self, name: String, workers: Workers) {
        loop {
            let mut conducted = self.conducted.lock().await;
            match self.take_study_step(&name, &workers).await {
                Ok(StudyStep::Started) => continue,
                Ok(StudyStep::Waiting) => {}
                Ok(StudyStep::Ended) => {
                    conducted.remove(&name);
                    return;
                }
                Err(error) => tracing::warn!(study = name, "will try again: {error}"),
            }
            drop(conducted);
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }

    async fn take_study_step(&self, name: &str, workers: &Workers) -> Result<StudyStep> {
        let study = self.store().study_named(name).await?;
        let Some(study) = study.filter(|it| it.state.is_active()) else {
            return Ok(StudyStep::Ended);
        };
        let (plan, file) = (&study.plan, study.plan.file()?);
        let runs = self.store().study_runs(study.id).await?;
        let is_running = |run: &&StudyRun| run.standing() == RunStanding::Running;
        let running = runs.iter().filter(is_running).count() as u32;
        let room =
            workers.room(plan.budget.memory, file.is_on_cluster) / plan.budget.workers.unwrap_or(1);
        let room = if file.is_on_cluster {
            room.min(RUNS_ON_CLUSTER)
        } else {
            room
        };
        let has_time = plan.schedule.openings(Timestamp::now()).next().is_some();
        let has_room = has_time && running < file.parallel.unwrap_or(room).max(1);

        let mut due = runs.iter().filter(|it| it.is_due);
        if let Some(run) = due
            .clone()
            .find(is_running)
            .or_else(|| due.next().filter(|_| has_room))
        {
            let fault = match self.start_study_run(&study, &file, run).await {
                Ok(()) => None,
                Err(error) if self.host.shutdown.is_cancelled() => return Err(error),
                Err(ServiceError::Store(error)) if error.class() == ErrorClass::Failed => {
                    return Err(error.into());
                }
                Err(error) => Some(error.to_string()),
            };
            self.store()
                .settle_study_run(study.id, &run.slot, fault.as_deref())
                .await?;
            return Ok(StudyStep::Started);
        }
        if running > 0 {
            return Ok(StudyStep::Waiting);
        }
        let cause = if has_time {
            FinishCause::IterationsDone
        } else {
            FinishCause::ScheduleEnded
        };
        self.store()
            .save_study(name, &State::Finished { cause }, plan, &runs)
            .await?;
        Ok(StudyStep::Ended)
    }

    /// Makes the run's campaign, or has it go on with the study's present plan.
    async fn start_study_run(
        &self,
        study: &StoredStudy,
        file: &StudyFile,
        run: &StudyRun,
    ) -> Result<()> {
        let mut campaign = file.campaign(&run.slot, &study.plan.budget, read_tuner)?;
        campaign.settings.schedule = study.plan.schedule.clone();
        let mut checked = CheckedCampaign::check(campaign, &self.host.data_dir).await?;
        if let Some(empty) = run.campaign.as_ref().filter(|it| it.has_failed_empty()) {
            self.delete_by_id(empty.id).await?;
        } else if let Some(member) = &run.campaign {
            if can_go_on(&self.store().campaign(member.id).await?, &checked) {
                let command = Command::Resubmit {
                    setup: Box::new(checked.setup()),
                    accept_new_klee: study.plan.accept_new_klee,
                };
                return Ok(self.tasks.send(member.id, command).await.map(drop)?);
            }
            self.tasks.send(member.id, Command::Stop).await?;
            self.store_series(member.id, None).await?;
        }
        // The study's check has tried each program, but left no engine out of this space.
        if !checked.file.settings.engine.builds.is_empty() {
            admit(&mut checked, &self.host.data_dir).await?;
        }
        let examples = self
            .first_examples(&checked.file, &checked.toolchain, &mut Vec::new())
            .await?;
        let creating = self.creating.lock().await;
        let series = series_name(file, &run.slot);
        checked.file.name = self
            .free_name(repeat_name(&series, run.slot.repeat))
            .await?;
        let mut writer = self
            .begin_campaign(&checked, Some(&series), &examples)
            .await?;
        writer.join_study(study.id, &run.slot).await?;
        let id = writer.commit().await?;
        drop(creating);
        Ok(self.tasks.send(id, Command::Host).await.map(drop)?)
    }

    async fn free_name(&self, wanted: String) -> Result<String> {
        let (mut name, mut number) = (wanted.clone(), 1);
        while self.store().campaign_named(&name).await?.is_some() {
            number += 1;
            name = format!("{wanted}-{number}");
        }
        Ok(name)
    }
}

enum StudyStep {
    Started,
    Waiting,
    Ended,
}

/// A single run cannot be made longer. It starts again, and the shorter one stays as a campaign of its own.
fn can_go_on(known: &StoredCampaign, wanted: &CheckedCampaign) -> bool {
    let (known, wanted) = (known.setup.as_ref(), &wanted.file.settings);
    wanted.single_run.is_none()
        || known.is_some_and(|it| it.settings.budget.trial_time == wanted.budget.trial_time)
}

fn series_name(file: &StudyFile, slot: &StudySlot) -> String {
    let program = slug(&slot.program, file.programs.iter());
    let arm = slug(&slot.arm, file.arms.iter().map(|it| &it.name));
    format!("{}.{program}.{arm}", file.name)
}

/// The name if a campaign's can hold it, and else what it can, with the name's position among `all`.
fn slug<'a>(name: &str, mut all: impl Iterator<Item = &'a String>) -> String {
    let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "-_".contains(*letter);
    let plain: String = name.chars().filter(is_plain).take(SLUG_LENGTH).collect();
    if plain == name {
        return plain;
    }
    let number = all.position(|it| it == name).unwrap_or_default() + 1;
    format!("{plain:.7}-{number}")
}
