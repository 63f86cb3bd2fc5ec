//! One run of a search for lines: KLEE on a pruned copy of the bitcode, or a look at the tests
//! that the campaign has. Only a native replay says how far a test has come.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::scout::Scouting;
use super::{Generated, Generator, Interruption, Surroundings};
use crate::coverage::BranchSet;
use crate::klee::{KleeSpec, reach};
use crate::model::ktest::{KTest, drop_unused_stdin};
use crate::model::reach::{ArrivingTest, ReachFinding, RouteArrival, Witness};
use crate::model::{Outcome, TestId, TimeSplit};
use crate::program::reach::{
    PLAN_PATH, ReachPlan, ValueLayout, WITNESS_KIND, is_failing_allocation,
};
use crate::replay::{NativeRoute, Replay, ReplayEnding, ReplaySession, read_ktest, tests_in};
use crate::sandbox::Stopwatch;

/// For the replays, beyond KLEE's time.
const FOLLOWING_LIMIT: Duration = Duration::from_secs(60);
const REPLAY_MEMORY_BYTES: u64 = 3 << 29;
/// Of a run's tests that crash, so many are measured.
const MOST_CRASHES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachSpec {
    /// Each goal's, and how many of its lines a replay has passed so far.
    pub routes: Vec<(NativeRoute, usize)>,
    pub work: ReachWork,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReachWork {
    /// Replays the tests in this file, for as long as the time lasts.
    Look {
        tests: PathBuf,
        time: Duration,
    },
    /// Probes windows in the tests of this file.
    Scout {
        tests: PathBuf,
        time: Duration,
        scouting: Scouting,
    },
    Explore(Box<ReachExploring>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachExploring {
    pub klee: KleeSpec,
    pub plan: ReachPlan,
    /// Present if KLEE starts at another function than `main`. Its tests are then only values.
    pub layout: Option<ValueLayout>,
    /// A test that stays within these, and comes no nearer to a goal, is dropped.
    pub covered: BranchSet,
}

impl ReachSpec {
    /// Writes the file of tests for a look or for scouting.
    pub fn save_tests(tests: &[(TestId, Vec<u8>)], path: &Path) -> io::Result<()> {
        fs::write(path, postcard::to_stdvec(tests).map_err(io::Error::other)?)
    }

    fn load_tests(path: &Path) -> io::Result<Vec<(TestId, Vec<u8>)>> {
        postcard::from_bytes(&fs::read(path)?).map_err(io::Error::other)
    }

    fn look(
        &self,
        tests: &Path,
        time: Duration,
        surroundings: &Surroundings,
    ) -> Result<ReachFinding, Interruption> {
        let began = Stopwatch::start();
        let (mut session, mut furthest) = (self.session(surroundings)?, Furthest::of(self));
        for (id, ktest) in Self::load_tests(tests)? {
            surroundings.stop.check()?;
            furthest.offer(&session.replay_bytes(&ktest)?, &ArrivingTest::Stored(id));
            if furthest.is_complete() || began.elapsed() >= time {
                break;
            }
        }
        Ok(furthest.into_finding())
    }

    /// Makes tests of what KLEE wrote, replays them, and deletes those that are of no use.
    fn follow(
        &self,
        work: &ReachExploring,
        mut run: Generated,
        surroundings: &Surroundings,
    ) -> Result<Generated, Interruption> {
        let (began, folder) = (Stopwatch::start(), &surroundings.folders.tests);
        let mut exploration = reach::exploration(folder, &run.outcome, &run.reports);
        let witness = reach::witness_in(&run.reports).map(|(name, it)| (folder.join(name), it));
        exploration.witness = witness.as_ref().map(|(test, needs_failed_allocation)| {
            let values = work.layout.as_ref().zip(parsed(test));
            Witness {
                values: values
                    .map(|(layout, test)| layout.values(&test.objects))
                    .unwrap_or_default(),
                needs_failed_allocation: *needs_failed_allocation,
            }
        });
        run.reports.retain(|_, report| report.kind != WITNESS_KIND);

        let mut tests = tests_in(folder)?;
        tests.sort_by_key(|test| witness.as_ref().is_none_or(|(first, _)| first != test));
        let (mut session, mut furthest) = (self.session(surroundings)?, Furthest::of(self));
        let (mut covered, mut crashes) = (work.covered.clone(), 0);
        for test in tests {
            surroundings.stop.check()?;
            let is_test =
                work.layout.is_none() && (work.plan.bounds.is_none() || make_replayable(&test)?);
            if is_test && began.elapsed() < FOLLOWING_LIMIT / 2 {
                let replay = session.replay(&test)?;
                let name = test.file_name().unwrap_or_default().display().to_string();
                let is_nearer = furthest.offer(&replay, &ArrivingTest::Written(name));
                let has_crashed = matches!(replay.ending, ReplayEnding::Crashed(_));
                crashes += usize::from(has_crashed);
                let branches = replay.counters.into_branches();
                if is_nearer
                    || branches.count_beyond(&covered) > 0
                    || has_crashed && crashes <= MOST_CRASHES
                {
                    covered |= &branches;
                    continue;
                }
            }
            fs::remove_file(test)?;
        }
        run.times.measuring += began.elapsed().as_secs_f64();
        run.reach = Some(ReachFinding {
            exploration: Some(exploration),
            ..furthest.into_finding()
        });
        Ok(run)
    }

    fn session<'a>(
        &self,
        surroundings: &'a Surroundings,
    ) -> Result<ReplaySession<'a>, Interruption> {
        let routes = self.routes.iter().map(|(route, _)| route.clone()).collect();
        let scratch = surroundings.folders.writable.join("following");
        Ok(ReplaySession::following(
            surroundings.target,
            surroundings.sandbox,
            routes,
            &scratch,
        )?)
    }
}

impl Generator for ReachSpec {
    fn generate(&self, surroundings: &Surroundings) -> Result<Generated, Interruption> {
        match &self.work {
            ReachWork::Look { tests, time } => {
                without_klee(surroundings, || self.look(tests, *time, surroundings))
            }
            ReachWork::Scout {
                tests,
                time,
                scouting,
            } => without_klee(surroundings, || {
                let leads = scouting.run(Self::load_tests(tests)?, *time, surroundings)?;
                Ok(ReachFinding {
                    leads,
                    ..ReachFinding::default()
                })
            }),
            ReachWork::Explore(work) => {
                let folders = &surroundings.folders;
                fs::create_dir_all(&folders.writable)?;
                fs::write(
                    folders.writable.join(PLAN_PATH.trim_start_matches("../")),
                    work.plan.to_bytes(),
                )?;
                self.follow(work, work.klee.generate(surroundings)?, surroundings)
            }
        }
    }

    fn salvage(
        &self,
        surroundings: &Surroundings,
        after: Duration,
    ) -> Result<Generated, Interruption> {
        match &self.work {
            ReachWork::Look { .. } => self.generate(surroundings),
            ReachWork::Scout { .. } => without_klee(surroundings, || Ok(ReachFinding::default())),
            ReachWork::Explore(work) => {
                self.follow(work, work.klee.salvage(surroundings, after)?, surroundings)
            }
        }
    }

    /// Its allocations fail, and it prints nothing.
    fn alters_target(&self) -> bool {
        true
    }

    fn time_limit(&self) -> Duration {
        FOLLOWING_LIMIT
            + match &self.work {
                ReachWork::Look { time, .. } | ReachWork::Scout { time, .. } => *time,
                ReachWork::Explore(work) => work.klee.time_limit(),
            }
    }

    fn memory_limit(&self) -> u64 {
        match &self.work {
            ReachWork::Look { .. } | ReachWork::Scout { .. } => REPLAY_MEMORY_BYTES,
            ReachWork::Explore(work) => work.klee.memory_limit(),
        }
    }
}

/// A run that only replays, and so writes no test.
fn without_klee(
    surroundings: &Surroundings,
    work: impl FnOnce() -> Result<ReachFinding, Interruption>,
) -> Result<Generated, Interruption> {
    let began = Stopwatch::start();
    fs::create_dir_all(&surroundings.folders.tests)?;
    let reach = Some(work()?);
    let times = TimeSplit {
        measuring: began.elapsed().as_secs_f64(),
        ..TimeSplit::default()
    };
    Ok(Generated {
        reach,
        ..Generated::plain(Outcome::Finished, times)
    })
}

/// The test that has come furthest along each route.
struct Furthest<'a> {
    routes: &'a [(NativeRoute, usize)],
    arrivals: BTreeMap<usize, RouteArrival>,
}

