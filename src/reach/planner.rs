//! Which goal a free worker gets, and what it tries for it.

use itertools::Itertools;

use super::leads::closeness;
use crate::model::reach::{
    BoundsLadder, GoalStanding, InputBounds, PointerBounds, ReachAim, ReachBounds, ReachSearch,
};

/// The time of a ladder's first run within any bounds. It doubles with each that has too little.
const FIRST_SECONDS: f64 = 1.0;
/// The least share of a goal's time for the runs that try every path from `main`.
const LEAST_EXHAUSTING_SHARE: f64 = 0.08;
/// Once no such run is left, a goal gets only so many windows.
const LAST_WINDOWS: u32 = 8;
/// After this share of the time, warnings are also tried from their first functions.
const MAIN_FIRST_SHARE: f64 = 0.5;
/// What a run under way is taken to cost.
const USUAL_RUN_SECONDS: f64 = 1.5;

/// The time of scouting, for each second of the windows that KLEE runs.
const SCOUTING_RATIO: f64 = 0.6;

/// What the campaign offers a search.
#[derive(Clone, Copy, Debug)]
pub struct ReachMeans {
    /// The smallest bounds of a run from `main`.
    pub inputs: InputBounds,
    /// Whether it has tests, and inputs that a window can lie in.
    pub has_seeds: bool,
    /// Whether some of those are examples or mutants, which may be larger than any bounds.
    pub has_unbounded_seeds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReachStep {
    Look,
    Scout,
    Exhaust {
        goal: usize,
        bounds: ReachBounds,
        seconds: f64,
    },
    Window {
        goal: usize,
    },
}

/// The next run, unless all that is left to try is under way.
pub fn next_step(search: &ReachSearch, means: ReachMeans) -> Option<ReachStep> {
    let under_way = &search.progress.under_way;
    if !search.progress.has_looked {
        return under_way.is_empty().then_some(ReachStep::Look);
    }
    let busy = under_way.iter().filter_map(|it| it.aim.goal()).counts();
    let neglect = |&goal: &usize| {
        let standing = &search.standings[goal];
        let running = USUAL_RUN_SECONDS * busy.get(&goal).copied().unwrap_or(0) as f64;
        (standing.idle_seconds + running) / closeness(standing.distance.unwrap_or(0))
    };
    let share = exhausting_share(search);
    let open = (0..search.goals.len()).filter(|goal| is_open(search, *goal, means));
    let mut open = open.sorted_by(|one, other| neglect(one).total_cmp(&neglect(other)));
    match open.find_map(|goal| step_for(search, goal, means, share))? {
        ReachStep::Window { .. } if is_scouting_due(search) => Some(ReachStep::Scout),
        step => Some(step),
    }
}

fn is_scouting_due(
    ReachSearch {
        standings,
        progress,
        ..
    }: &ReachSearch,
) -> bool {
    let scouts = progress
        .under_way
        .iter()
        .filter(|it| it.aim == ReachAim::Scout);
    let used = progress.scouting_seconds + USUAL_RUN_SECONDS * scouts.count() as f64;
    used < SCOUTING_RATIO * standings.iter().map(|it| it.window_seconds).sum::<f64>()
}

/// Whether anything is left to try for the goal.
pub fn is_open(search: &ReachSearch, goal: usize, means: ReachMeans) -> bool {
    let (standing, asked) = (&search.standings[goal], &search.goals[goal]);
    let is_proved = |ladder: &BoundsLadder| ladder.is_over && ladder.proof.is_some();
    let is_decided = search.is_reached(goal)
        || standing.values.is_some()
        || (is_proved(&standing.from_main) && !looks_beyond_proof(standing, means))
        || is_proved(&standing.from_function);
    let can_start_inside = asked.function.is_some() && !standing.from_function.is_over;
    !is_decided
        && asked.obstacle.is_none()
        && (can_start_inside || can_start_at_main(search, goal, means))
}

/// The goals that a window may be tried for.
pub fn window_goals(search: &ReachSearch, means: ReachMeans) -> Vec<usize> {
    let wants_window = |&goal: &usize| {
        let standing = &search.standings[goal];
        is_open(search, goal, means)
            && can_start_at_main(search, goal, means)
            && (standing.from_main.proof.is_none() || looks_beyond_proof(standing, means))
    };
    (0..search.goals.len()).filter(wants_window).collect()
}

/// A proof says nothing of a window in a test that is larger than its bounds.
fn looks_beyond_proof(standing: &GoalStanding, means: ReachMeans) -> bool {
    means.has_unbounded_seeds && standing.windows < LAST_WINDOWS
}

fn can_start_at_main(search: &ReachSearch, goal: usize, means: ReachMeans) -> bool {
    let standing = &search.standings[goal];
    let has_windows_left = means.has_seeds && standing.windows < LAST_WINDOWS;
    search.order.from.is_none() && (!standing.from_main.is_over || has_windows_left)
}

fn step_for(search: &ReachSearch, goal: usize, means: ReachMeans, share: f64) -> Option<ReachStep> {
    let standing = &search.standings[goal];
    let rung = |ladder: &BoundsLadder, smallest: ReachBounds| {
        let bounds = ladder.bounds.unwrap_or(smallest);
        let aim = ReachAim::Exhaust { goal, bounds };
        let is_free = !ladder.is_over && search.progress.under_way.iter().all(|it| it.aim != aim);
        let seconds = FIRST_SECONDS * f64::from(ladder.timeouts).exp2();
        is_free.then_some((
            ReachStep::Exhaust {
                goal,
                bounds,
                seconds,
            },
            seconds,
        ))
    };
    let pointers = ReachBounds::Pointers(PointerBounds::at_depth(search.order.depth));
    let inside =
        rung(&standing.from_function, pointers).filter(|_| search.goals[goal].function.is_some());
    if !can_start_at_main(search, goal, means) {
        return inside.map(|(step, _)| step);
    }
    let whole = rung(&standing.from_main, ReachBounds::Inputs(means.inputs));
    // It has only to be tried on larger inputs.
    if standing.from_main.proof.is_some() {
        let window = looks_beyond_proof(standing, means).then_some(ReachStep::Window { goal });
        return whole.map(|(step, _)| step).or(window);
    }
    let main_seconds = standing.from_main.seconds + standing.window_seconds;
    let is_late = search.progress.elapsed >= MAIN_FIRST_SHARE * search.order.seconds;
    let is_owed =
        standing.from_function.proof.is_some() || standing.from_function.seconds <= main_seconds;
    let inside = inside.filter(|_| is_late && is_owed);
    let is_due = |(_, seconds): &(ReachStep, f64)| {
        standing.from_main.seconds + seconds / 2.0 <= share * (main_seconds + seconds)
    };
    let whole = whole.filter(|it| !means.has_seeds || is_due(it));
    let window = means.has_seeds.then_some(ReachStep::Window { goal });
    inside.or(whole).map(|(step, _)| step).or(window)
}

/// On a large program no run from `main` ends, and windows are the better use of time.
fn exhausting_share(search: &ReachSearch) -> f64 {
    let ladders = search.standings.iter().map(|it| &it.from_main);
    let (ended, others): (Vec<_>, Vec<_>) =
        ladders.partition(|it| it.bounds.is_some() || it.is_over);
    let timed_out: u32 = others.iter().map(|it| it.timeouts).sum();
    let share = (1.0 + 4.0 * ended.len() as f64)
        / (2.0 + 4.0 * ended.len() as f64 + 2.0 * f64::from(timed_out));
    share.max(LEAST_EXHAUSTING_SHARE)
}
