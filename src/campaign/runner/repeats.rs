//! Repeating a trial that worked, to learn whether failures are their configurations' fault.
//!
//! If the repeat covers something, the failures stand. If not, KLEE, the target or the machine has
//! broken: the failures are taken back, to run again once the user has mended it. A repeat is never
//! stored, and no new trial starts beside it.

use std::sync::Arc;

use super::suspicion::{FailureCheck, Suspects};
use super::{RunSubject, Runner};
use crate::campaign::error::{Obstacle, Result};
use crate::campaign::workers::Worker;
use crate::campaign::{Host, Toolchain};
use crate::model::{IterationNumber, RunResult, TrialId};
use crate::settings::Settings;
use crate::store::{CampaignId, PlannedTrial};

/// Any one trial may fail by bad luck, and a needless pause costs a night.
const REPEATS: usize = 2;

impl Runner {
    /// Whether an iteration that is at its end needs a runner to check its last failures.
    pub async fn has_failures_to_check(
        host: &Host,
        campaign: CampaignId,
        iteration: IterationNumber,
    ) -> Result<bool> {
        let history = host.histories.of(campaign).await?;
        let cleared = host.store.cleared_trials(campaign).await?;
        Ok(Suspects::of(&history, iteration, cleared).include_the_last(&history))
    }

    /// Starts a check if failures run together, or if they end the iteration.
    pub async fn review_failures(&mut self, is_at_end: bool) -> Result {
        if self.is_checking() {
            return Ok(());
        }
        let suspects = self.suspects();
        if suspects.run_together() || is_at_end && suspects.include_the_last(&self.history) {
            self.begin_check().await?;
        }
        if !self.is_checking() && !is_at_end {
            self.check = self.check_of_failing_engine();
        }
        Ok(())
    }

    /// Pauses with the alarm, unless a check may yet show that the failures behind it are not real.
    pub(super) async fn raise(&mut self, alarm: Obstacle) -> Result {
        if !self.is_checking() {
            self.begin_check().await?;
        }
        match &mut self.check {
            Some(check) => check.alarm = Some(alarm),
            None => return Err(alarm.into()),
        }
        Ok(())
    }

    /// The failures of a campaign that has only now begun to work, perhaps because the user has
    /// mended something. Running them again tells.
    pub fn failures_to_retry(&self) -> Option<Vec<TrialId>> {
        let has_worked = || self.history.trials.iter().any(|trial| !trial.failed());
        (!self.unproven.is_empty() && has_worked()).then(|| self.unproven.clone())
    }

    pub fn is_checking(&self) -> bool {
        self.check.is_some()
    }

    /// Whether the next worker is for a repeat.
    pub fn is_repeat_due(&self) -> bool {
        self.check
            .as_ref()
            .is_some_and(|it| it.running_after.is_none())
    }

    async fn begin_check(&mut self) -> Result {
        let iterations = self.store.iterations(self.campaign).await?;
        // Today's KLEE may lack an option of an earlier iteration.
        let unfit = iterations
            .iter()
            .rfind(|it| !self.toolchain.engines.mismatches(&it.space).is_empty());
        let after = unfit.map_or(IterationNumber(0), |it| it.number);
        let quickest = self
            .store
            .trials_that_worked(self.campaign, after, REPEATS)
            .await?;
        let with_space = |trial: &PlannedTrial| {
            let own = iterations.iter().find(|it| it.number == trial.iteration);
            let space = Arc::clone(&own.unwrap_or(&self.iteration).space);
            (trial.clone(), space)
        };
        let engines = &self.toolchain.engines;
        let quickest = quickest
            .iter()
            .filter(|it| engines.running(&it.proposal.configuration).is_some());
        let mut models: Vec<_> = quickest.cycle().take(REPEATS).map(with_space).collect();
        // The machine is sound if any engine works.
        let of_engines = self
            .planner
            .space()
            .engines()
            .into_iter()
            .filter_map(|it| self.model_of(&it));
        models.extend(of_engines.map(|it| with_space(&it)));
        models.reverse();
        if models.is_empty() {
            // Nothing has ever worked here, so there is nothing to compare with.
            self.clear(self.history.trials.len()).await?;
        } else {
            self.check = Some(FailureCheck {
                models,
                engine: None,
                running_after: None,
                alarm: None,
            });
        }
        Ok(())
    }

    pub(super) async fn launch_repeat(&mut self, settings: &Settings, worker: Worker) -> Result {
        let Some((model, space)) = self.check.as_ref().and_then(|it| it.models.last()).cloned()
        else {
            return Ok(());
        };
        let folder = self.folders.for_repeat(model.id);
        let spec = self
            .fill_folder(&folder, &model.proposal, &space, settings)
            .await?;
        let running = self
            .executor
            .run(folder.clone(), Toolchain::job_limits(&spec));
        self.watch(RunSubject::Trial(model.id), folder, running, worker);
        if let Some(check) = &mut self.check {
            check.running_after = Some(self.history.trials.len());
        }
        Ok(())
    }

    /// `began_after` is how many trials had finished when the repeat began.
    pub(super) async fn judge_repeat(
        &mut self,
        trial: TrialId,
        result: &RunResult,
        began_after: Option<usize>,
    ) -> Result {
        let (Some(check), Some(began_after)) = (&mut self.check, began_after) else {
            return Ok(());
        };
        if !result.measurement.coverage.is_empty() {
            let (engine, alarm) = (check.engine.take(), check.alarm.take());
            self.check = None;
            match engine {
                Some(engine) => drop(self.engines_cleared.insert(engine, began_after)),
                None => self.clear(began_after).await?,
            }
            return alarm.map_or(Ok(()), |alarm| Err(alarm.into()));
        }
        check.models.pop();
        if !check.models.is_empty() {
            return Ok(());
        }
        if let Some(engine) = check.engine.take() {
            self.check = None;
            let symptom = symptom_of(result);
            return self.blame(Some(&engine), Obstacle::EngineFails { symptom }.into());
        }
        self.is_broken = true;
        let retracted = self.suspects().ids;

        let mut writer = self.store.write(self.campaign).await?;
        writer.retract_trials(&retracted).await?;

        writer.commit().await?;
        self.history = self.histories.of(self.campaign).await?;
        Err(Obstacle::Broken {
            trial,
            symptom: symptom_of(result),
            retracted: retracted.len(),
        }
        .into())
    }

    async fn clear(&mut self, trials: usize) -> Result {
        let mut writer = self.store.write(self.campaign).await?;
        writer.set_cleared_trials(trials).await?;
        writer.commit().await?;
        self.cleared = trials;
        Ok(())
    }

    fn suspects(&self) -> Suspects<'_> {
        Suspects::of(&self.history, self.iteration.number, self.cleared)
    }
}

fn symptom_of(result: &RunResult) -> String {
    match result.measurement.replays.tests {
        0 => result.outcome.to_string(),
        tests => format!(
            "KLEE wrote {tests} tests, but they cover nothing when the target runs them; \
             `kleetune replay` shows what it prints"
        ),
    }
}
