//! Storing what an attempt came to.

use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;

use super::{Attempt, Result, RunSubject, Runner, alarm};
use crate::campaign::error::Obstacle;
use crate::campaign::gains::make_whole;
use crate::coverage::BranchSet;
use crate::executor::AttemptEnd;

use crate::model::{BranchOrigin, EngineStats, FinishedRun, FinishedTrial, RunResult, SeedOrigin};
use crate::settings::SingleRun;
use crate::store::{Event, PlannedTrial, TrialDetails};
use crate::threads::unblock;

/// Once is bad luck. This often, the machine needs a look.
const MOST_INTERRUPTIONS: u32 = 5;
/// The same for a cluster, where a bad node or a preemption says little of the next attempt.
const MOST_AMONG_OTHER_JOBS: u32 = 20;

impl Runner {
    /// An error means that the campaign should pause. `elapsed` is the campaign's clock.
    pub async fn collect(&mut self, attempt: Attempt, elapsed: f64) -> Result {
        let Attempt {
            subject,
            folder,
            ending,
            ..
        } = attempt;
        let is_repeat =
            matches!(subject, RunSubject::Trial(it) if !self.unfinished.contains_key(&it));
        let is_alike = self.check_measured_alike(subject, &ending);
        if let AttemptEnd::Finished(result) = &ending {
            self.toolchain
                .fingerprint
                .machines
                .extend(result.machine.clone());
        }
        let repeat_began = self
            .check
            .as_mut()
            .filter(|_| is_repeat)
            .and_then(|check| check.running_after.take());
        let verdict = match (is_alike, subject, ending) {
            (_, _, AttemptEnd::Detached) => return Ok(()),
            (Err(changed), ..) => Err(changed),
            // It runs again on another engine.
            (Ok(false), ..) => self.narrow_to_engines(),
            (Ok(true), _, AttemptEnd::Blocked(reason)) => {
                Err(Obstacle::JobBlocked { reason }.into())
            }
            (Ok(true), _, AttemptEnd::Cancelled) => Ok(()),
            (Ok(true), _, AttemptEnd::Displaced(reason)) => {
                self.note_interruption(subject, &reason, MOST_AMONG_OTHER_JOBS)
            }
            (Ok(true), _, AttemptEnd::Failed(reason)) => {
                let most = if self.other_jobs_run() {
                    MOST_AMONG_OTHER_JOBS
                } else {
                    MOST_INTERRUPTIONS
                };
                self.note_interruption(subject, &reason, most)
            }
            // If storing fails the folder stays, and the next runner finds the result in it.
            (Ok(true), RunSubject::Mutation(run), AttemptEnd::Finished(result)) => {
                self.store_mutation(self.unfinished_mutations[&run], *result, elapsed)
                    .await?;
                Ok(())
            }
            (Ok(true), RunSubject::Trial(trial), AttemptEnd::Finished(result)) => {
                match self.unfinished.get(&trial).cloned() {
                    None => self.judge_repeat(trial, &result, repeat_began).await,
                    Some(_) if self.is_broken && result.measurement.coverage.is_empty() => Ok(()),
                    Some(planned) => {
                        self.store_result(&planned, *result, elapsed).await?;
                        match alarm::first_trials_failed(
                            &self.history.trials,
                            self.finished_in_iteration(),
                            trial,
                        ) {
                            Some(alarm) => self.raise(alarm).await,
                            None => Ok(()),
                        }
                    }
                }
            }
        };
        if let Err(error) = unblock(move || folder.remove()).await {
            tracing::warn!("cannot remove the folder of {subject}: {error}");
        }
        verdict
    }

    fn other_jobs_run(&self) -> bool {
        self.jobs
            .as_ref()
            .is_some_and(|jobs| jobs.borrow().values().any(|job| job.node.is_some()))
    }

    /// Any trial that finishes starts a trial's count again.
    fn note_interruption(&mut self, run: RunSubject, reason: &str, most: u32) -> Result {
        tracing::warn!("{run} was interrupted and will run again: {reason}");
        let failures = self.failed_attempts.entry(run).or_default();
        *failures += 1;
        if *failures < most {
            return Ok(());
        }
        let cause = Obstacle::Interrupted {
            run,
            times: std::mem::take(failures),
            reason: reason.to_owned(),
        };
        let engine = self.engine_of(run).and_then(|it| it.name.clone());
        self.blame(engine.as_deref(), cause.into())
    }