impl<'a> Furthest<'a> {
    fn of(spec: &'a ReachSpec) -> Self {
        Self {
            routes: &spec.routes,
            arrivals: BTreeMap::new(),
        }
    }

    fn steps(&self, goal: usize) -> usize {
        self.arrivals
            .get(&goal)
            .map_or(self.routes[goal].1, |it| it.steps)
    }

    /// Whether the test has come further along any.
    fn offer(&mut self, replay: &Replay, test: &ArrivingTest) -> bool {
        let mut is_further = false;
        for (goal, (&steps, (route, _))) in replay.steps.iter().zip(self.routes).enumerate() {
            if steps > self.steps(goal) && steps <= route.0.len() {
                let test = test.clone();
                self.arrivals
                    .insert(goal, RouteArrival { goal, steps, test });
                is_further = true;
            }
        }
        is_further
    }

    fn is_complete(&self) -> bool {
        let mut routes = self.routes.iter().enumerate();
        routes.all(|(goal, (route, _))| self.steps(goal) >= route.0.len())
    }

    fn into_finding(self) -> ReachFinding {
        ReachFinding {
            arrivals: self.arrivals.into_values().collect(),
            ..ReachFinding::default()
        }
    }
}

fn parsed(test: &Path) -> Option<KTest> {
    KTest::parse(&read_ktest(test).ok()?).ok()
}

/// Takes the choices of the support code out of a test. False if no native run can take its path.
fn make_replayable(path: &Path) -> io::Result<bool> {
    let plain = parsed(path).and_then(|mut test| {
        let choices: Vec<_> = test
            .objects
            .extract_if(.., |it| is_failing_allocation(it))
            .collect();
        let mut input = test.decode().ok()?;
        drop_unused_stdin(&mut input);
        let fails = choices
            .iter()
            .flat_map(|it| &it.bytes)
            .any(|byte| *byte != 0);
        KTest::encode(&input).ok().filter(|_| !fails)
    });
    let Some(plain) = plain else {
        return Ok(false);
    };
    // The target may have left a link there.
    fs::remove_file(path)?;
    fs::write(path, plain.to_bytes())?;
    Ok(true)
}
