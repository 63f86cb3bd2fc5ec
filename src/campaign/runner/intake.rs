//! Getting the next trial under way: a worker, then a proposal, then its process.

use std::fs;
use std::future::ready;
use std::time::Duration;

use itertools::Itertools;

use super::offer::{Intake, Offer};
use super::{Result, RunSubject, Runner};
use crate::campaign::error::Obstacle;
use crate::campaign::workers::Worker;
use crate::campaign::{CampaignError, Claim, Toolchain, Workers};
use crate::executor::JobLimits;
use crate::generator::GeneratorSpec;
use crate::model::ktest::KTest;
use crate::model::{Proposal, TrialId};
use crate::program::remedies::remedied_file_name;
use crate::run::{RunFolder, RunSpec};
use crate::settings::Settings;
use crate::space::Space;
use crate::store::PlannedTrial;
use crate::threads::unblock;

/// A trial that is listed as running and has its folder.
pub struct Ready {
    trial: PlannedTrial,
    limits: JobLimits,
    worker: Worker,
}

impl Runner {
    /// Works toward one more trial on these workers, or with none stops doing so.
    pub fn seek_trial(&mut self, workers: Option<(&Workers, Claim)>) {
        match (workers, &self.intake) {
            (None, _) => self.intake = Intake::Closed,
            (Some(_), Intake::Closed) if self.jobs.is_some() => {
                self.intake = Intake::Worker(Box::pin(ready(Worker::ELSEWHERE)));
            }
            (Some((workers, claim)), Intake::Closed) => {
                self.intake = Intake::Worker(Box::pin(workers.take(claim)));
            }
            (Some(_), _) => {}
        }
        self.freed = None;
    }

    pub fn has_worker(&self) -> bool {
        self.are_queued().any(|is_queued| !is_queued) || matches!(self.intake, Intake::Tuner(..))
    }

    /// Readies an interrupted trial if there is one, else the baseline or what the tuner proposes.
    /// A repeat or a mutation run is launched at once.
    pub async fn accept(
        &mut self,
        offer: Offer,
        settings: &Settings,
        time_left: Option<Duration>,
    ) -> Result<Option<Ready>> {
        self.check_untouched()?;
        let last = self
            .history
            .trials
            .last()
            .map(|trial| trial.id)
            .max(self.unfinished.keys().next_back().copied());
        let id = TrialId(last.map_or(1, |last| last.0 + 1));
        let iteration = self.iteration.number;
        let new_trial = |baseline, proposal| PlannedTrial {
            id,
            iteration,
            baseline,
            proposal,
            attempt: 1,
        };
        let trial_time = settings.budget.trial_time.0;
        let interrupted = self
            .unfinished
            .values()
            .find(|trial| !self.running.contains_key(&trial.id));

        let (worker, trial) = match (offer, interrupted) {
            (Offer::Worker(worker), _) if self.is_repeat_due() => {
                return self.launch_repeat(settings, worker).await.map(|()| None);
            }
            (Offer::Proposal(worker, answer), _) => {
                let proposal = answer.map_err(Obstacle::Tuner)?;
                let mut proposal = self.planner.enforce(id, proposal, &self.corpus);
                if let (Some(time), Some(left)) = (&mut proposal.time, time_left) {
                    *time = left.max(trial_time).min(*time);
                }
                (worker, new_trial(false, proposal))
            }
            (Offer::Worker(worker), Some(trial)) => {
                let mut trial = PlannedTrial {
                    attempt: trial.attempt + 1,
                    ..trial.clone()
                };
                if self
                    .toolchain
                    .engines
                    .running(&trial.proposal.configuration)
                    .is_none()
                {
                    trial.proposal = self.planner.enforce(trial.id, trial.proposal, &self.corpus);
                }
                (worker, trial)
            }
            (Offer::Worker(worker), None)
                if self.unfinished.is_empty() && self.finished_in_iteration().is_empty() =>
            {
                let mut baseline = self.planner.baseline(id, &self.corpus, trial_time);
                baseline.exploring.take_if(|_| self.single_run.is_some());
                (worker, new_trial(true, baseline))
            }
            (Offer::Worker(worker), None) if !self.has_trials_left || self.is_mutations_turn() => {
                return self
                    .launch_mutation(settings, worker, time_left)
                    .await
                    .map(|()| None);
            }
            (Offer::Worker(worker), None) => {
                let unfinished: Vec<_> = self
                    .unfinished
                    .values()
                    .map(|trial| &trial.proposal)
                    .collect();
                self.intake = Intake::Tuner(
                    worker,
                    self.planner.ask(id, &self.corpus, &unfinished, trial_time),
                );
                return Ok(None);
            }
        };
        self.make_ready(trial, settings, worker).await.map(Some)
    }

