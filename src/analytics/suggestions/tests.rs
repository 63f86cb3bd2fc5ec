use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::analytics::effects::{Objective, effects};
use crate::analytics::failures::failures;
use crate::analytics::fixtures;
use crate::analytics::simulation::{Draw, choice, simulate, small_space};
use crate::space::{Parameter, Repeat};

/// The suggestions, having checked that the space takes them and that none is then made again.
fn suggest(snapshot: &Snapshot) -> Vec<Suggestion> {
    let effects = effects(snapshot, Objective::Coverage).unwrap();
    let failures = failures(snapshot);
    let current = &snapshot.space;
    let suggest = |draft: &Space| {
        suggestions(
            snapshot,
            &[],
            &effects,
            &failures,
            Drafted { current, draft },
        )
    };
    let made = suggest(&snapshot.space);
    for suggestion in &made {
        let draft = snapshot.space.refined(&suggestion.edits).unwrap();
        assert!(
            suggest(&draft)
                .iter()
                .all(|again| again.edits.last() != suggestion.edits.last())
        );
    }
    let all = made.iter().flat_map(|suggestion| &suggestion.edits);
    assert_eq!(suggest(&snapshot.space.refined(all).unwrap()), []);
    made
}

fn commands(suggestions: &[Suggestion]) -> Vec<String> {
    let edits = suggestions.iter().map(|suggestion| &suggestion.edits);
    edits.map(|edits| edits.iter().join("; ")).collect()
}

/// Too few trials for any exclusion.
fn failing_when(space: Space, fails: impl Fn(&Draw) -> bool) -> Vec<Suggestion> {
    suggest(&simulate(space, 99, 1, |draw| {
        let bonus = if draw.is("search", "nurs:qc") { 3 } else { 0 };
        if fails(draw) { 0 } else { 100 + bonus }
    }))
}

#[test]
fn removing_a_default_brings_the_best_other_value_with_it() {
    let made = failing_when(small_space(), |draw| draw.is("search", "dfs"));

    assert_eq!(
        commands(&made)[0],
        "default search nurs:qc; remove search dfs"
    );
    let first = &made[0];
    assert_eq!(
        (first.action, &*first.parameter, &first.value),
        (SuggestedAction::Remove, "search", &"dfs".into())
    );
    assert_eq!(first.price.failed, first.price.trials);
    assert_eq!(first.price.branches.unwrap().owned, 0);
}

#[test]
fn a_fatal_pair_is_forbidden_and_its_values_are_kept() {
    let made = failing_when(small_space(), |draw| {
        draw.on("optimize") && draw.on("watchdog")
    });

    assert_eq!(commands(&made), ["forbid optimize=true watchdog=true"]);
    assert_eq!(
        (&*made[0].parameter, &made[0].value),
        ("optimize", &true.into())
    );
}

#[test]
fn a_value_that_fails_only_within_a_range_is_kept() {
    let made = failing_when(small_space(), |draw| {
        draw.on("optimize") && draw.number("max-depth") > 60.0
    });

    let actions = made
        .iter()
        .map(|suggestion| suggestion.action)
        .collect_vec();
    assert_eq!(actions, [SuggestedAction::Forbid]);
}

#[test]
fn forbidding_the_baselines_pair_moves_the_baseline() {
    let made = failing_when(small_space(), |draw| {
        !draw.on("optimize") && !draw.on("watchdog")
    });

    assert!(matches!(
        made[0].edits[..],
        [Edit::Default { .. }, Edit::Forbid { .. }]
    ));
}

#[test]
fn a_failing_end_is_cut_off_the_range_and_the_default_with_it() {
    let made = failing_when(small_space(), |draw| draw.number("max-memory") > 700.0);

    let [Edit::Default { value, .. }, Edit::Range { min, max, .. }] = &made[0].edits[..] else {
        panic!("{made:?}");
    };
    assert!(*min == 100.0 && (650.0..=700.0).contains(max));
    assert!(value.as_f64().unwrap() <= *max);
}

