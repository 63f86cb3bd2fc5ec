//! Which test a search goes on from, and which of its bytes become symbolic.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use super::seeds::BranchWear;
use super::wayfinder::Bearing;
use crate::coverage::BranchId;
use crate::model::reach::{PartYield, ReachSearch, SeedWindow};
use crate::model::{TestRecord, WindowPlan};
use crate::program::Requirement;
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
const CHANCE_OF_NEEDED_OPTION: f64 = 0.6;
/// The symbolic value of an option that takes one.
const OPTION_VALUE: &str = "?3";

/// Draws windows in a campaign's tests.
pub(super) struct WindowSource<'a> {
    search: &'a ReachSearch,
    /// Each with its promise.
    tests: Vec<(&'a TestRecord, f64)>,
    whole: WindowChoice,
    parts: Vec<SeedPart>,
    options: Vec<String>,
    fixed: Vec<String>,
}

impl<'a> WindowSource<'a> {
    /// None if the space has no input that a window can lie in.
    pub fn new(
        search: &'a ReachSearch,
        tests: &'a [TestRecord],
        space: &Space,
        fixed: Vec<String>,
    ) -> Option<Self> {
        let (whole, wear) = (
            space.whole_seed()?,
            BranchWear::of(tests, &search.progress.latest_seeds),
        );
        let has_arguments = whole.allowed.contains(&SeedPart::Argument);
        let parts = whole
            .allowed
            .iter()
            .copied()
            .chain(has_arguments.then_some(SeedPart::NewArgument));
        Some(Self {
            search,
            tests: tests.iter().map(|it| (it, wear.promise(it))).collect(),
            parts: parts.collect(),
            options: if has_arguments {
                space.target_options()
            } else {
                Vec::new()
            },
            whole,
            fixed,
        })
    }

    /// `option_chance` is that of adding an option which nothing says is needed. None if there is no test.
    pub fn draw(
        &self,
        bearing: &Bearing,
        option_chance: f64,
        rng: &mut Pcg64,
    ) -> Option<SeedWindow> {
        let (nearest, least) = (&bearing.nearest, bearing.distance());
        let weight = |(distance, _): &(u32, BranchId)| REMOTENESS.powf(f64::from(distance - least));
        let branch = nearest[..nearest.len().min(BRANCHES_WEIGHED)]
            .choose_weighted(rng, weight)
            .ok();
        let takers = self
            .tests
            .iter()
            .filter(|(test, _)| branch.is_none_or(|(_, it)| test.branches.contains(*it)));
        let drawn = takers
            .collect_vec()
            .choose_weighted(rng, |(_, promise)| *promise)
            .ok()?
            .0
            .id;
        // Along a code flow, only the test that has come furthest is known to pass the earlier lines.
        let furthest = self.search.standings[bearing.goal]
            .test
            .filter(|_| rng.random_bool(0.5));

        let part = *self
            .parts
            .choose_weighted(rng, |part| promise(*part, &self.search.progress.parts))
            .ok()?;
        let need = bearing.needs.choose(rng);
        let (replaces, adds) = match need {
            Some(Requirement::Text(text)) if rng.random_bool(0.5) => (text.len(), 0),
            _ => *SIZES.choose(rng)?,
        };
        let option = match need {
            _ if !self.parts.contains(&SeedPart::Argument) => None,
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
            _ => self
                .options
                .choose(rng)
                .filter(|_| rng.random_bool(option_chance))
                .cloned(),
        };
        let choice = WindowChoice {
            part,
            position: rng.random(),
            replaces,
            adds,
            ..self.whole.clone()
        };
        Some(SeedWindow {
            seed: furthest.unwrap_or(drawn),
            plan: WindowPlan {
                choice,
                options: Vec::from_iter(option),
                fixed: self.fixed.clone(),
            },
        })
    }
}

/// The square of the share of its windows that have paid.
fn promise(part: SeedPart, yields: &[PartYield]) -> f64 {
    let known = yields.iter().find(|it| it.part == part);
    let (gains, runs) = known.map_or((0, 0), |it| (it.gains, it.runs));
    (f64::from(gains + 1) / f64::from(runs + 2)).powi(2)
}
