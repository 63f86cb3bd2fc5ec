use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::analytics::effects::{Effects, ModelVerdict, Objective, effects};
use crate::analytics::failures::failures;
use crate::analytics::simulation::{choice, simulate, small_space};
use crate::analytics::suggestions::{SuggestedAction, suggestions};
use crate::analytics::{Snapshot, fixtures};
use crate::model::SeedOrigin;

/// Random trials, which `plant` gives their circumstances and their coverage.
fn campaign(
    trials: usize,
    mut plant: impl FnMut(&mut FinishedTrial, &mut Pcg64) -> u32,
) -> Snapshot {
    let mut space = small_space();
    space.parameters.extend([
        choice("sym-stdin", &["4", "8"]),
        choice(SEED_PART, &["file", "stdin"]),
    ]);
    let mut snapshot = simulate(space, trials, 1, |_| 0);
    let rng = &mut Pcg64::seed_from_u64(2);
    for trial in snapshot.trials.iter_mut().map(Arc::make_mut) {
        trial.finished_after = Some(trial.id.0.into());
        trial.coverage = plant(trial, rng);
        trial.branches = Some(fixtures::set(0..trial.coverage));
        let unused = if trial.seed.is_some() {
            "sym-stdin"
        } else {
            SEED_PART
        };
        trial.configuration.set(unused, Value::Unset);
    }
    snapshot
}

/// As a tuner does that uses `optimize` mostly where the circumstance holds.
fn favour_optimize(trial: &mut FinishedTrial, holds: bool, rng: &mut Pcg64) {
    let is_on = rng.random_bool(if holds { 0.95 } else { 0.05 });
    trial.configuration.set("optimize", is_on.into());
}

fn seed(trial: &mut FinishedTrial, test: u32, size: u32, added: u32) -> u32 {
    let test = TestId(test);
    trial.seed = Some(SeedOrigin { test, added });
    size + added
}

/// The same trials, as a table that does not record their circumstances would have them.
fn without_circumstances(snapshot: &Snapshot) -> Snapshot {
    let mut bare = snapshot.clone();
    for trial in bare.trials.iter_mut().map(Arc::make_mut) {
        (trial.seed, trial.exploring, trial.time) = (None, None, None);
        trial.finished_after = None;
    }
    bare
}

fn advice(snapshot: &Snapshot) -> (Effects, Vec<String>) {
    let effects = effects(snapshot, Objective::Coverage).unwrap();
    let space = (&*snapshot.space).into();
    let made = suggestions(snapshot, &[], &effects, &failures(snapshot), space).into_iter();
    let made = made.filter(|it| it.action != SuggestedAction::Exclude);
    (effects, made.map(|it| it.edits.iter().join("; ")).collect())
}

/// A naive reading must fall for the campaign, or it would prove nothing.
#[track_caller]
fn check_not_fooled(snapshot: &Snapshot, naive: &str) {
    let (_, fooled) = advice(&without_circumstances(snapshot));
    assert!(fooled.iter().any(|it| it == naive), "{fooled:?}");
    assert_eq!(advice(snapshot).1, [""; 0]);
}

#[test]
fn a_value_is_not_credited_with_the_length_of_its_trials() {
    let snapshot = campaign(120, |trial, rng| {
        let seconds = 1 << rng.random_range(0..5);
        trial.exploring = Some(seconds.into());
        favour_optimize(trial, seconds > 2, rng);
        100 + 60 * u32::ilog2(seconds) + rng.random_range(0..20)
    });

    check_not_fooled(&snapshot, "default optimize true");
    assert!(advice(&snapshot).0.circumstances.unwrap().share > 0.95);
}

#[test]
fn a_value_is_not_credited_with_the_size_or_the_promise_of_its_seeds() {
    let snapshot = campaign(120, |trial, rng| {
        let test = rng.random_range(1..=12);
        let is_fertile = test % 2 == 0;
        favour_optimize(trial, is_fertile, rng);
        let added = 200 * u32::from(is_fertile) + rng.random_range(0..20);
        seed(trial, test, 500 + 5 * test, added)
    });

    check_not_fooled(&snapshot, "default optimize true");
}

#[test]
fn a_value_is_not_credited_with_having_come_late() {
    let snapshot = campaign(120, |trial, rng| {
        favour_optimize(trial, trial.id.0 > 60, rng);
        100 + 3 * trial.id.0 + rng.random_range(0..20)
    });

    check_not_fooled(&snapshot, "default optimize true");
}

#[test]
fn a_value_is_not_blamed_for_failures_that_come_of_short_trials() {
    let snapshot = campaign(200, |trial, rng| {
        let is_short = rng.random_bool(0.5);
        trial.time = Some(if is_short { 1.0 } else { 16.0 });
        favour_optimize(trial, is_short, rng);
        100 * u32::from(!(is_short && rng.random_bool(0.7)))
    });

    check_not_fooled(&snapshot, "remove optimize true");
}

#[test]
fn an_input_that_the_seed_supplies_is_not_unset_and_a_true_effect_still_shows() {
    let snapshot = campaign(160, |trial, rng| {
        let is_bfs = *trial.configuration.get("search") == "bfs".into();
        let own = 40 * u32::from(is_bfs) + rng.random_range(0..20);
        match trial.id.0 % 4 {
            0 => 100 + own,
            _ => seed(trial, trial.id.0, rng.random_range(500..900), own),
        }
    });

    let (effects, made) = advice(&snapshot);

    assert_eq!(effects.model.verdict, ModelVerdict::Usable);
    assert_eq!(made, ["default search bfs"]);
    for (name, users) in [("sym-stdin", 40), (SEED_PART, 120)] {
        let parameter = effects.parameter(name).unwrap();
        assert!(parameter.values.iter().all(|it| it.label != "unset"));
        assert_eq!(
            parameter.values.iter().map(|it| it.trials).sum::<u32>(),
            users
        );
        assert!(parameter.importance < 3.0, "{parameter:?}");
    }
    let search = &effects.parameters[0];
    let gain = search.values[search.best_value.unwrap()].from_default;
    assert!((30.0..45.0).contains(&gain.unwrap()), "{gain:?}");
}
