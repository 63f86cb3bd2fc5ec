//! What a finished run changes in its search.

use crate::model::TestId;
use crate::model::reach::{
    BoundsLadder, Exploration, GoalStanding, PartYield, ReachAim, ReachBounds, ReachHindrance,
    ReachProof, ReachSearch,
};

/// A proof's larger bounds are given up after so many runs with too little time.
const TIMEOUTS_BEYOND_A_PROOF: u32 = 4;
const MOST_HINDRANCES: usize = 6;
const SEEDS_REMEMBERED: usize = 256;

/// `arrivals` are a goal, the steps passed and the test. `kept` is how many tests the campaign gained.
/// Returns the goals whose standings have changed.
pub fn learn(
    search: &mut ReachSearch,
    aim: &ReachAim,
    arrivals: &[(usize, usize, TestId)],
    exploration: Option<Exploration>,
    (seconds, kept): (f64, usize),
) -> Vec<usize> {
    let mut changed = Vec::from_iter(aim.goal());
    if let Some(goal) = aim.goal() {
        search.standings[goal].idle_seconds += seconds;
    }
    for &(goal, steps, test) in arrivals {
        let standing = &mut search.standings[goal];
        if steps > standing.steps {
            (standing.steps, standing.test) = (steps, Some(test));
            (standing.distance, standing.idle_seconds) = (None, 0.0);
            changed.push(goal);
        }
    }
    let exploration = exploration.unwrap_or_default();
    match *aim {
        ReachAim::Look => search.progress.has_looked = true,
        ReachAim::Scout => search.progress.scouting_seconds += seconds,
        ReachAim::Exhaust { goal, bounds } => {
            let standing = &mut search.standings[goal];
            let ladder = match bounds {
                ReachBounds::Inputs(_) => &mut standing.from_main,
                ReachBounds::Pointers(_) => &mut standing.from_function,
            };
            ladder.seconds += seconds;
            climb(ladder, bounds, &exploration);
            note(standing, exploration.hindrances);
            match (exploration.witness, bounds) {
                (Some(witness), ReachBounds::Pointers(_)) => standing.values = Some(witness.values),
                (Some(witness), _) if witness.needs_failed_allocation => {
                    note(standing, [ReachHindrance::FailedAllocation]);
                }
                (Some(_), _) => note(standing, [ReachHindrance::Unconfirmed]),
                (None, _) => {}
            }
        }
        ReachAim::Window {
            goal,
            part,
            distance,
            seed,
        } => {
            let seeds = &mut search.progress.latest_seeds;
            seeds.push_back(seed);
            seeds.drain(..seeds.len().saturating_sub(SEEDS_REMEMBERED));
            let standing = &mut search.standings[goal];
            standing.windows += 1;
            standing.window_seconds += seconds;
            if standing.distance.is_some_and(|before| distance < before) {
                standing.idle_seconds = 0.0;
            }
            standing.distance = Some(standing.distance.map_or(distance, |it| it.min(distance)));
            let failures = exploration.hindrances.into_iter();
            note(
                standing,
                failures
                    .filter(|it| matches!(it, ReachHindrance::Failure(_)))
                    .take(1),
            );
            if exploration.witness.is_some() {
                (standing.from_main.has_witness, standing.from_main.proof) = (true, None);
                note(standing, [ReachHindrance::Unconfirmed]);
            }
            let parts = &mut search.progress.parts;
            let known = parts
                .iter()
                .position(|it| it.part == part)
                .map(|it| parts.swap_remove(it));
            parts.push(PartYield {
                part,
                runs: known.map_or(0, |it| it.runs) + 1,
                gains: known.map_or(0, |it| it.gains) + u32::from(kept > 0),
            });
        }
    }
    changed
}

/// Small bounds prove little if they only keep KLEE out of the code, as an input that is too short
/// for its header does. So a proof stands only while larger bounds open no further code.
fn climb(ladder: &mut BoundsLadder, bounds: ReachBounds, run: &Exploration) {
    ladder.has_witness |= run.witness.is_some();
    let larger = bounds.grown();
    let was_level = std::mem::take(&mut ladder.is_level);
    if ladder.has_witness {
        ladder.proof = None;
    } else if !run.is_cut_short && run.hindrances.is_empty() {
        ladder.proof = Some(ReachProof {
            bounds,
            instructions: run.instructions,
            is_checked: larger.is_none(),
        });
    } else {
        let has_failed = run
            .hindrances
            .iter()
            .any(|it| matches!(it, ReachHindrance::Failure(_)));
        ladder
            .proof
            .take_if(|proof| has_failed || run.instructions > proof.instructions);
        if let Some(proof) = &mut ladder.proof {
            // One that has not even come as far as the proof has not looked beyond it.
            let is_level = !run.was_killed && run.instructions == proof.instructions;
            // One that was cut short may have been about to, unless twice the time changes nothing.
            proof.is_checked |= is_level && (was_level || !run.is_cut_short);
            ladder.is_level = is_level && run.is_cut_short;
        }
    }
    if run.is_cut_short {
        ladder.timeouts += 1;
        ladder.is_over = ladder.proof.is_some() && ladder.timeouts >= TIMEOUTS_BEYOND_A_PROOF;
    } else {
        (ladder.bounds, ladder.timeouts) = (larger.or(Some(bounds)), 0);
        ladder.is_over = larger.is_none();
    }
    ladder
        .proof
        .take_if(|proof| ladder.is_over && !proof.is_checked);
}

fn note(standing: &mut GoalStanding, hindrances: impl IntoIterator<Item = ReachHindrance>) {
    for hindrance in hindrances {
        let is_about_a_witness = matches!(
            hindrance,
            ReachHindrance::Unconfirmed | ReachHindrance::FailedAllocation
        );
        let known = &mut standing.hindrances;
        match known.contains(&hindrance) {
            false if is_about_a_witness => known.insert(0, hindrance),
            false if known.len() < MOST_HINDRANCES => known.push(hindrance),
            _ => {}
        }
    }
}