    async fn store_result(
        &mut self,
        planned: &PlannedTrial,
        result: RunResult,
        elapsed: f64,
    ) -> Result {
        let RunResult {
            outcome,
            command,
            times,
            log_tail,
            stats,
            mut measurement,
            mutation: _,
            reach: _,
            klee: _,
            machine: _,
            written_after,
        } = result;
        let timed = self.take_timed_tests(&mut measurement.kept, &written_after);
        let seed = match planned.proposal.seed {
            Some(test) => self.store.test(self.campaign, test).await?,
            None => None,
        };
        let parent = seed
            .as_ref()
            .and_then(|seed| self.history.trial(seed.trial?));
        if let Some(seed) = seed
            .as_ref()
            .filter(|_| parent.is_some_and(|it| it.failed()))
        {
            // A seed that a failed trial wrote may yet be retracted.
            make_whole(&mut measurement.kept, seed);
        }
        let trial = Arc::new(FinishedTrial {
            id: planned.id,
            iteration: planned.iteration,
            baseline: planned.baseline,
            configuration: planned.proposal.configuration.clone(),
            outcome,
            coverage: measurement.coverage.len(),
            inherited: match (&seed, self.single_run.as_ref().map(SingleRun::origin)) {
                (Some(seed), _) => self.inherited(&measurement.coverage, seed),
                (None, Some(BranchOrigin::Mutation)) => measurement.coverage.clone(),
                (None, _) => BranchSet::new(),
            },
            seed: seed.map(|seed| SeedOrigin {
                test: seed.id,
                added: measurement.coverage.count_beyond(&seed.branches),
            }),
            branches: Some(measurement.coverage),
            stated_acc: None,
            // The clock stands still while a cluster's job runs without a daemon.
            finished_after: Some(
                timed
                    .last()
                    .map_or(elapsed, |(run, _)| run.finished_after.max(elapsed)),
            ),
            seconds: Some(times.total()),
            exploring: planned.proposal.exploring.map(|time| time.as_secs_f64()),
            time: planned.proposal.time.map(|time| time.as_secs_f64()),
            times: Some(times),
            solver: stats.as_ref().map(EngineStats::solver),
        });
        let details = TrialDetails {
            finished_at: Timestamp::now(),
            klee: match &self.single_run {
                Some(SingleRun::Command(_)) => command.join(" "),
                _ => self
                    .toolchain
                    .engine_for(&trial.configuration)
                    .klee
                    .identity(),
            },
            protection: self.toolchain.fingerprint.protection,
            command,
            times,
            log_tail,
            stats,
            replays: measurement.replays,
            first_replay: measurement.first_replay,
        };
        let mut tally = self.history.tally.clone();
        for (run, _) in &timed {
            tally.cover(run.kind.origin(), &run.branches, Some(run.finished_after));
        }
        tally.add(&trial);
        let event = Event::Trial {
            trial: trial.id,
            iteration: trial.iteration,
            coverage: trial.coverage,
            outcome: trial.outcome.kind(),
            figures: tally.figures(),
        };

        let bugs: Vec<_> = measurement
            .kept
            .iter()
            .map(|test| test.bug.clone())
            .collect();

        let began = Instant::now();
        let mut writer = self.store.write(self.campaign).await?;
        for (run, test) in &timed {
            writer.add_timed_test(run, test).await?;
        }
        let tests = writer
            .finish_trial(&trial, Some(&details), measurement.kept)
            .await?;
        writer.set_elapsed(elapsed).await?;
        writer.announce(&event).await?;
        let sequence = writer.last_sequence();
        writer.commit().await?;

        tracing::info!(
            campaign = self.name,
            trial = trial.id.0,
            coverage = trial.coverage,
            outcome = %trial.outcome.kind(),
            acc = tally.acc(),
            store_seconds = began.elapsed().as_secs_f64(),
            "trial finished"
        );

        let firsts = bugs
            .into_iter()
            .zip(&tests)
            .filter(|(_, test)| test.found_bug);
        self.new_bugs.extend(firsts.filter_map(|(bug, _)| bug));
        self.new_bugs
            .extend(timed.into_iter().filter_map(|(_, test)| test.bug));
        self.unfinished.remove(&trial.id);
        self.failed_attempts
            .retain(|run, _| matches!(run, RunSubject::Mutation(_)));
        let added = tally.covered.len() - self.history.tally.covered.len();
        self.sharing.add(BranchOrigin::Klee, times.total(), added);
        // The tuner gets the history's copy of the trial, so that there is only one.
        let run = FinishedRun::Trial(Arc::clone(&trial));
        self.histories
            .add_stored(self.campaign, &mut self.history, run, sequence)
            .await?;
        self.planner
            .observe(self.history.trial(trial.id).unwrap_or(&trial));
        tests.into_iter().for_each(|test| self.corpus.add(test));
        Ok(())
    }
}
