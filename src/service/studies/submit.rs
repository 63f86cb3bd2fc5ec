//! From a study's file to a study.

use std::collections::HashMap;

use itertools::Itertools;

use super::StudyReply;
use crate::doctor::CheckedStudy;
use crate::service::error::StudyRefusal;
use crate::service::{Result, Service, SubmitRequest};
use crate::settings::StudyFile;
use crate::store::{RunStanding, State, StudyPlan, StudyRun};
use crate::threads::unblock;

impl Service {
    /// Starts the file's study, or goes on with the one of its name. That may gain programs, arms, repeats and time.
    pub async fn submit_study(&self, request: SubmitRequest) -> Result<StudyReply> {
        let path = request.file.clone();
        let file = unblock(move || StudyFile::load(&path)).await?;
        let (_, known) = self.earlier_study(&file).await?;
        let begun = known.iter().filter(|it| it.has_begun()).map(|it| &it.slot);
        let checked = CheckedStudy::check(&file, &begun.collect_vec(), &self.host.data_dir).await?;
        let mut messages = checked.fault_messages();
        if let Some(sample) = &checked.sample {
            messages.extend(self.try_cluster(sample, None).await?);
        }

        let mut conducted = self.conducted.lock().await;
        let (old, known) = self.earlier_study(&file).await?;
        let mut plan = StudyPlan {
            path: request.file,
            text: file.text().to_owned(),
            budget: file.budget,
            schedule: file.schedule.clone(),
            accept_new_klee: request.accept_new_klee,
        };
        let mut is_extended = false;
        if let Some(old) = &old {
            let old_file = old.file()?;
            plan.budget = old.budget.following(&old_file.budget, &file.budget);
            plan.schedule = old.schedule.following(&old_file.schedule, &file.schedule);
            is_extended = old_file.lengths(&old.budget) != file.lengths(&plan.budget);
        }
        self.check_cores(&file, &plan)?;
        let mut known: HashMap<_, _> = known.into_iter().map(|it| (it.slot.clone(), it)).collect();
        let runs = file.slots().into_iter().map(|slot| {
            let old = known.remove(&slot);
            let stays_done = !is_extended
                && old
                    .as_ref()
                    .is_some_and(|it| it.standing() == RunStanding::Done);
            let mut faults = checked.faults.iter().filter(|_| !stays_done);
            let fault = faults.find(|(it, _)| (&it.program, &it.arm) == (&slot.program, &slot.arm));
            StudyRun {
                campaign: old.and_then(|it| it.campaign),
                is_due: !stays_done && fault.is_none(),
                fault: fault.map(|(_, fault)| fault.to_string()),
                slot,
            }
        });
        let runs = runs.collect_vec();
        self.store()
            .save_study(&file.name, &State::Running, &plan, &runs)
            .await?;

        let dropped = known
            .into_values()
            .filter(|it| it.campaign.is_some())
            .collect_vec();
        if !dropped.is_empty() {
            self.halt_members(&dropped, &State::STOPPED).await?;
            let count = dropped.len();
            messages.push(format!("the file no longer has {count} runs that had begun; they stay as campaigns of their own"));
        }
        messages.push(format!("{}: {}", file.name, file.cost(&plan.budget)));
        self.conduct(&file.name, &mut conducted);
        self.study_reply(&file.name, messages).await
    }

    /// The plan and the runs of the study that the file goes on with. Refuses a file that cannot.
    async fn earlier_study(&self, file: &StudyFile) -> Result<(Option<StudyPlan>, Vec<StudyRun>)> {
        let Some(study) = self.store().study_named(&file.name).await? else {
            let campaigns = self.store().campaigns().await?;
            let name = Some(&file.name);
            if campaigns
                .iter()
                .any(|it| it.name == file.name || it.series.as_ref() == name)
            {
                return Err(file
                    .place()
                    .error(StudyRefusal::NameOfCampaign(file.name.clone()))
                    .into());
            }
            return Ok((None, Vec::new()));
        };
        let (old, runs) = (study.plan.file()?, self.store().study_runs(study.id).await?);
        let begun = runs.iter().filter(|it| it.has_begun());
        for (program, arm) in begun.map(|it| (&it.slot.program, &it.slot.arm)).unique() {
            let is_kept =
                file.programs.contains(program) && file.arms.iter().any(|it| it.name == *arm);
            if is_kept && old.definition(program, arm)? != file.definition(program, arm)? {
                let (program, arm) = (program.clone(), arm.clone());
                return Err(file
                    .place()
                    .error(StudyRefusal::Redefined { program, arm })
                    .into());
            }
        }
        Ok((Some(study.plan), runs))
    }

    /// With fewer cores than it asks for, a run would get less than the report says.
    fn check_cores(&self, file: &StudyFile, plan: &StudyPlan) -> Result<()> {
        let room = self.host.workers.as_ref().filter(|_| !file.is_on_cluster);
        let room = room.map(|it| it.room(plan.budget.memory, false));
        match plan.budget.workers.zip(room) {
            Some((asked, room)) if asked > room => Err(file
                .place()
                .error(StudyRefusal::TooFewCores { asked, room })
                .into()),
            _ => Ok(()),
        }
    }
}