#[test]
fn a_failing_item_is_swapped_out_of_a_default_list() {
    let mut space = small_space();
    space.parameters.push(Parameter {
        repeat: Some(Repeat { min: 1, max: 2 }),
        default: Value::List(vec!["a".into(), "b".into()]),
        ..choice("link-llvm-lib", &["a", "b"])
    });

    let made = failing_when(space, |draw| draw.value("link-llvm-lib").uses(&"a".into()));

    assert_eq!(
        commands(&made)[0],
        "default link-llvm-lib [b, b]; remove link-llvm-lib a"
    );
}

#[test]
fn a_better_value_becomes_the_default_and_idle_parameters_are_excluded() {
    let snapshot = simulate(small_space(), 200, 1, |draw| {
        100 + 300 * u32::from(draw.is("search", "bfs"))
            + 50 * u32::from(!draw.on("optimize"))
            + draw.noise(5)
    });

    let commands = commands(&suggest(&snapshot));

    assert_eq!(commands[0], "default search bfs");
    assert_eq!(
        commands[1..].iter().sorted().collect_vec(),
        [
            "exclude max-depth",
            "exclude max-memory",
            "exclude verify-each",
            "exclude watchdog"
        ]
    );
}

#[test]
fn a_parameter_that_only_decides_which_branches_are_reached_is_not_excluded() {
    let mut snapshot = simulate(small_space(), 120, 1, |draw| {
        100 + 100 * u32::from(!draw.on("optimize"))
    });
    for trial in snapshot.trials.iter_mut().map(Arc::make_mut) {
        if *trial.configuration.get("watchdog") == true.into() {
            trial.branches = Some(fixtures::set(50..50 + trial.coverage));
        }
    }

    let commands = commands(&suggest(&snapshot));

    assert!(commands.contains(&"exclude verify-each".to_owned()));
    assert!(!commands.contains(&"exclude watchdog".to_owned()));
}

#[test]
fn pure_noise_draws_no_suggestion() {
    for seed in 0..12 {
        let snapshot = simulate(small_space(), 20 + 5 * seed as usize, seed, |draw| {
            u32::from(draw.chance(0.8)) * draw.noise(300)
        });

        assert_eq!(suggest(&snapshot), [], "seed {seed}");
    }
}

fn five_trials() -> Snapshot {
    let mut trials = fixtures::trials_covering(&[&[1, 2, 3], &[1, 3, 4], &[1, 5], &[], &[1, 2]]);
    for (trial, search) in trials
        .iter_mut()
        .zip(["bfs", "bfs", "dfs", "nurs:qc", "retired"])
    {
        trial.configuration = small_space().baseline();
        trial.configuration.set("search", search.into());
    }
    Snapshot {
        space: Arc::new(small_space()),
        ..fixtures::snapshot(trials)
    }
}

fn remove_bfs() -> Edit {
    Edit::Remove {
        parameter: "search".to_owned(),
        value: "bfs".into(),
    }
}

#[test]
fn a_price_is_what_only_the_lost_trials_reached_beside_the_mean_of_all_such_groups() {
    let snapshot = five_trials();
    let sets = snapshot.branch_sets().unwrap();
    let owned_by_each_pair = (0..5).combinations(3).map(|others| {
        5 - crate::coverage::BranchSet::union_of(others.into_iter().map(|other| sets[other])).len()
    });
    let mean = f64::from(owned_by_each_pair.sum::<u32>()) / 10.0;

    let price = preview(&snapshot, &snapshot.space, &[vec![remove_bfs()]]).price;

    let branches = price.branches.unwrap();
    assert_eq!((price.trials, price.failed, branches.owned), (2, 0, 2));
    assert!((branches.expected - mean).abs() < 1e-12);
}

#[test]
fn a_draft_is_priced_whole_and_by_its_parts_even_without_branch_sets() {
    let mut snapshot = five_trials();
    Arc::make_mut(&mut snapshot.trials[0]).branches = None;
    let combination = Combination([("search".to_owned(), Condition::Is("nurs:qc".into()))].into());
    let draft = [vec![remove_bfs(), Edit::Forbid { combination }]];

    let DraftPreview { price, parts, .. } = preview(&snapshot, &snapshot.space, &draft);

    assert_eq!((price.trials, price.failed, price.branches), (3, 1, None));
    let parts = parts.iter().map(|part| (&*part.subject, part.price.trials));
    assert_eq!(parts.collect_vec(), [("search", 2), ("search=nurs:qc", 1)]);
}

