//! The default tuner, which aims at the campaign's Acc for each second and not at one trial's coverage.
//!
//! A proposal is a small change to a parent: the defaults, or the trial that wrote a test with rare
//! branches, which may then be its seed. What changes, and to what, follows the yield of each value
//! so far. `docs/tuners.md` has the reasons and the measurements.

mod choices;
mod fast_solver;
mod growth;
mod hazards;
mod rarity;
mod stagnation;
mod vary;
mod yields;

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use choices::{Choice, LENGTHS, Menus, SHORTEST};
use fast_solver::FastSolver;
use growth::Growth;
use hazards::{ACCEPTABLE_RISK, Hazards};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;
use rarity::Rarity;
use serde::{Deserialize, Serialize};
use stagnation::Stagnation;
use vary::{ParentKind, Variation};
use yields::Yields;

use super::definition::{TunerContext, TunerDefinition};
use super::interface::{ProposalRequest, Proposing, Tuner, at_once};
use crate::coverage::BranchTable;
use crate::model::{
    BranchOrigin, FinishedOther, FinishedTrial, Proposal, TestId, TestRecord, TrialId,
};
use crate::settings::{DefaultSpace, Preset, SettingsError, TunerEntries};
use crate::space::{Configuration, Input, SEED_FILE, SeedChoice, Space, Value};

/// How many tests are candidates for a seed, and how many of them one trial may have written.
const RANKED_TESTS: usize = 10;
const RANKED_TESTS_OF_A_TRIAL: usize = 2;
/// The other ranks are left to tests whose trials can pass their values on.
const RANKED_MUTANTS: usize = 7;
/// The seeds `bug` and `random` are each as likely as the test of this rank.
const RANK_OF_A_WORD: usize = 2;
/// The share of unseeded trials that start from an earlier trial, and not from the defaults.
const INHERITING_SHARE: f64 = 0.5;
/// Without windows a seed keeps its inputs' shape, so first there should be many shapes to choose from.
const TRIALS_TO_DIVERSIFY: f64 = 10.0;
const TRIALS_BEFORE_WINDOWS: f64 = 4.0;
/// The odds of a window against a trial with no seed, where their yields are equal.
const WINDOW_ODDS: f64 = 4.0;
/// Candidates drawn for one proposal, at most. The least risky serves if none is safe.
const DRAWS: usize = 12;
/// How many of the latest trials tell what is usual.
const RECENT_TRIALS: usize = 15;
/// The seconds that starting and halting are taken to cost, until trials have shown.
const ASSUMED_OVERHEAD: f64 = 4.0;
/// How often stagnation doubles the time that a trial should explore.
const DOUBLINGS: RangeInclusive<f64> = 0.0..=3.0;

/// How long a trial with larger inputs may explore. It ends sooner if it runs out of paths or stalls.
const GROWN_LENGTH: Duration = Duration::from_secs(16);
/// A slow start may stretch KLEE's time to this many trial times.
const LONGEST_STRETCH: f64 = 4.0;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct FrontierOptions {}

impl TunerDefinition for FrontierOptions {
    const NAME: &str = "frontier";
    const DEFAULT_SPACE: DefaultSpace = DefaultSpace {
        preset: Preset::Frontier,
        has_target_options: true,
    };
    const HEEDS_FOCUS: bool = true;

    fn read(_entries: &TunerEntries<'_>) -> Result<Self, SettingsError> {
        Ok(Self {})
    }

    fn build(self, context: &TunerContext<'_>) -> Box<dyn Tuner> {
        Box::new(Frontier::new(context.space, context.branches))
    }
}

struct Frontier {
    space: Space,
    defaults: Configuration,
    menus: Menus,
    rarity: Rarity,
    yields: Yields,
    hazards: Hazards,
    stagnation: Stagnation,
    growth: Growth,
    fast_solver: FastSolver,
    trials: HashMap<TrialId, Arc<FinishedTrial>>,
    recent: VecDeque<Arc<FinishedTrial>>,
    seed_uses: HashMap<TestId, u32>,
    tried: HashSet<u64>,
}

/// A test that a trial could start from.
struct SeedOffer<'a> {
    /// Of `seed-file`.
    value: Value,
    /// The lower, the likelier.
    rank: usize,
    test: TestId,
    parent: &'a Configuration,
}

