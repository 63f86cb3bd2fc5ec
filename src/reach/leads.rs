//! Which windows a search scouts, and which it gives to KLEE.
//!
//! Each choice depends only on the search and its tests.

use std::collections::HashMap;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::wayfinder::Wayfinder;
use super::windows::WindowSource;
use crate::coverage::{BranchId, BranchSet};
use crate::klee::reach::WindowManner;
use crate::model::reach::{ReachSearch, SeedWindow, WindowLead};
use crate::space::Space;

/// Of a search with very many goals, one run of scouting or one choice of a lead looks at so many.
const GOALS_AT_ONCE: usize = 24;
/// More than a run of scouting has time for.
const WINDOWS_TO_SCOUT: usize = 1000;
const LEADS_KEPT: usize = 24;
/// The chance of an added option that nothing says is needed: in scouting, where a miss costs little, and otherwise.
const OPTION_CHANCES: (f64, f64) = (0.4, 0.15);
/// The share of windows that go unscouted unless a lead comes nearer. Only KLEE finds a long constant.
const UNSCOUTED_SHARE: f64 = 0.25;
/// How much more a new branch is worth for each decision that it is nearer than any test.
const NEARING: f64 = 2.0;
const MOST_NEARING_STEPS: f64 = 4.0;
/// A goal that is so many decisions away counts half.
const HALVING_DISTANCE: f64 = 4.0;
const SECONDS: [f64; 4] = [0.5, 0.5, 0.5, 1.5];

pub struct ChosenWindow {
    pub goal: usize,
    /// The decisions between the goal and the nearest test.
    pub distance: u32,
    pub window: SeedWindow,
    pub manner: WindowManner,
    pub seconds: f64,
}

/// What is needed to choose a search's windows.
pub struct WindowChooser<'a> {
    pub wayfinder: Wayfinder<'a>,
    pub space: &'a Space,
    /// The arguments that every test has.
    pub fixed: Vec<String>,
    /// The goals that windows may still be tried for.
    pub goals: Vec<usize>,
}

/// What a lead's best branch would do for the goal that it serves most.
#[derive(Clone, Copy)]
struct LeadWorth {
    worth: f64,
    goal: usize,
    /// That of the nearest test, and whether the branch is nearer.
    distance: u32,
    is_nearer: bool,
}

impl WindowChooser<'_> {
    pub fn to_scout(&self, search: &ReachSearch) -> Vec<SeedWindow> {
        let mut rng = rng_of(search);
        let bearings = self
            .goals
            .sample(&mut rng, GOALS_AT_ONCE)
            .map(|it| self.wayfinder.bearing(search, *it))
            .collect_vec();
        let Some(source) = self.source(search) else {
            return Vec::new();
        };
        let windows = (0..WINDOWS_TO_SCOUT).filter_map(|_| {
            let bearing = bearings
                .choose_weighted(&mut rng, |it| closeness(it.distance()))
                .ok()?;
            source.draw(bearing, OPTION_CHANCES.0, &mut rng)
        });
        windows.collect()
    }

    /// The best lead, or else a window for `goal`. Also returns the leads that are still worth keeping.
    /// None if there is no test, or no input.
    pub fn choose(
        &self,
        search: &ReachSearch,
        goal: usize,
    ) -> Option<(ChosenWindow, Vec<WindowLead>)> {
        let mut rng = rng_of(search);
        let mut leads = self.ranked_leads(search, &mut rng);
        let (has_fast_solver, seconds) = (rng.random_bool(0.7), *SECONDS.choose(&mut rng)?);
        let chosen = match leads.pop_if(|(_, it)| it.is_nearer || !rng.random_bool(UNSCOUTED_SHARE))
        {
            Some((
                lead,
                LeadWorth {
                    goal,
                    distance,
                    is_nearer,
                    ..
                },
            )) => ChosenWindow {
                goal,
                distance,
                window: lead.window,
                manner: WindowManner {
                    has_fast_solver,
                    writes_every_test: true,
                },
                seconds: if is_nearer { seconds.max(1.0) } else { seconds },
            },
            None => {
                let bearing = self.wayfinder.bearing(search, goal);
                ChosenWindow {
                    goal,
                    distance: bearing.distance(),
                    window: self
                        .source(search)?
                        .draw(&bearing, OPTION_CHANCES.1, &mut rng)?,
                    manner: WindowManner {
                        has_fast_solver,
                        writes_every_test: rng.random_bool(0.5),
                    },
                    seconds,
                }
            }
        };
        Some((chosen, leads.into_iter().map(|(lead, _)| lead).collect()))
    }

    /// The best few of those that still have a new branch on the way to a goal, the best last.
    fn ranked_leads(&self, search: &ReachSearch, rng: &mut Pcg64) -> Vec<(WindowLead, LeadWorth)> {
        let (leads, covered) = (&search.progress.leads, &self.wayfinder.covered);
        let new = &BranchSet::union_of(leads.iter().map(|it| &it.branches)) - covered;
        let mut worths = HashMap::<BranchId, LeadWorth>::new();
        for &goal in self
            .goals
            .sample(rng, GOALS_AT_ONCE)
            .filter(|_| !new.is_empty())
        {
            let distances = self.wayfinder.distances(search, goal, &new);
            let distance = distances
                .iter()
                .find(|(_, it)| covered.contains(*it))
                .map_or(0, |(it, _)| *it);
            for (own, branch) in distances.into_iter().filter(|(_, it)| new.contains(*it)) {
                let steps = (f64::from(distance) - f64::from(own)).min(MOST_NEARING_STEPS);
                let worth = LeadWorth {
                    worth: NEARING.powf(steps) * closeness(own),
                    goal,
                    distance,
                    is_nearer: own < distance,
                };
                let known = worths.entry(branch).or_insert(worth);
                if worth.worth > known.worth {
                    *known = worth;
                }
            }
        }
        let rated = leads.iter().filter_map(|lead| {
            let own = lead.branches.iter().filter_map(|it| worths.get(&it));
            Some((
                lead.clone(),
                *own.max_by(|a, b| a.worth.total_cmp(&b.worth))?,
            ))
        });
        // Of equals, KLEE is quickest through the smallest window.
        let size = |it: &WindowLead| it.window.plan.choice.replaces + it.window.plan.choice.adds;
        let ranked = rated.sorted_by(|a, b| {
            a.1.worth
                .total_cmp(&b.1.worth)
                .then(size(&b.0).cmp(&size(&a.0)))
        });
        ranked.tail(LEADS_KEPT).collect()
    }

    fn source<'a>(&'a self, search: &'a ReachSearch) -> Option<WindowSource<'a>> {
        WindowSource::new(search, self.wayfinder.tests, self.space, self.fixed.clone())
    }
}

pub(super) fn closeness(distance: u32) -> f64 {
    1.0 / (1.0 + f64::from(distance) / HALVING_DISTANCE)
}

fn rng_of(search: &ReachSearch) -> Pcg64 {
    Pcg64::seed_from_u64(u64::from(search.number.0) << 32 | u64::from(search.progress.attempts))
}
