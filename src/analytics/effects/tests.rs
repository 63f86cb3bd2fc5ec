use std::sync::Arc;

use super::*;
use crate::analytics::failures::failures;
use crate::analytics::simulation::{Draw, range, simulate, small_space};
use crate::analytics::{NoBranchSets, fixtures};
use crate::model::{SeedOrigin, TestId};
use crate::space::{Parameter, Repeat, Space};

fn value<'a>(effects: &'a Effects, parameter: &str, label: &str) -> &'a ValueEffect {
    let values = &effects.parameter(parameter).unwrap().values;
    values.iter().find(|value| value.label == label).unwrap()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not {expected}"
    );
}

#[test]
fn planted_effects_are_ranked_and_measured_against_the_default() {
    let snapshot = simulate(small_space(), 200, 1, |draw| {
        200 + 100 * u32::from(draw.on("optimize")) - 60 * u32::from(draw.is("search", "bfs"))
            + draw.noise(20)
    });

    let effects = effects(&snapshot, Objective::Coverage).unwrap();

    assert_eq!(effects.model.verdict, ModelVerdict::Usable);
    assert!(effects.model.r2.unwrap() > 0.95);
    let [first, second, third, ..] = &effects.parameters[..] else {
        panic!()
    };
    assert_eq!([&first.name, &second.name], ["optimize", "search"]);
    // Half of the trials are 50 above the mean and half 50 below; a quarter 45 below, the rest 15 above.
    assert_near(first.importance, 50.0, 3.0);
    assert_near(second.importance, 22.5, 3.0);
    assert!(third.importance < 3.0);
    assert_near(
        value(&effects, "optimize", "true").from_default.unwrap(),
        100.0,
        5.0,
    );
    assert_near(
        value(&effects, "search", "bfs").from_default.unwrap(),
        -60.0,
        5.0,
    );
    assert_eq!(value(&effects, "search", "dfs").from_default, Some(0.0));
    let winners = effects.parameters.iter().flat_map(|p| {
        p.values
            .iter()
            .filter(|v| v.beats_default)
            .map(|v| (&*p.name, &*v.label))
    });
    assert_eq!(winners.collect::<Vec<_>>(), [("optimize", "true")]);
    assert_eq!(first.values[first.best_value.unwrap()].label, "true");
    assert_eq!(second.best_value, None);
}

#[test]
fn the_value_that_causes_failures_is_called_failing_and_a_bystander_is_not() {
    // Every third trial has `dfs` and fails. Six of those, and no others, happen to have `llvm`.
    let column = |value: fn(u32) -> &'static str| (0..42).map(value).map(Value::from).collect();
    let searches = column(|trial| if trial % 3 == 0 { "dfs" } else { "bfs" });
    let switches = column(|trial| {
        if trial % 3 == 0 && trial < 18 {
            "llvm"
        } else {
            "simple"
        }
    });
    let sets = (0..42).map(|trial| fixtures::set(0..trial % 3));
    let snapshot = fixtures::configured(
        fixtures::trials(sets),
        vec![
            (fixtures::parameter("search", Kind::Categorical), searches),
            (
                fixtures::parameter("switch-type", Kind::Categorical),
                switches,
            ),
        ],
    );

    let effects = effects(&snapshot, Objective::Coverage).unwrap();
    let effects = effects.with_failing_values(&failures(&snapshot));

    let failing = |name| {
        let parameter = effects.parameter(name).unwrap();
        Some(&*parameter.values[parameter.failing_value?].label)
    };
    assert_eq!(value(&effects, "switch-type", "llvm").failures.rate, 1.0);
    assert_eq!(
        [failing("search"), failing("switch-type")],
        [Some("dfs"), None]
    );
}

#[test]
fn the_effect_of_a_repeated_parameter_shows_by_its_count() {
    let mut space = small_space();
    space.parameters.push(Parameter {
        repeat: Some(Repeat { min: 0, max: 3 }),
        default: Value::Unset,
        ..range("sym-arg", 1, 20, 1)
    });
    let snapshot = simulate(space, 100, 2, |draw| {
        100 * draw.value("sym-arg").items().len() as u32 + draw.noise(20)
    });

    let effects = effects(&snapshot, Objective::Coverage).unwrap();

    let top = &effects.parameters[0];
    assert_eq!((&*top.name, top.repeats.len()), ("sym-arg", 4));
    assert_near(top.repeats[2].from_default.unwrap(), 200.0, 15.0);
}