impl Frontier {
    fn new(space: &Space, branches: &BranchTable) -> Self {
        let menus = Menus::of(space);
        Self {
            space: space.clone(),
            defaults: space.baseline(),
            rarity: Rarity::new(space, branches),
            yields: Yields::new(menus.choice_count()),
            hazards: Hazards::new(menus.choice_count()),
            stagnation: Stagnation::default(),
            growth: Growth::new(space),
            fast_solver: FastSolver::default(),
            menus,
            trials: HashMap::new(),
            recent: VecDeque::new(),
            seed_uses: HashMap::new(),
            tried: HashSet::new(),
        }
    }

    /// The configuration that wrote a test. An example or a mutant has the defaults.
    fn parent_of(&self, test: &TestRecord) -> Option<&Configuration> {
        match test.trial {
            Some(trial) => Some(&self.trials.get(&trial)?.configuration),
            None => Some(&self.defaults),
        }
    }

    /// Whether a trial covered far less than others do, as when the target turns its arguments down.
    fn is_stunted(&self, trial: &FinishedTrial) -> bool {
        // One with a window has its seed's branches for nothing.
        let is_alike = |other: &FinishedTrial| other.had_window() == trial.had_window();
        let usual = self.quantile(0.75, |it| is_alike(it).then(|| it.coverage.into()));
        trial.failed() || usual.is_some_and(|usual| f64::from(trial.coverage) < usual / 2.0)
    }

    /// The figure that this share of the latest trials stayed below.
    fn quantile(&self, share: f64, figure: impl Fn(&FinishedTrial) -> Option<f64>) -> Option<f64> {
        let figures = self.recent.iter().filter_map(|trial| figure(trial));
        let figures = figures.sorted_by(f64::total_cmp).collect_vec();
        figures
            .get((figures.len() as f64 * share) as usize)
            .copied()
    }

    /// The seconds that even a quick trial spends on anything but exploring. Halting and measuring grow
    /// with a trial's length, so the longer trials would overstate it.
    fn overhead(&self) -> f64 {
        let overhead = self.quantile(0.1, |trial| {
            let seconds = trial.seconds.filter(|_| !trial.failed())?;
            // One that ran out of paths did not use its time.
            Some((seconds - trial.exploring?).max(seconds / 2.0))
        });
        overhead.unwrap_or(ASSUMED_OVERHEAD).max(1.0)
    }

