//! Which test a search goes on from, and which of its bytes become symbolic.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::seeds::BranchWear;
use crate::coverage::{BranchId, BranchSet, BranchTable};
use crate::klee::reach::WindowManner;
use crate::model::reach::{NearestApproach, PartYield, ReachSearch};
use crate::model::{TestId, TestRecord, WindowPlan};
use crate::program::{Approach, Requirement, ReversedGraph};
use crate::space::{SeedPart, Space, WindowChoice};

/// Each further decision between a branch and the goal makes its tests so much less likely seeds.
const REMOTENESS: f64 = 0.3;
const BRANCHES_WEIGHED: usize = 64;
/// How many bytes a window replaces and adds.
const SIZES: [(usize, usize); 10] = [
    (1, 0),
    (2, 0),
    (1, 1),
    (0, 1),
    (0, 2),
    (1, 2),
    (2, 2),
    (4, 0),
    (0, 3),
    (16, 2),
];
const SECONDS: [f64; 4] = [0.5, 0.5, 0.5, 1.5];
const CHANCE_OF_NEEDED_OPTION: f64 = 0.6;
const CHANCE_OF_ANY_OPTION: f64 = 0.15;
/// The symbolic value of an option that takes one.
const OPTION_VALUE: &str = "?3";

/// A campaign's tests, and how near each is to a line.
pub struct Wayfinder<'a> {
    /// Absent where only gcov can read the build's notes.
    pub graph: Option<&'a ReversedGraph>,
    /// Oldest first.
    pub tests: &'a [TestRecord],
}

pub struct ChosenWindow {
    pub seed: TestId,
    pub distance: u32,
    pub plan: WindowPlan,
    pub manner: WindowManner,
    pub seconds: f64,
}

impl Wayfinder<'_> {
    /// The choice depends only on the search and its tests. None if there is no test, or no input.
    pub fn window(
        &self,
        search: &ReachSearch,
        goal: usize,
        space: &Space,
        fixed: Vec<String>,
    ) -> Option<ChosenWindow> {
        let mut rng = Pcg64::seed_from_u64(
            u64::from(search.number.0) << 32 | u64::from(search.progress.attempts),
        );
        let covered = self.covered();
        let approach = self.approach(search, goal);
        let nearest = approach
            .as_ref()
            .map(|(graph, it)| graph.nearest(it, &covered))
            .unwrap_or_default();
        let needs = approach
            .map(|(graph, it)| graph.requirements(&it, &covered))
            .unwrap_or_default();

        let least = nearest.first().map_or(0, |(distance, _)| *distance);
        let weight = |(distance, _): &(u32, BranchId)| REMOTENESS.powf(f64::from(distance - least));
        let branch = nearest[..nearest.len().min(BRANCHES_WEIGHED)]
            .choose_weighted(&mut rng, weight)
            .ok();
        let takes_it =
            |test: &&TestRecord| branch.is_none_or(|(_, branch)| test.branches.contains(*branch));
        let wear = BranchWear::of(self.tests, &search.progress.latest_seeds);
        let takers = self.tests.iter().filter(takes_it).collect_vec();
        let drawn = takers
            .choose_weighted(&mut rng, |test| wear.promise(test))
            .ok()?
            .id;
        // Along a code flow, only the test that has come furthest is known to pass the earlier lines.
        let furthest = search.standings[goal].test.filter(|_| rng.random_bool(0.5));

        let whole = space.whole_seed()?;
        let mut parts = whole.allowed.clone();
        parts.extend(
            parts
                .contains(&SeedPart::Argument)
                .then_some(SeedPart::NewArgument),
        );
        let part = *parts
            .choose_weighted(&mut rng, |part| promise(*part, &search.progress.parts))
            .ok()?;
        let need = needs.choose(&mut rng);
        let (replaces, adds) = match need {
            Some(Requirement::Text(text)) if rng.random_bool(0.5) => (text.len(), 0),
            _ => *SIZES.choose(&mut rng)?,
        };
        let option = match need {
            _ if !whole.allowed.contains(&SeedPart::Argument) => None,
            Some(Requirement::Option { names, takes_value })
                if rng.random_bool(CHANCE_OF_NEEDED_OPTION) =>
            {
                let value = takes_value.then_some(OPTION_VALUE);
                Some(
                    names
                        .iter()
                        .map(String::as_str)
                        .take(1)
                        .chain(value)
                        .join(" "),
                )
            }
            _ if rng.random_bool(CHANCE_OF_ANY_OPTION) => {
                space.target_options().choose(&mut rng).cloned()
            }
            _ => None,
        };
        let choice = WindowChoice {
            part,
            position: rng.random(),
            replaces,
            adds,
            ..whole
        };
        Some(ChosenWindow {
            seed: furthest.unwrap_or(drawn),
            distance: least,
            plan: WindowPlan {
                choice,
                options: Vec::from_iter(option),
                fixed,
            },
            manner: WindowManner {
                has_fast_solver: rng.random_bool(0.7),
                writes_every_test: rng.random_bool(0.5),
            },
            seconds: *SECONDS.choose(&mut rng)?,
        })
    }

    /// For each of these goals, where the nearest test turns away.
    pub fn nearest(
        &self,
        search: &ReachSearch,
        goals: &[usize],
        table: &BranchTable,
    ) -> Vec<Option<NearestApproach>> {
        let covered = self.covered();
        let nearest = |&goal: &usize| {
            let (graph, approach) = self.approach(search, goal)?;
            let (decisions, id) = *graph.nearest(&approach, &covered).first()?;
            let tests = self.tests.iter().filter(|test| test.branches.contains(id));
            let branch = table.get(id)?;
            Some(NearestApproach {
                test: tests.min_by_key(|test| test.branches.len())?.id,
                file: branch.file.to_string(),
                line: branch.line,
                decisions,
            })
        };
        goals.iter().map(nearest).collect()
    }

    /// To the first line of the goal's route that no test has passed.
    fn approach(&self, search: &ReachSearch, goal: usize) -> Option<(&ReversedGraph, Approach)> {
        let next = search.goals[goal].route.get(search.standings[goal].steps)?;
        self.graph.map(|graph| (graph, graph.approach(next)))
    }

    fn covered(&self) -> BranchSet {
        BranchSet::union_of(self.tests.iter().map(|test| &test.branches))
    }
}

/// The square of the share of its windows that have paid.
fn promise(part: SeedPart, yields: &[PartYield]) -> f64 {
    let known = yields.iter().find(|it| it.part == part);
    let (gains, runs) = known.map_or((0, 0), |it| (it.gains, it.runs));
    (f64::from(gains + 1) / f64::from(runs + 2)).powi(2)
}