#[test]
fn what_edits_add_in_turn_comes_to_the_price_of_the_draft() {
    let snapshot = five_trials();
    let forbid = |value: &str| {
        let combination = Combination([("search".to_owned(), Condition::Is(value.into()))].into());
        Edit::Forbid { combination }
    };
    let default = Edit::Default {
        parameter: "search".to_owned(),
        value: "nurs:qc".into(),
    };
    let batches = [
        vec![forbid("bfs")],
        vec![remove_bfs()],
        vec![default, forbid("dfs")],
    ];

    let DraftPreview { price, steps, .. } = preview(&snapshot, &snapshot.space, &batches);

    // Branches 3 and 4 go with the two trials of bfs, and branch 5 with that of dfs.
    let added = steps
        .iter()
        .map(|step| (step.trials, step.branches.unwrap()));
    assert_eq!(added.collect_vec(), [(2, 2), (0, 0), (1, 1)]);
    assert_eq!((price.trials, price.branches.unwrap().owned), (3, 3));
}

#[test]
fn staging_one_cure_leaves_the_others_and_raises_the_drafts_price_by_its_own() {
    // Five failures outside the range are too few for a pattern of their own.
    let mut strays = 0..5;
    let snapshot = simulate(small_space(), 400, 1, |draw| {
        let fails =
            draw.on("optimize") && (draw.number("max-depth") > 60.0 || strays.next().is_some());
        if fails { 0 } else { 100 }
    });
    let effects = effects(&snapshot, Objective::Coverage).unwrap();
    let (failures, current) = (failures(&snapshot), &*snapshot.space);
    let suggest = |draft: &Space| {
        suggestions(
            &snapshot,
            &[],
            &effects,
            &failures,
            Drafted { current, draft },
        )
    };
    let made = suggest(current);
    assert_eq!(
        [made[0].action, made[1].action],
        [SuggestedAction::Forbid, SuggestedAction::Remove]
    );

    let left = suggest(&current.refined(&made[0].edits).unwrap());

    assert_eq!(commands(&left), commands(&made[1..]));
    let optimised = snapshot
        .trials
        .iter()
        .map(|it| it.configuration.get("optimize"));
    assert_eq!(
        (made[0].price.trials + left[0].price.trials) as usize,
        optimised.filter(|value| **value == true.into()).count()
    );
}

/// Trials with `watchdog` mostly fail. Those that do not cover `lucky` branches, and the others 100.
fn autopilot_removes_the_watchdog(lucky: u32, users: &[Edit]) -> bool {
    let snapshot = simulate(small_space(), 300, 5, |draw| match draw.on("watchdog") {
        true if draw.chance(0.7) => 0,
        true => lucky,
        false => 100,
    });
    let applied = autopilot(&snapshot, &[], &snapshot.space, users);
    let refined = snapshot
        .space
        .refined(applied.iter().flat_map(|it| &it.edits));
    !refined
        .unwrap()
        .parameter("watchdog")
        .unwrap()
        .admits(&true.into())
}

#[test]
fn the_autopilot_spares_a_failing_value_that_owns_branches_or_that_the_user_put_back() {
    let put_back = Edit::Add {
        parameter: "watchdog".to_owned(),
        value: true.into(),
    };
    assert!(autopilot_removes_the_watchdog(100, &[]));
    assert!(!autopilot_removes_the_watchdog(101, &[]));
    assert!(!autopilot_removes_the_watchdog(100, &[put_back]));
}

#[test]
fn the_autopilot_removes_a_failing_value_whose_one_lucky_trial_any_group_might_have_had() {
    let mut snapshot = simulate(small_space(), 300, 5, |draw| {
        100 * u32::from(!(draw.on("watchdog") && draw.chance(0.7)))
    });
    let mut trials = snapshot.trials.iter_mut();
    let lucky = trials.find(|it| *it.configuration.get("watchdog") == true.into() && !it.failed());
    Arc::make_mut(lucky.unwrap()).branches = Some(fixtures::set(50..150));

    let applied = autopilot(&snapshot, &[], &snapshot.space, &[]);

    assert_eq!(commands(&applied)[0], "remove watchdog true");
    let OwnedBranches { owned, expected } = applied[0].price.branches.unwrap();
    assert!(f64::from(owned) > 1.5 * expected);
}