    /// The tests with the rarest branches, the best first. Each use of one counts against it.
    fn ranked_tests<'a>(
        &self,
        request: &ProposalRequest<'a>,
    ) -> Vec<(&'a TestRecord, &Configuration)> {
        let running = request
            .unfinished
            .iter()
            .filter_map(|proposal| proposal.seed)
            .counts();
        let uses = |test| {
            let finished = self
                .seed_uses
                .get(test)
                .map_or(0.0, |uses| f64::from(*uses));
            finished + running.get(test).map_or(0.0, |uses| *uses as f64)
        };
        let mut taken = HashMap::new();
        self.rarity
            .promise(request.corpus.tests())
            .map(|(test, promise)| (test, promise / (1.0 + uses(&test.id)).powi(2)))
            .sorted_by(|one, other| other.1.total_cmp(&one.1))
            .filter_map(|(test, _)| Some((test, self.parent_of(test)?)))
            .filter(|(_, parent)| fits_inputs(request.space, parent))
            .filter(|(test, _)| {
                let most = match test.origin {
                    BranchOrigin::Klee => RANKED_TESTS_OF_A_TRIAL,
                    BranchOrigin::Mutation => RANKED_MUTANTS,
                    BranchOrigin::Examples => RANKED_TESTS,
                };
                let taken = taken.entry((test.origin, test.trial)).or_insert(0);
                *taken += 1;
                *taken <= most
            })
            .take(RANKED_TESTS)
            .collect()
    }

    fn draw(
        &self,
        request: &ProposalRequest<'_>,
        ranked: &[(&TestRecord, &Configuration)],
        rng: &mut Pcg64,
    ) -> Proposal {
        let ranks = (1..=ranked.len()).collect_vec();
        let seeds = self.seed_offers(request, ranked, rng);
        let [unseeded, seeded] =
            [false, true].map(|is| self.yields.of(Choice::seeding(is)).powi(2));
        let (odds, lead_in) = match self.space.has_windows() {
            true => (WINDOW_ODDS, TRIALS_BEFORE_WINDOWS),
            false => (1.0, TRIALS_TO_DIVERSIFY),
        };
        let has_examples = ranked.iter().any(|(test, _)| test.trial.is_none());
        let readiness = self.trials.len() as f64 / lead_in + f64::from(has_examples);
        let seeded = seeded * odds * readiness.min(1.0);
        let seed = seeds
            .choose_weighted(rng, |offer| 1.0 / offer.rank as f64)
            .ok()
            .filter(|_| rng.random_bool(seeded / (seeded + unseeded)));
        let (parent, parent_kind) = match seed {
            Some(offer) if self.space.has_windows() => (offer.parent, ParentKind::Window),
            Some(offer) => (offer.parent, ParentKind::Seed),
            None => ranks
                .choose_weighted(rng, |rank| 1.0 / *rank as f64)
                .ok()
                .filter(|_| rng.random_bool(INHERITING_SHARE))
                .map_or((&self.defaults, ParentKind::Defaults), |rank| {
                    (ranked[rank - 1].1, ParentKind::EarlierTrial)
                }),
        };

        let variation = Variation {
            space: &self.space,
            yields: &self.yields,
            hazards: &self.hazards,
            stagnation: &self.stagnation,
            growth: &self.growth,
            fast_solver: &self.fast_solver,
        };
        let mut configuration = self.space.defaults();
        for menu in &self.menus.0 {
            let parameter = &menu.slots.parameter;
            let value = match parameter.when.holds(parent) {
                true => variation.vary(menu, parent.get(&parameter.name), parent_kind, rng),
                // No vector has a default that is worth staying near.
                false if parameter.element_of.is_some() => parameter.sample(rng),
                false => variation.vary(menu, parameter.baseline(), parent_kind, rng),
            };
            configuration.set(&parameter.name, value);
        }
        if let Some(offer) = seed {
            configuration.set(SEED_FILE, offer.value.clone());
        }
        let exploring = self.draw_length(request.trial_time, rng);
        let configuration = request.space.conform(&configuration, rng);
        Proposal {
            seed: seed.map(|offer| offer.test),
            ..self.timed(configuration, exploring, request.trial_time)
        }
    }

    /// The ranked tests that the space allows, and one test for each other value of `seed-file`.
    fn seed_offers<'a>(
        &'a self,
        request: &ProposalRequest<'_>,
        ranked: &[(&TestRecord, &'a Configuration)],
        rng: &mut Pcg64,
    ) -> Vec<SeedOffer<'a>> {
        let Some(parameter) = request.space.parameter(SEED_FILE) else {
            return Vec::new();
        };
        let by_rank = (1..).zip(ranked).filter_map(|(rank, &(test, parent))| {
            let values = [Value::number(rank as f64), "random".into()];
            Some(SeedOffer {
                value: values.into_iter().find(|value| parameter.admits(value))?,
                rank,
                test: test.id,
                parent,
            })
        });
        let words = ["bug", "random"].map(Value::from).into_iter();
        let by_word = words.filter(|it| parameter.admits(it)).filter_map(|value| {
            let test = *request.corpus.seeds(SeedChoice::of(&value)?).choose(rng)?;
            let record = request.corpus.tests().iter().find(|it| it.id == test)?;
            Some(SeedOffer {
                value,
                rank: RANK_OF_A_WORD,
                test,
                parent: self.parent_of(record)?,
            })
        });
        by_rank.chain(by_word).collect()
    }

    /// An unseeded trial that explores for so long, with the time that KLEE needs for that.
    fn timed(
        &self,
        configuration: Configuration,
        exploring: Duration,
        trial_time: Duration,
    ) -> Proposal {
        let needed = exploring + Duration::from_secs_f64((2.0 * self.overhead()).ceil());
        // The target may never read a window, and a concrete run in KLEE can be long.
        let is_timed = needed > trial_time || self.space.window_of(&configuration).is_some();
        Proposal {
            configuration,
            seed: None,
            time: is_timed.then(|| needed.min(trial_time.mul_f64(LONGEST_STRETCH))),
            exploring: Some(exploring),
        }
    }

    /// Shares the time out among the lengths by their yields. Before there are any, a trial should
    /// explore for about half as long as it takes to start and halt, and longer as progress stagnates.
    fn draw_length(&self, trial_time: Duration, rng: &mut Pcg64) -> Duration {
        let overhead = self.overhead();
        let ideal = overhead / 2.0 * self.stagnation.within(DOUBLINGS).exp2();
        let lengths = (0..LENGTHS).map(|power| (SHORTEST * (1 << power)).min(trial_time));
        let lengths = lengths.dedup().collect_vec();
        let weight = |length: &Duration| {
            let seconds = length.as_secs_f64();
            let fit = 1.0 / (1.0 + (seconds / ideal).log2().powi(2) / 2.0);
            fit * self.yields.of(Choice::length(seconds)).powi(2) / (seconds + overhead)
        };
        lengths
            .choose_weighted(rng, weight)
            .map_or(trial_time, |length| *length)
    }
}

