//! Getting a search's next run under way.

use std::fs;
use std::time::Duration;

use itertools::Itertools;

use super::Reacher;
use super::kit::ExploringOrder;
use crate::campaign::error::{Obstacle, Result};
use crate::campaign::workers::Worker;
use crate::campaign::{CampaignError, Toolchain};
use crate::generator::{ReachSpec, ReachWork};
use crate::model::TestId;
use crate::model::reach::{ReachAim, ReachAttempt};
use crate::reach::{ChosenWindow, ReachStep, next_step};
use crate::threads::unblock;

/// Of the campaign's tests that a search looks in.
const MOST_TEST_BYTES: usize = 64 << 20;
/// Looking may take this share of the time, and at least so many seconds.
const LOOKING: (f64, f64) = (0.25, 10.0);
const SHORTEST_SECONDS: f64 = 0.5;

impl Reacher {
    /// Records the attempt first, or after a crash its job could be taken for another's.
    pub async fn launch(&mut self, worker: Worker) -> Result {
        let toolchain = &self.kit.target.toolchain;
        if let Some(file) = toolchain.write_times.touched_file() {
            return Err(Obstacle::FileChanged(file.to_owned()).into());
        }
        self.clock.run_if(true);
        // A trial or an example has added tests, which may have the answer.
        if self.covered().await?.len() != self.known_acc {
            self.load_corpus().await?;
            self.search.progress.has_looked = false;
        }
        let Some(step) = next_step(&self.search, self.means()) else {
            return Ok(());
        };
        self.search.progress.attempts += 1;
        let (aim, order) = self.plan(step);
        let attempt = ReachAttempt {
            number: self.search.progress.attempts,
            aim,
        };
        let folder = self.kit.folder_of(&self.search, &attempt);
        let tests = self.tests_for(&attempt.aim).await?;
        let work = match order {
            Some(order) => {
                let covered = self.covered().await?;
                self.kit.exploring(&self.search, order, &folder, covered)?
            }
            None => ReachWork::Look {
                tests: folder.seeds_path(),
                time: Duration::from_secs_f64(
                    (LOOKING.0 * self.search.order.seconds).max(LOOKING.1),
                ),
            },
        };
        let spec = self.kit.run_spec(&self.search, work);
        let (limits, aim) = (Toolchain::job_limits(&spec), attempt.aim.clone());
        let folder = unblock(move || {
            let filled = folder
                .create(&spec)
                .and_then(|()| match (aim, tests.first()) {
                    (ReachAim::Look, _) => ReachSpec::save_tests(&tests, &folder.seeds_path()),
                    // Without a seed that can be read, the window lies in an empty input.
                    (_, seed) => {
                        fs::write(folder.seed_path(), seed.map_or(&[][..], |(_, ktest)| ktest))
                    }
                });
            filled.map_err(CampaignError::disk(folder.path()))?;
            Ok::<_, CampaignError>(folder)
        })
        .await?;

        let number = attempt.number;
        self.search.progress.under_way.push(attempt);
        let mut writer = self.host.store.write(self.campaign).await?;
        writer
            .set_search_progress(self.search.number, &self.search.progress)
            .await?;
        writer.commit().await?;
        let running = self.executor.run(folder, limits);
        self.attempts.spawn(async move {
            let _until_it_ends = worker;
            (number, running.await)
        });
        Ok(())
    }

    /// A look has no order for KLEE.
    fn plan(&self, step: ReachStep) -> (ReachAim, Option<ExploringOrder>) {
        let target = &self.kit.target;
        let known = &target.toolchain.klee.options;
        let in_time = |seconds: f64| {
            seconds
                .min(self.search.seconds_left())
                .max(SHORTEST_SECONDS)
        };
        match step {
            ReachStep::Look => (ReachAim::Look, None),
            ReachStep::Exhaust {
                goal,
                bounds,
                seconds,
            } => {
                let seconds = in_time(seconds);
                let order = ExploringOrder {
                    goal,
                    bounds: Some(bounds),
                    arguments: target.command.exhausting(
                        bounds,
                        Duration::from_secs_f64(seconds),
                        known,
                    ),
                    seconds,
                };
                (ReachAim::Exhaust { goal, bounds }, Some(order))
            }
            ReachStep::Window { goal } => {
                let fixed = self.space.fixed_arguments(&target.settings.target.args);
                let chosen = self
                    .wayfinder()
                    .window(&self.search, goal, &self.space, fixed);
                let ChosenWindow {
                    seed,
                    distance,
                    plan,
                    manner,
                    seconds,
                } = chosen.expect("a window is planned only where there are tests and inputs");
                let aim = ReachAim::Window {
                    goal,
                    seed,
                    part: plan.choice.part,
                    distance,
                };
                let order = ExploringOrder {
                    goal,
                    bounds: None,
                    arguments: target.command.windowed(plan, manner, known),
                    seconds: in_time(seconds),
                };
                (aim, Some(order))
            }
        }
    }

    /// For a look, those that cover most come first. A test that crashes covers nothing, but may well pass a line.
    async fn tests_for(&self, aim: &ReachAim) -> Result<Vec<(TestId, Vec<u8>)>> {
        let ids = match aim {
            ReachAim::Look => {
                let all = self.corpus.core().chain(self.corpus.tests().iter().rev());
                all.map(|test| test.id).unique().collect()
            }
            ReachAim::Window { seed, .. } => vec![*seed],
            ReachAim::Exhaust { .. } => Vec::new(),
        };
        let (mut tests, mut bytes) = (Vec::new(), 0);
        for id in ids {
            let test = self.host.store.test(self.campaign, id).await?;
            if let Some(test) = test.filter(|it| bytes + it.ktest.len() <= MOST_TEST_BYTES) {
                bytes += test.ktest.len();
                tests.push((id, test.ktest));
            }
        }
        Ok(tests)
    }
}
