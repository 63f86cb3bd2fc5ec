//! The loop of a mutation run: choose an input, probe its mutants for a while, and keep what is new.

use std::rc::Rc;
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64;

use super::aims::Aims;
use super::bytes::Material;
use super::crashes::Crashes;
use super::dictionary::Dictionary;
use super::operators::Mutator;
use super::parts::plain;
use super::queue::{Queue, QueuedInput};
use super::{MutationSeed, MutationSpec};
use crate::coverage::{BranchSet, FunctionFlow, Meter};
use crate::generator::{Interruption, Surroundings};
use crate::model::ktest::KTest;
use crate::model::{MutationStats, TestInput};
use crate::program::ProgramGraph;
use crate::program::bitcode::BitcodeFile;
use crate::replay::{
    CrashLocator, ReplayEnding, ReplayError, ReplayPurpose, ReplaySession, input_of,
};
use crate::sandbox::Stopwatch;

/// A turn is a time and not a number of mutants, so slow inputs cost no more than quick ones.
const TURN: Duration = Duration::from_millis(20);
const TURNS_BETWEEN_AIMS: u32 = 100;
/// A mutant may take so many times as long as its parent, within these bounds.
const SLOWDOWN: u32 = 4;
const SHORTEST_LIMIT: Duration = Duration::from_millis(20);

const LONGEST_LIMIT: Duration = Duration::from_millis(500);

struct Search<'a> {
    probes: ReplaySession<'a>,
    crashes: Crashes<'a>,
    queue: Queue<'a>,
    stopwatch: Stopwatch,
    stats: MutationStats,
}

/// Searches for the spec's time, and returns the files of the tests that it found.
pub(super) fn run(
    spec: &MutationSpec,
    surroundings: &Surroundings,
) -> Result<(Vec<Vec<u8>>, MutationStats), Interruption> {
    let Surroundings {
        target,
        sandbox,
        folders,
        ..
    } = surroundings;
    let stopwatch = Stopwatch::start();
    let meter = Meter::load(&target.meter)?;
    let table = meter.table();
    let bitcode = BitcodeFile::read(&spec.bitcode)?;
    let code = bitcode.code().unwrap_or_default();
    let dictionary = Dictionary::new(
        &spec.options,
        bitcode.contents().unwrap_or_default().texts,
        &code,
    );
    let flows = FunctionFlow::all_in(&target.binary, table)?;
    let aims = Aims {
        graph: flows.map(|flows| ProgramGraph::new(&flows, &code)),
        table,
        focus: &spec.focus,
    };
    let session = |purpose| ReplaySession::new(target, sandbox, purpose, &folders.working);
    let locator = CrashLocator::new(&target.binary, meter.sources());
    let mut search = Search {
        probes: session(ReplayPurpose::Probe)?,
        crashes: Crashes::new(spec, session(ReplayPurpose::Measure)?, locator),
        queue: seeded_queue(spec, table.len())?,
        stopwatch,
        stats: MutationStats::default(),
    };

    let bare = TestInput {
        arguments: spec.fixed.iter().map(Into::into).collect(),
        ..TestInput::default()
    };
    let bare = Rc::new(QueuedInput::of(bare, BranchSet::new()));
    let (mut mutator, mut rng) = (Mutator::new(spec), Pcg64::seed_from_u64(spec.random_seed));
    let mut worths = Vec::new();
    for turn in (0..).take_while(|turn| *turn == 0 || stopwatch.elapsed() < spec.time) {
        surroundings.stop.check()?;
        if turn % TURNS_BETWEEN_AIMS == 0 {
            worths = aims.worths(&search.queue.covered);
        }
        let lottery = search.queue.lottery(&worths);
        let draw =
            |queue: &Queue, rng: &mut Pcg64| lottery.as_ref().and_then(|it| queue.draw(it, rng));
        let (branch, parent) = draw(&search.queue, &mut rng).unzip();
        let parent = parent.unwrap_or_else(|| Rc::clone(&bare));
        let began = Stopwatch::start();
        let limit = search.limit_for_mutants_of(&parent)?;
        loop {
            let partner = draw(&search.queue, &mut rng).map(|(_, partner)| partner);
            let material = Material {
                dictionary: &dictionary,
                branch: branch.and_then(|it| table.get(it)),
                partner: &partner.as_ref().unwrap_or(&bare).input,
            };
            let mut mutant = parent.input.clone();
            let used = mutator.mutate(&mut mutant, material, &mut rng);
            if mutant != parent.input {
                let (gain, _) = search.probe(mutant, limit)?;
                mutator.credit(&used, gain);
            }
            if began.elapsed() >= TURN {
                break;
            }
        }
        if let Some(branch) = branch {
            search
                .queue
                .charge(branch, began.elapsed().div_duration_f64(TURN));
        }
    }

    let tests = search
        .queue
        .finds()
        .into_iter()
        .chain(&search.crashes.tests);
    let tests = tests.filter_map(|input| Some(KTest::encode(input).ok()?.to_bytes()));
    let stats = MutationStats {
        at_gaps: aims.at_largest_gaps(&search.queue.covered),
        ..search.stats
    };
    Ok((tests.collect(), stats))
}

fn seeded_queue(spec: &MutationSpec, branches: usize) -> Result<Queue<'_>, Interruption> {
    let mut queue = Queue::new(branches, &spec.covered);
    let seeds = MutationSeed::load(&spec.seeds)?;
    for (place, seed) in seeds.iter().enumerate() {
        // It may be in a format that only a fork's klee-replay reads.
        if let Ok(input) = input_of(&seed.ktest) {
            queue.add_seed(
                plain(input),
                &seed.branches,
                place as f64 / seeds.len() as f64,
            );
        }
    }
    Ok(queue)
}

impl Search<'_> {
    /// A seed is probed first, to learn how long it takes.
    fn limit_for_mutants_of(&mut self, parent: &QueuedInput) -> Result<Duration, ReplayError> {
        let time = match parent.time.get() {
            Some(time) => *time,
            None => {
                let (_, time) = self.probe(parent.input.clone(), LONGEST_LIMIT)?;
                *parent.time.get_or_init(|| time.unwrap_or_default())
            }
        };
        Ok((SLOWDOWN * time).clamp(SHORTEST_LIMIT, LONGEST_LIMIT))
    }

    /// Returns the input's gain, and its time if it ran to its end.
    fn probe(
        &mut self,
        input: TestInput,
        limit: Duration,
    ) -> Result<(f64, Option<Duration>), ReplayError> {
        let Ok(test) = KTest::encode(&input) else {
            return Ok((0.0, None));
        };
        self.stats.executions += 1;
        let Some(mut probe) = self.probes.probe(&test.to_bytes(), limit)? else {
            return Ok((0.0, None));
        };
        self.stats.slowness = probe.slowness.take();
        match probe.ending {
            ReplayEnding::Exited(_) => {
                return Ok((self.queue.offer(input, &probe), Some(probe.time)));
            }
            ReplayEnding::Crashed(_) => self.crashes.examine(input, self.stopwatch.elapsed())?,
            _ => {}
        }
        Ok((0.0, None))
    }
}