impl Tuner for Frontier {
    fn observe(&mut self, trial: &Arc<FinishedTrial>) {
        let seed = trial.seed.map(|seed| seed.test);
        let chosen = self.menus.chosen(
            |parameter| !trial.had_use_for(parameter),
            &trial.configuration,
            seed.is_some(),
            trial.exploring,
        );
        let covered_before = self.rarity.covered();
        let gain = trial
            .branches
            .as_ref()
            .map(|branches| self.rarity.gain(branches, &trial.inherited));
        let covered = self.rarity.covered();
        // An import may say neither what its trials covered, nor how long they took.
        let seconds = trial.seconds.filter(|seconds| *seconds > 0.0);
        let score = gain
            .zip(seconds)
            .map(|(gain, seconds)| self.yields.add(&chosen, gain, seconds));
        if let Some(gain) = gain {
            self.stagnation.add(gain, covered);
        }
        let has_paid = score.is_some_and(|score| score >= 1.0);
        self.hazards
            .add(&chosen, self.is_stunted(trial) && !has_paid);
        if let Some(seed) = seed {
            *self.seed_uses.entry(seed).or_default() += 1;
        }
        self.growth.add(trial, covered > covered_before);
        self.fast_solver.add(trial);
        self.tried.insert(fingerprint(&trial.configuration, seed));
        self.trials.insert(trial.id, Arc::clone(trial));
        if self.recent.len() == RECENT_TRIALS {
            self.recent.pop_front();
        }
        self.recent.push_back(Arc::clone(trial));
    }

    /// No trial is rewarded for finding again what mutation has.
    fn observe_other(&mut self, run: &FinishedOther) {
        if let Some(stats) = &run.mutation {
            self.rarity.gain(&run.branches, &run.branches);
            // Once it is off, nothing would say that a gap has closed.
            if !self.space.mutation.is_off() {
                self.rarity.at_gaps.clone_from(&stats.at_gaps);
            }
        }
    }

    fn propose(&mut self, request: &ProposalRequest<'_>, rng: &mut Pcg64) -> Proposing {
        if let Some(grown) = self.growth.due(request.unfinished) {
            let exploring = GROWN_LENGTH.min(request.trial_time);
            return at_once(self.timed(grown.clone(), exploring, request.trial_time));
        }
        let ranked = self.ranked_tests(request);
        let is_repeat = |candidate: &Proposal| {
            let Proposal {
                configuration,
                seed,
                ..
            } = candidate;
            self.tried.contains(&fingerprint(configuration, *seed))
                || request
                    .unfinished
                    .iter()
                    .any(|running| running.seed == *seed && running.configuration == *configuration)
        };
        let mut best: Option<(f64, Proposal)> = None;
        for _ in 0..DRAWS {
            let candidate = self.draw(request, &ranked, rng);
            let chosen = self.menus.chosen(
                self.space.inactive_in(&candidate.configuration),
                &candidate.configuration,
                candidate.seed.is_some(),
                None,
            );
            let mut risk = self.hazards.risk(&chosen);
            if is_repeat(&candidate) {
                risk = risk.max(ACCEPTABLE_RISK);
            }
            if best.as_ref().is_none_or(|(least, _)| risk < *least) {
                best = Some((risk, candidate));
            }
            if risk < ACCEPTABLE_RISK {
                break;
            }
        }
        at_once(best.expect("there is at least one draw").1)
    }

    fn baseline_exploring(&self, trial_time: Duration) -> Option<Duration> {
        Some(Duration::from_secs_f64((self.overhead() / 2.0).ceil()).min(trial_time))
    }
}

/// Whether the space still allows the inputs that a test was made for.
fn fits_inputs(space: &Space, parent: &Configuration) -> bool {
    let mut inputs = space
        .parameters
        .iter()
        .filter(|it| Input::named(&it.name).is_some_and(|input| !input.is_of_window()));
    let is_inactive = space.inactive_in(parent);
    inputs.all(|input| is_inactive(input) || input.admits(parent.get(&input.name)))
}

fn fingerprint(configuration: &Configuration, seed: Option<TestId>) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((configuration, seed))
}
