//! Repeating a trial that worked, to learn whether failures are their configurations' fault.
//!
//! If the repeat covers something, the failures stand. If not, KLEE, the target or the machine has
//! broken: the failures are taken back, to run again once the user has mended it. A repeat is never
//! stored, and no new trial starts beside it.

use super::suspicion::{FailureCheck, Suspects};
use super::{Attempt, Runner};
use crate::campaign::Toolchain;
use crate::campaign::error::{Obstacle, Result};
use crate::campaign::workers::Worker;
use crate::executor::AttemptEnd;
use crate::model::{RunResult, TrialId};
use crate::settings::Settings;
use crate::store::Event;

/// Any one trial may fail by bad luck, and a needless pause costs a night.
const REPEATS: usize = 2;

impl Runner {
    /// Starts a check if failures run together, or if they end the iteration.
    pub async fn review_failures(&mut self, is_at_end: bool) -> Result {
        let suspects = self.suspects();
        if suspects.run_together() || is_at_end && suspects.include_the_last(&self.history) {
            self.begin_check().await?;
        }
        Ok(())
    }

    /// Pauses with the alarm, unless a check may yet show that the failures behind it are not real.
    pub(super) async fn raise(&mut self, alarm: Obstacle) -> Result {
        self.begin_check().await?;
        match &mut self.check {
            Some(check) => check.alarm = Some(alarm),
            None => return Err(alarm.into()),
        }
        Ok(())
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
        if self.check.is_some() {
            return Ok(());
        }
        let quickest = self
            .store
            .trials_that_worked(self.campaign, REPEATS)
            .await?;
        let mut models: Vec<_> = quickest.iter().cycle().take(REPEATS).cloned().collect();
        models.reverse();
        if models.is_empty() {
            // Nothing has ever worked here, so there is nothing to compare with.
            self.cleared = self.history.trials.len();
        } else {
            self.check = Some(FailureCheck {
                models,
                running_after: None,
                alarm: None,
            });
        }
        Ok(())
    }

    pub(super) async fn launch_repeat(&mut self, settings: &Settings, worker: Worker) -> Result {
        let Some(model) = self.check.as_ref().and_then(|it| it.models.last()).cloned() else {
            return Ok(());
        };
        let iterations = self.store.iterations(self.campaign).await?;
        let own = iterations.iter().find(|it| it.number == model.iteration);
        let space = &own.unwrap_or(&self.iteration).space;
        let folder = self.folders.for_repeat(model.id);
        let spec = self
            .fill_folder(&folder, &model.proposal, space, settings)
            .await?;
        let running = self
            .executor
            .run(folder.clone(), Toolchain::job_limits(&spec));
        self.attempts.spawn(async move {
            Attempt {
                trial: model.id,
                folder,
                ending: running.await,
                worker: Some(worker),
            }
        });
        if let Some(check) = &mut self.check {
            check.running_after = Some(self.history.trials.len());
        }
        Ok(())
    }

    pub(super) async fn judge_repeat(&mut self, trial: TrialId, ending: AttemptEnd) -> Result {
        let Some(check) = &mut self.check else {
            return Ok(());
        };
        let finished_before = check.running_after.take().unwrap_or_default();
        let symptom = match ending {
            AttemptEnd::Finished(result) if !result.measurement.coverage.is_empty() => {
                self.cleared = finished_before;
                let alarm = self.check.take().and_then(|check| check.alarm);
                return alarm.map_or(Ok(()), |alarm| Err(alarm.into()));
            }
            AttemptEnd::Finished(result) => symptom_of(&result),
            AttemptEnd::Failed(reason) => reason,
            _ => return Ok(()),
        };
        check.models.pop();
        if !check.models.is_empty() {
            return Ok(());
        }
        self.is_broken = true;
        let retracted = self.suspects().ids;
        let count = retracted.len();
        let mut writer = self.store.write(self.campaign).await?;
        writer.retract_trials(&retracted).await?;
        writer
            .announce(&Event::Retracted { trials: retracted })
            .await?;
        writer.commit().await?;
        self.history = self.histories.of(self.campaign).await?;
        Err(Obstacle::Broken {
            trial,
            symptom,
            retracted: count,
        }
        .into())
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
