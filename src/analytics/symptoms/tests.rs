use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::analytics::effects::{Objective, effects};
use crate::analytics::failures::failures;
use crate::analytics::fixtures;
use crate::analytics::simulation::{choice, flag, range, simulate, small_space};
use crate::analytics::suggestions::{Drafted, autopilot, suggestions};
use crate::model::{Cost, FinishedTrial, Outcome, TimeSplit};
use crate::space::{Domain, Kind, Parameter, Space, Value};

const ARRAY_SIZE: &str = "max-sym-array-size";

/// Nineteen trials, too few for a model. Each covers about 300 branches, unless `plant` changes it.
fn advice(
    seed: u64,
    fixed: &[(&str, i32)],
    mut plant: impl FnMut(&mut FinishedTrial, &mut TrialAccount, &mut Pcg64),
) -> Vec<String> {
    let mut space = small_space();
    let values = vec![Value::Unset, 128.into(), 4096.into()];
    space.parameters.push(Parameter::new(
        ARRAY_SIZE,
        Kind::Integer,
        Domain::Values { values },
    ));
    space.fixed.extend(
        fixed
            .iter()
            .map(|(name, value)| (name.to_string(), (*value).into())),
    );
    let mut snapshot = simulate(space, 19, seed, |draw| 280 + draw.noise(40));
    let rng = &mut Pcg64::seed_from_u64(seed + 1000);
    let mut accounts = Vec::new();
    for trial in snapshot.trials.iter_mut().map(Arc::make_mut) {
        let mut account = TrialAccount {
            trial: trial.id,
            times: TimeSplit {
                startup: 1.0,
                exploring: 4.0,
                halting: 1.0,
                measuring: 0.5,
            },
            solver_share: Some(0.5),
            cost: Cost::default(),
        };
        trial.outcome = Outcome::Finished;
        plant(trial, &mut account, rng);
        trial.branches = Some(fixtures::set(0..trial.coverage));
        accounts.push(account);
    }
    let effects = effects(&snapshot, Objective::Coverage).unwrap();
    let (failures, current) = (failures(&snapshot), &*snapshot.space);
    let suggest = |draft: &Space| {
        suggestions(
            &snapshot,
            &accounts,
            &effects,
            &failures,
            Drafted { current, draft },
        )
    };
    let edits = suggest(current)
        .into_iter()
        .flat_map(|it| it.edits)
        .collect_vec();
    assert_eq!(suggest(&current.refined(&edits).unwrap()), []);
    edits.iter().map(ToString::to_string).collect()
}

fn lost_to(cause: PathLoss) -> Outcome {
    let causes = vec![cause];
    Outcome::LostPaths { causes }
}

/// Three trials have the small array size. They end early, with this coverage.
fn advice_on_small_arrays(coverage: u32) -> Vec<String> {
    advice(1, &[], |trial, _, _| {
        let size = [Value::Unset, 4096.into()][trial.id.0 as usize % 2].clone();
        trial.configuration.set(ARRAY_SIZE, size);
        if trial.id.0 % 6 == 0 {
            trial.configuration.set(ARRAY_SIZE, 128.into());
            (trial.outcome, trial.coverage) = (lost_to(PathLoss::ConcretizedValues), coverage);
        }
    })
}

#[test]
fn three_trials_convict_a_limit_that_ends_them_early_unless_they_do_well_by_it() {
    assert_eq!(
        advice_on_small_arrays(120),
        ["remove max-sym-array-size 128"]
    );
    assert_eq!(advice_on_small_arrays(400), [""; 0]);
}

#[test]
fn values_made_concrete_count_against_a_limit_only_where_its_trials_cover_less() {
    let with_loss = |loss: u32| {
        advice(1, &[], |trial, account, _| {
            if *trial.configuration.get(ARRAY_SIZE) == 128.into() {
                (account.cost.concretized, trial.coverage) = (3, 300 - loss);
            }
        })
    };

    assert_eq!(with_loss(100), ["remove max-sym-array-size 128"]);
    assert_eq!(with_loss(0), [""; 0]);
}

#[test]
fn a_switch_that_makes_klee_slow_to_start_is_removed() {
    let made = advice(1, &[], |trial, account, _| {
        if *trial.configuration.get("optimize") == true.into() {
            account.times.startup = 20.0;
            trial.coverage = 300;
        }
    });

    assert_eq!(made, ["remove optimize true"]);
}

#[test]
fn a_fixed_limit_that_ends_most_trials_is_lifted() {
    let with_share = |every: u32| {
        advice(1, &[("max-forks", 10)], |trial, _, _| {
            if trial.id.0 % 5 < every {
                trial.outcome = lost_to(PathLoss::MaxForks);
            }
        })
    };

    assert_eq!(with_share(4), ["fix max-forks unset"]);
    assert_eq!(with_share(1), [""; 0]);
}

