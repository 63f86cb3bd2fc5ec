//! Starting mutation runs, and storing what they come to.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;

use super::{Result, RunSubject, Runner};
use crate::campaign::gains::{known_crashes, new_tests};
use crate::campaign::live::RunningMutation;
use crate::campaign::workers::Worker;
use crate::campaign::{CampaignError, Toolchain};
use crate::coverage::BranchSet;
use crate::executor::ClusterJob;
use crate::generator::{GeneratorSpec, MutationSeed, MutationSpec};
use crate::model::{BranchOrigin, FinishedOther, FinishedRun, RunKind, RunResult};
use crate::settings::{Budget, Settings};
use crate::store::{PlannedMutation, RunId};
use crate::threads::unblock;

/// Of the tests that one run starts from.
const MOST_SEED_BYTES: usize = 64 << 20;
/// Left for the replays of a campaign's last run. What finishes too late is missing from comparisons.
const MEASURING: Duration = Duration::from_secs(2);

impl Runner {
    /// Whether mutation is still owed time, once the iteration's trials have all begun. Where it has
    /// all the time, it gets as much as they could have had.
    pub fn has_time_to_mutate(&self, budget: &Budget) -> bool {
        if !self.iteration.space.mutation.is_all() {
            return self.is_mutations_turn();
        }
        let allowed = budget.trial_time.0.as_secs_f64() * f64::from(budget.trials_per_iteration);
        let under_way = self.sharing.next_length().as_secs_f64() * self.mutating.len() as f64;
        self.sharing.mutation_seconds() + under_way < allowed
    }

    pub(super) fn is_mutations_turn(&self) -> bool {
        let share = self.iteration.space.mutation;
        self.sharing
            .is_mutations_turn(share, self.running.len(), self.mutating.len())
    }

    /// Records the attempt first, or after a crash its job could be taken for another's.
    pub(super) async fn launch_mutation(
        &mut self,
        settings: &Settings,
        worker: Worker,
        time_left: Option<Duration>,
    ) -> Result {
        self.check_untouched()?;
        let seeds = self.mutation_seeds().await?;
        let known_bugs = known_crashes(&self.store, self.campaign).await?;
        let mut interrupted = self.unfinished_mutations.values();
        let interrupted = interrupted.find(|it| !self.mutating.contains_key(&it.run));
        let mut writer = self.store.write(self.campaign).await?;
        let planned = writer
            .start_mutation(interrupted.copied(), self.iteration.number)
            .await?;
        writer.commit().await?;
        self.unfinished_mutations.insert(planned.run, planned);

        let longest = time_left.map_or(Duration::MAX, |it| {
            it.saturating_sub(MEASURING).max(MEASURING / 2)
        });
        let time = self.sharing.next_length().min(longest);
        let folder = self.folders.of_mutation(&planned);
        let mutation = MutationSpec {
            seeds: folder.seeds_path(),
            bitcode: settings.target.bitcode.clone(),
            time,
            random_seed: settings.tuner.seed.rotate_left(33) ^ u64::from(planned.run.0),
            fixed: self.iteration.space.fixed_arguments(&settings.target.args),
            parts: self
                .iteration
                .space
                .whole_seed()
                .map(|it| it.allowed)
                .unwrap_or_default(),
            options: self.iteration.space.target_options(),
            focus: self.history.branches.at_any(&self.iteration.space.focus),
            covered: self.history.tally.covered.clone(),
            known_bugs: known_bugs.into_iter().sorted().collect(),
        };
        let spec = self.toolchain.run_spec(
            GeneratorSpec::Mutation(mutation),
            settings,
            &self.folders.meter(),
            &self.data_dir,
        );
        let limits = Toolchain::job_limits(&spec);
        let folder = unblock(move || {
            let filled = folder
                .create(&spec)
                .and_then(|()| MutationSeed::save(&seeds, &folder.seeds_path()));
            filled.map_err(CampaignError::disk(folder.path()))?;
            Ok::<_, CampaignError>(folder)
        })
        .await?;
        let running = self.executor.run(folder.clone(), limits);
        self.list_mutation(planned.run, time);
        self.watch(RunSubject::Mutation(planned.run), folder, running, worker);
        Ok(())
    }

    /// Oldest first.
    async fn mutation_seeds(&self) -> Result<Vec<MutationSeed>> {
        let (mut seeds, mut bytes) = (Vec::new(), 0);
        for id in self.corpus.worth_mutating() {
            let test = self.store.test(self.campaign, id).await?;
            if let Some(test) = test.filter(|it| bytes + it.ktest.len() <= MOST_SEED_BYTES) {
                bytes += test.ktest.len();
                seeds.push(test);
            }
        }
        seeds.sort_by_key(|test| test.id);
        let seeds = seeds.into_iter();
        Ok(seeds
            .map(|it| MutationSeed {
                ktest: it.ktest,
                branches: it.branches,
            })
            .collect())
    }

    pub(super) fn list_mutation(&mut self, run: RunId, time: Duration) {
        let running = RunningMutation {
            started_at: Timestamp::now(),
            seconds: time.as_secs_f64(),
            job: self.jobs.is_some().then(ClusterJob::default),
        };
        self.mutating.insert(run, running);
    }

    pub(super) async fn store_mutation(
        &mut self,
        planned: PlannedMutation,
        result: RunResult,
        elapsed: f64,
    ) -> Result {
        let tests = new_tests(
            result.measurement.kept,
            self.history.tally.covered.clone(),
            &known_crashes(&self.store, self.campaign).await?,
            |_| false,
        );
        let finished = Arc::new(FinishedOther {
            kind: RunKind::Mutation,
            iteration: planned.iteration,
            branches: BranchSet::union_of(tests.iter().map(|test| &test.branches)),
            finished_after: elapsed,
            seconds: result.times.total(),
            mutation: result.mutation,
        });
        let mut writer = self.store.write(self.campaign).await?;
        let records = writer
            .finish_mutation(planned.run, &finished, &tests)
            .await?;
        writer.set_elapsed(elapsed).await?;
        let sequence = writer.last_sequence();
        writer.commit().await?;

        let added = finished.branches.count_beyond(&self.history.tally.covered);
        tracing::info!(campaign = self.name, added, "mutation run finished");
        self.new_bugs
            .extend(tests.into_iter().filter_map(|test| test.bug));
        self.unfinished_mutations.remove(&planned.run);
        self.failed_attempts
            .remove(&RunSubject::Mutation(planned.run));
        self.sharing
            .add(BranchOrigin::Mutation, finished.seconds, added);
        self.planner.observe_other(&finished);
        records.into_iter().for_each(|test| self.corpus.add(test));
        let run = FinishedRun::Other(finished);
        self.histories
            .add_stored(self.campaign, &mut self.history, run, sequence)
            .await?;
        Ok(())
    }
}
