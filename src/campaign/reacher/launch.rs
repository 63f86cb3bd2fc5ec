//! Getting a search's next run under way.

use std::fs;
use std::time::Duration;

use itertools::Itertools;

use super::Reacher;
use super::kit::ExploringOrder;
use crate::campaign::error::{Obstacle, Result};
use crate::campaign::workers::Worker;
use crate::campaign::{CampaignError, Toolchain};
use crate::coverage::BranchSet;
use crate::generator::{ReachSpec, ReachWork, Scouting};
use crate::model::TestId;
use crate::model::reach::{ReachAim, ReachAttempt, SeedWindow};
use crate::reach::{ChosenWindow, ReachStep, WindowChooser, next_step, window_goals};
use crate::run::RunFolder;
use crate::threads::unblock;

/// Of the campaign's tests that a search looks in.
const MOST_TEST_BYTES: usize = 64 << 20;
/// Looking may take this share of the time, and at least so many seconds.
const LOOKING: (f64, f64) = (0.25, 10.0);
const SHORTEST_SECONDS: f64 = 0.5;
const SCOUTING_SECONDS: f64 = 2.0;

struct PlannedRun {
    aim: ReachAim,
    work: ReachWork,
    /// Those that it reads.
    tests: Vec<TestId>,
}

impl Reacher {
    /// Records the attempt first, or after a crash its job could be taken for another's.
    pub async fn launch(&mut self, worker: Worker) -> Result {
        if let Some(file) = self.kit.target.touched_file() {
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
        let number = self.search.progress.attempts;
        let folder = self.kit.folder_of(&self.search, number);
        let PlannedRun { aim, work, tests } = self.plan(step, &folder, self.covered().await?)?;
        let (attempt, tests) = (ReachAttempt { number, aim }, self.contents_of(tests).await?);
        let spec = self.kit.run_spec(&self.search, work);
        let (limits, aim) = (Toolchain::job_limits(&spec), attempt.aim.clone());
        let folder = unblock(move || {
            let filled = folder
                .create(&spec)
                .and_then(|()| match (aim, tests.first()) {
                    (ReachAim::Look | ReachAim::Scout, _) => {
                        ReachSpec::save_tests(&tests, &folder.seeds_path())
                    }
                    // Without a seed that can be read, the window lies in an empty input.
                    (_, seed) => {
                        fs::write(folder.seed_path(), seed.map_or(&[][..], |(_, ktest)| ktest))
                    }
                });
            filled.map_err(CampaignError::disk(folder.path()))?;
            Ok::<_, CampaignError>(folder)
        })
        .await?;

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

    fn plan(
        &mut self,
        step: ReachStep,
        folder: &RunFolder,
        covered: BranchSet,
    ) -> Result<PlannedRun> {
        let (target, search) = (&self.kit.target, &self.search);
        let (known, tests) = (&target.engine.klee.options, folder.seeds_path());
        let left = search.seconds_left();
        let in_time = |seconds: f64| seconds.min(left).max(SHORTEST_SECONDS);
        let (aim, order, seed) = match step {
            ReachStep::Look => {
                let time =
                    Duration::from_secs_f64((LOOKING.0 * search.order.seconds).max(LOOKING.1));
                // Those that cover most come first. A test that crashes covers nothing, but may well pass a line.
                let all = self.corpus.core().chain(self.corpus.tests().iter().rev());
                let ids = all.map(|test| test.id).unique().collect();
                return Ok(PlannedRun {
                    aim: ReachAim::Look,
                    work: ReachWork::Look { tests, time },
                    tests: ids,
                });
            }
            ReachStep::Scout => {
                let (windows, time) = (
                    self.chooser().to_scout(search),
                    Duration::from_secs_f64(in_time(SCOUTING_SECONDS)),
                );
                let ids = windows.iter().map(|it| it.seed).unique().collect();
                let scouting = Scouting {
                    windows,
                    covered,
                    random_seed: search.progress.attempts.into(),
                };
                return Ok(PlannedRun {
                    aim: ReachAim::Scout,
                    work: ReachWork::Scout {
                        tests,
                        time,
                        scouting,
                    },
                    tests: ids,
                });
            }
            ReachStep::Exhaust {
                goal,
                bounds,
                seconds,
            } => {
                let seconds = in_time(seconds);
                let arguments =
                    target
                        .command
                        .exhausting(bounds, Duration::from_secs_f64(seconds), known);
                (
                    ReachAim::Exhaust { goal, bounds },
                    ExploringOrder {
                        goal,
                        bounds: Some(bounds),
                        arguments,
                        seconds,
                    },
                    None,
                )
            }
            ReachStep::Window { goal } => {
                let chosen = self.chooser().choose(search, goal);
                let (
                    ChosenWindow {
                        goal,
                        distance,
                        window: SeedWindow { seed, plan },
                        manner,
                        seconds,
                    },
                    leads,
                ) = chosen.expect("a window is planned only where there are tests and inputs");
                self.search.progress.leads = leads;
                let aim = ReachAim::Window {
                    goal,
                    seed,
                    part: plan.choice.part,
                    distance,
                };
                let arguments = target.command.windowed(plan, manner, known);
                (
                    aim,
                    ExploringOrder {
                        goal,
                        bounds: None,
                        arguments,
                        seconds: in_time(seconds),
                    },
                    Some(seed),
                )
            }
        };
        let work = self.kit.exploring(&self.search, order, folder, covered)?;
        Ok(PlannedRun {
            aim,
            work,
            tests: Vec::from_iter(seed),
        })
    }

    fn chooser(&self) -> WindowChooser<'_> {
        WindowChooser {
            wayfinder: self.wayfinder(),
            space: &self.space,
            fixed: self
                .space
                .fixed_arguments(&self.kit.target.settings.target.args),
            goals: window_goals(&self.search, self.means()),
        }
    }

    async fn contents_of(&self, ids: Vec<TestId>) -> Result<Vec<(TestId, Vec<u8>)>> {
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
