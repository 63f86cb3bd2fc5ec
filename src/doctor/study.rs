//! The check of a study's programs and arms, before any of its runs starts.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;

use super::admission::admit;
use super::checked::CheckedCampaign;
use super::finding::{DoctorFinding, Severity};
use crate::model::StudySlot;
use crate::settings::{SettingsError, StudyFile};
use crate::tuner::read_tuner;

pub struct CheckedStudy {
    /// The first repeat of each arm on each program for which that cannot run, with the cause.
    pub faults: Vec<(StudySlot, SettingsError)>,
    /// One that can.
    pub sample: Option<CheckedCampaign>,
}

impl CheckedStudy {
    /// Reads the tables of every arm on every program, and tries each program and each arm until it
    /// has worked once, as those of `begun` have. Refuses an arm that works on no program.
    pub async fn check(
        file: &StudyFile,
        begun: &[&StudySlot],
        data_dir: &Path,
    ) -> Result<Self, SettingsError> {
        let mut programs: HashSet<_> = begun.iter().map(|it| it.program.clone()).collect();
        let mut arms: HashSet<_> = begun.iter().map(|it| it.arm.clone()).collect();
        let (mut faults, mut sample) = (Vec::new(), None);
        for slot in file.slots().into_iter().filter(|it| it.repeat == 1) {
            let is_known = programs.contains(&slot.program) && arms.contains(&slot.arm);
            let tried = async {
                let campaign = file.campaign(&slot, &file.budget, read_tuner)?;
                if !is_known {
                    let mut checked = CheckedCampaign::check(campaign, data_dir).await?;
                    admit(&mut checked, data_dir).await?;
                    sample.get_or_insert(checked);
                }
                Ok(())
            };
            match tried.await {
                Ok(()) => {
                    programs.insert(slot.program);
                    arms.insert(slot.arm);
                }
                Err(fault) => faults.push((slot, fault)),
            }
        }
        let is_hopeless = |arm: &str| {
            faults.iter().filter(|(it, _)| it.arm == arm).count() == file.programs.len()
        };
        let hopeless = faults.iter().positions(|(slot, _)| is_hopeless(&slot.arm));
        // On a program that works, the fault is the arm's own.
        match hopeless.min_by_key(|it| !programs.contains(&faults[*it].0.program)) {
            Some(position) => Err(faults.swap_remove(position).1),
            None => Ok(Self { faults, sample }),
        }
    }

    /// Each cause once, with the program that it keeps from running.
    pub fn fault_messages(&self) -> Vec<String> {
        let message =
            |(slot, fault): &(StudySlot, _)| format!("{} cannot run: {fault}", slot.program);
        self.faults.iter().map(message).unique().collect()
    }
}

pub(super) async fn examine(
    path: &Path,
    data_dir: &Path,
) -> Result<Vec<DoctorFinding>, SettingsError> {
    let file = StudyFile::load(path)?;
    let faults = CheckedStudy::check(&file, &[], data_dir)
        .await?
        .fault_messages();
    let problems = faults
        .into_iter()
        .map(|it| Severity::Problem.on("program", it));
    Ok(problems
        .chain([Severity::Ok.on("study", file.cost(&file.budget))])
        .collect())
}
