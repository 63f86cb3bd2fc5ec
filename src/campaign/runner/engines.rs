//! Taking a broken engine out, so that the others go on.
//!
//! Nothing of this is stored as a decision. Each runner tries every engine again.

use std::path::Path;

use super::suspicion::FailureCheck;
use super::{RunSubject, Runner};
use crate::campaign::error::{Obstacle, Result};
use crate::campaign::{CampaignError, ToolchainError, fingerprint};
use crate::executor::AttemptEnd;
use crate::model::{FinishedTrial, Proposal};
use crate::space::Configuration;
use crate::store::PlannedTrial;
use crate::toolchain::WorkingEngine;

/// After so many of an engine's trials have failed in a row, it is checked.
const SUSPICIOUS_STREAK: usize = 3;
/// Any one trial may fail by bad luck.
const CHECKS: usize = 2;

impl Runner {
    /// Takes the engine out for this cause. If it is the last, the cause pauses the campaign.
    pub(super) fn blame(&mut self, engine: Option<&str>, cause: CampaignError) -> Result {
        let (engines, space) = (&mut self.toolchain.engines, &self.iteration.space);
        match engine {
            Some(name) if engines.named(name).is_none() => Ok(()),
            Some(name) if engines.take_out(name, &cause, space) => self.narrow_to_engines(),
            _ => Err(cause),
        }
    }

    pub(super) fn narrow_to_engines(&mut self) -> Result {
        let (engines, space) = (&self.toolchain.engines, &self.iteration.space);
        self.planner
            .narrow_to(engines.narrow(space).map_err(ToolchainError::from)?);
        self.toolchain.fingerprint.engines_out = engines.out_of(space);
        // A check that rests on an engine which is out would prove nothing.
        if let Some(check) = self.check.as_mut().filter(|it| it.running_after.is_none()) {
            check
                .models
                .retain(|(it, _)| engines.running(&it.proposal.configuration).is_some());
        }
        self.check.take_if(|it| it.models.is_empty());
        Ok(())
    }

    /// A file that has changed would make later trials differ from the earlier ones.
    pub(super) fn check_untouched(&mut self) -> Result {
        let changed = |file: &Path| CampaignError::from(Obstacle::FileChanged(file.to_owned()));
        if let Some(file) = self.toolchain.touched_target_file() {
            return Err(changed(file));
        }
        let engines = self
            .toolchain
            .engines
            .used_by(&self.iteration.space)
            .into_iter();
        let touched = engines.filter_map(|it| {
            Some((
                it.name.clone(),
                changed(self.toolchain.touched_file_of(it)?),
            ))
        });
        let touched: Vec<_> = touched.collect();
        touched
            .into_iter()
            .try_for_each(|(name, cause)| self.blame(name.as_deref(), cause))
    }

    /// Whether the attempt ran on the campaign's target and on an engine that still counts.
    pub(super) fn check_measured_alike(
        &mut self,
        subject: RunSubject,
        ending: &AttemptEnd,
    ) -> Result<bool> {
        self.check_untouched()?;
        if let (Some(engine), AttemptEnd::Finished(result)) = (self.engine_of(subject), ending)
            && let Some(seen) = &result.klee
        {
            let name = engine.name.clone();
            let known = self.toolchain.fingerprint.engine_mut(name.as_deref());
            if let Err(change) = fingerprint::check_running_klee(known, seen) {
                self.blame(name.as_deref(), change.into())?;
            }
        }
        Ok(self.configuration_of(subject).is_none() || self.engine_of(subject).is_some())
    }

    /// None for a run without KLEE, and for one whose engine is out.
    pub(super) fn engine_of(&self, subject: RunSubject) -> Option<&WorkingEngine> {
        self.toolchain
            .engines
            .running(self.configuration_of(subject)?)
    }

    fn configuration_of(&self, subject: RunSubject) -> Option<&Configuration> {
        let RunSubject::Trial(id) = subject else {
            return None;
        };
        let repeated = || Some(&self.check.as_ref()?.models.last()?.0);
        Some(
            &self
                .unfinished
                .get(&id)
                .or_else(repeated)?
                .proposal
                .configuration,
        )
    }

    /// The check of an engine whose latest trials have all failed while there are others.
    pub(super) fn check_of_failing_engine(&self) -> Option<FailureCheck> {
        let engines = self.planner.space().engines();
        let mut checks = engines
            .iter()
            .filter(|_| engines.len() > 1)
            .filter_map(|engine| {
                let cleared = self.engines_cleared.get(engine).copied().unwrap_or(0);
                let latest = self.history.in_finishing_order().skip(cleared).rev();
                let own = latest.filter(|it| it.configuration.engine().as_ref() == Some(engine));
                let mut failures = own.take_while(|it| it.failed());
                let failed = failures.nth(SUSPICIOUS_STREAK - 1)?;
                let model = self.model_of(engine).unwrap_or_else(|| {
                    let baseline = self.iteration.space.baseline_on(engine);
                    self.planned_as(failed, baseline.into())
                });
                Some(FailureCheck {
                    models: vec![(model, self.iteration.space.clone()); CHECKS],
                    engine: Some(engine.clone()),
                    running_after: None,
                    alarm: None,
                })
            });
        checks.next()
    }

    /// The engine's latest trial that worked, to be run again.
    pub(super) fn model_of(&self, engine: &str) -> Option<PlannedTrial> {
        let mut latest = self.history.in_finishing_order().rev();
        let trial = latest
            .find(|it| !it.failed() && it.configuration.engine().as_deref() == Some(engine))?;
        Some(self.planned_as(trial, trial.proposal()))
    }

    fn planned_as(&self, trial: &FinishedTrial, proposal: Proposal) -> PlannedTrial {
        PlannedTrial {
            id: trial.id,
            iteration: self.iteration.number,
            baseline: false,
            proposal,
            attempt: 1,
        }
    }
}