#[test]
fn symptoms_that_strike_at_random_draw_no_suggestion() {
    for seed in 0..40 {
        let made = advice(seed, &[], |trial, account, rng| {
            match rng.random_range(0..8) {
                0 => (trial.outcome, trial.coverage) = (lost_to(PathLoss::ConcretizedValues), 100),
                1 => (trial.outcome, trial.coverage) = (Outcome::KilledAtDeadline, 0),
                2 => account.times.startup = 20.0,
                3 => account.solver_share = Some(0.95),
                4 => account.cost.concretized = 1,
                _ => {}
            }
        });

        assert_eq!(made, [""; 0], "seed {seed}");
    }
}

/// As many switches, ranges and searchers as Symetra's space has.
fn wide_space() -> Space {
    let named = ["watchdog", "optimize", "no-call-paths"].map(flag);
    let switches = (0..29).map(|number| flag(&format!("switch-{number}")));
    let ranges = (0..18).map(|number| range(&format!("limit-{number}"), 1, 1000, 500));
    let searchers = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "cpicnt"];
    let others = [choice("search", &searchers)];
    Space {
        parameters: itertools::chain!(named, switches, ranges, others).collect(),
        ..Space::default()
    }
}

/// Fails as 273 random trials of KLEE 3.2 on gcal did: one pair always crashed, and the watchdog
/// killed 22 of 37 trials with `optimize`, and 7 of 97 without. One other in 130 wrote no test.
fn fail_as_on_gcal(trial: &mut FinishedTrial, rng: &mut Pcg64) {
    let is_on = |name| *trial.configuration.get(name) == true.into();
    let chance_of_watchdog = if is_on("optimize") { 0.59 } else { 0.07 };
    let is_fatal = *trial.configuration.get("search") == "cpicnt".into() && is_on("no-call-paths");
    trial.outcome = if is_fatal {
        let (signal, frames) = (11, vec!["getWeight".to_owned()]);
        Outcome::Crashed { signal, frames }
    } else if is_on("watchdog") && rng.random_bool(chance_of_watchdog) {
        Outcome::KilledAtDeadline
    } else if rng.random_bool(0.008) {
        Outcome::NoTests
    } else {
        return;
    };
    (trial.coverage, trial.branches) = (0, Some(fixtures::set([])));
}

#[test]
fn a_pair_that_crashes_klee_is_forbidden_even_if_its_trials_wrote_tests_first() {
    let mut snapshot = simulate(wide_space(), 200, 1, |draw| 280 + draw.noise(40));
    for trial in snapshot.trials.iter_mut().map(Arc::make_mut) {
        let has = |name, value: Value| *trial.configuration.get(name) == value;
        if has("search", "cpicnt".into()) && has("no-call-paths", true.into()) {
            let (signal, frames) = (11, vec!["getWeight".to_owned()]);
            trial.outcome = Outcome::Crashed { signal, frames };
        }
        trial.branches = Some(fixtures::set(0..trial.coverage.min(280)));
    }

    let advice = autopilot(&snapshot, &[], &snapshot.space, &[]);

    let mut edits = advice.iter().flat_map(|it| &it.edits);
    assert!(
        edits.any(|it| it.to_string() == "forbid no-call-paths=true search=cpicnt"),
        "{advice:?}"
    );
}

#[test]
fn with_a_hundred_trials_an_iteration_the_autopilot_ends_four_fifths_of_gcals_failures() {
    let mut n_failed = [0; 3];
    for seed in 0..2 {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let mut all = simulate(wide_space(), 0, seed, |_| 0);
        for (iteration, n_failed) in n_failed.iter_mut().enumerate() {
            let advice = autopilot(&all, &[], &all.space, &[]);
            all.space = Arc::new(
                all.space
                    .refined(advice.iter().flat_map(|it| &it.edits))
                    .unwrap(),
            );
            let drawn = simulate(wide_space(), 100, 10 * seed + iteration as u64, |_| 0);
            for mut trial in drawn.trials.into_iter().map(Arc::unwrap_or_clone) {
                trial.id = TrialId(all.trials.len() as u32 + 1);
                trial.configuration = all.space.conform(&trial.configuration, rng);
                // A few branches of its own, and now and then a clump of them.
                let own = 100 * trial.id.0;
                let luck = if rng.random_bool(0.05) { 60 } else { 2 };
                let branches = fixtures::set((0..100).chain(own..own + rng.random_range(0..luck)));
                (trial.coverage, trial.branches) = (branches.len(), Some(branches));
                fail_as_on_gcal(&mut trial, rng);
                *n_failed += u32::from(trial.failed());
                all.trials.push(Arc::new(trial));
            }
        }
    }

    assert!(
        n_failed[0] > 25 && 5 * n_failed[2] <= n_failed[0],
        "{n_failed:?}"
    );
}