#[test]
fn noise_gives_a_model_too_weak_to_trust_whatever_the_number_of_threads() {
    let snapshot = simulate(small_space(), 60, 3, |draw| draw.noise(500));
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| effects(&snapshot, Objective::Coverage).unwrap())
    };

    let effects = on_threads(1);

    assert_eq!(effects.model.verdict, ModelVerdict::TooWeak);
    assert!(effects.model.summary.contains("too weak to trust"));
    assert_eq!(effects, on_threads(3));
}

#[test]
fn campaigns_with_nothing_to_learn_say_so_and_survive_json() {
    let noisy: fn(&mut Draw) -> u32 = |draw| draw.noise(50);
    for (space, trials, coverage, verdict) in [
        (small_space(), 0, noisy, ModelVerdict::TooFewTrials),
        (small_space(), 1, noisy, ModelVerdict::TooFewTrials),
        (small_space(), 19, noisy, ModelVerdict::TooFewTrials),
        (small_space(), 30, |_| 0, ModelVerdict::NoVariation),
        (small_space(), 30, |_| 7, ModelVerdict::NoVariation),
        (Space::default(), 30, noisy, ModelVerdict::NoVariation),
    ] {
        for objective in [Objective::Coverage, Objective::Rarity] {
            let effects =
                effects(&simulate(space.clone(), trials, 1, coverage), objective).unwrap();

            assert_eq!((effects.model.verdict, effects.model.r2), (verdict, None));
            let json = serde_json::to_string(&effects).unwrap();
            assert_eq!(serde_json::from_str::<Effects>(&json).unwrap(), effects);
        }
    }
}

#[test]
fn values_are_counted_even_without_a_model() {
    let mut trials = fixtures::trials([0, 3, 31, 30].map(|size| fixtures::set(0..size)));
    for (trial, search) in trials.iter_mut().zip(["bfs", "bfs", "bfs", "retired"]) {
        trial.configuration.set("search", search.into());
    }
    let snapshot = Snapshot {
        space: Arc::new(small_space()),
        ..fixtures::snapshot(trials)
    };

    let effects = effects(&snapshot, Objective::Coverage).unwrap();

    let bfs = value(&effects, "search", "bfs");
    assert_eq!((bfs.trials, bfs.failures.failed, bfs.effect), (3, 1, None));
    assert_near(bfs.mean_coverage, 34.0 / 3.0, 1e-9);
    assert_eq!(effects.histogram_step, 2);
    assert_eq!(
        bfs.histogram,
        [1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]
    );
    assert!(bfs.offered && !value(&effects, "search", "retired").offered);
}

#[test]
fn rarity_shares_each_branch_among_the_trials_that_reached_it() {
    let snapshot = fixtures::snapshot(fixtures::trials_covering(&[&[1, 2, 3], &[1], &[], &[2, 9]]));

    assert_eq!(
        Objective::Rarity.scores(&snapshot).unwrap(),
        [2.0, 0.5, 0.0, 1.5]
    );
}

#[test]
fn a_seeded_trial_is_credited_only_with_what_it_added() {
    let mut trials = fixtures::trials_covering(&[&[1, 2], &[1, 2, 3]]);
    trials[1].seed = Some(SeedOrigin {
        test: TestId(1),
        added: 1,
    });

    assert_eq!(
        Objective::BeyondSeed
            .scores(&fixtures::snapshot(trials))
            .unwrap(),
        [2.0, 1.0]
    );
}

#[test]
fn objectives_that_need_branch_sets_or_seeds_say_so() {
    let mut trials = fixtures::trials_covering(&[&[1]]);
    trials[0].branches = None;
    let snapshot = fixtures::snapshot(trials);

    assert_eq!(
        effects(&snapshot, Objective::Rarity),
        Err(NoBranchSets.into())
    );
    assert_eq!(
        effects(&snapshot, Objective::BeyondSeed),
        Err(ObjectiveUnavailable::NoSeeds)
    );
    assert_eq!(Objective::available_for(&snapshot), [Objective::Coverage]);
}