    async fn make_ready(
        &mut self,
        trial: PlannedTrial,
        settings: &Settings,
        worker: Worker,
    ) -> Result<Ready> {
        let (folder, space) = (self.folders.of(&trial), &self.iteration.space);
        let spec = self
            .fill_folder(&folder, &trial.proposal, space, settings)
            .await?;
        self.list(&trial, settings.budget.trial_time.0);
        Ok(Ready {
            trial,
            limits: Toolchain::job_limits(&spec),
            worker,
        })
    }

    pub(super) async fn fill_folder(
        &self,
        folder: &RunFolder,
        proposal: &Proposal,
        space: &Space,
        settings: &Settings,
    ) -> Result<RunSpec> {
        let seed = match proposal.seed {
            Some(test) => self.store.test(self.campaign, test).await?,
            None => None,
        };
        let parsed = seed
            .as_ref()
            .map(|it| KTest::parse(&it.ktest).unwrap_or_default());
        let mut spec = self.toolchain.trial_spec(
            settings,
            space,
            proposal,
            parsed.as_ref().map(|test| (test, folder.seed_path())),
            &self.folders.meter(),
            &self.data_dir,
        );
        if let (GeneratorSpec::Klee(klee), None) = (&mut spec.generator, spec.timed) {
            let engine = self.toolchain.engine_for(&proposal.configuration);
            klee.shared_modules = Toolchain::shared_modules(engine, self.folders.modules());
        }
        let spec = self.with_remedies(spec, space, proposal).await?;
        folder
            .create(&spec)
            .and_then(|()| seed.map_or(Ok(()), |seed| fs::write(folder.seed_path(), seed.ktest)))
            .map_err(CampaignError::disk(folder.path()))?;
        Ok(spec)
    }

    async fn with_remedies(
        &self,
        mut spec: RunSpec,
        space: &Space,
        proposal: &Proposal,
    ) -> Result<RunSpec> {
        let remedies = space.remedies_of(&proposal.configuration);
        if remedies.is_empty() {
            return Ok(spec);
        }
        let remedies = remedies.into_iter().cloned().collect_vec();
        let in_use = self.unfinished.values().map(|trial| {
            let configuration = &trial.proposal.configuration;
            let engine = self.toolchain.engine_for(configuration).name.as_deref();
            remedied_file_name(&self.iteration.space.remedies_of(configuration), engine)
        });
        let in_use = in_use.unique().collect_vec();
        let copies = self.folders.remedied();
        let engine = self.toolchain.engine_for(&proposal.configuration).clone();
        unblock(move || {
            copies
                .apply(&mut spec, &remedies.iter().collect_vec(), &engine, &in_use)
                .map_err(Obstacle::Remedy)?;
            Ok(spec)
        })
        .await
    }

    /// Records the attempt first, or after a crash its job could be taken for another trial's.
    pub async fn launch(
        &mut self,
        Ready {
            trial,
            limits,
            worker,
        }: Ready,
    ) -> Result {
        let mut writer = self.store.write(self.campaign).await?;
        writer.start_trial(&trial).await?;
        writer.commit().await?;
        let folder = self.folders.of(&trial);
        let running = self.executor.run(folder.clone(), limits);
        self.watch(RunSubject::Trial(trial.id), folder, running, worker);
        self.unfinished.insert(trial.id, trial);
        Ok(())
    }
}
