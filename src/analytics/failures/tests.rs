use super::*;
use crate::analytics::fixtures;
use crate::analytics::simulation::{Draw, simulate, small_space};

/// The patterns' labels must be these for each of several campaigns in which `fails` is the truth.
#[track_caller]
fn check(trials: usize, fails: impl Fn(&mut Draw) -> bool, expected: &[&str]) {
    for seed in 0..5 {
        let snapshot = simulate(small_space(), trials, seed, |draw| u32::from(!fails(draw)));
        let patterns = failures(&snapshot).patterns.into_iter();
        let convincing = patterns.filter(|pattern| pattern.adjusted_p < 0.005);
        let labels = convincing
            .map(|pattern| pattern.label)
            .sorted()
            .collect_vec();
        assert_eq!(labels, expected, "seed {seed}");
    }
}

#[test]
fn a_value_that_often_fails_is_blamed_without_a_partner() {
    let fails = |draw: &mut Draw| draw.chance(if draw.is("search", "bfs") { 0.6 } else { 0.05 });
    check(300, fails, &["search=bfs"]);
}

#[test]
fn a_fatal_pair_is_blamed_and_neither_of_its_values() {
    let fails = |draw: &mut Draw| (draw.on("optimize") && draw.on("watchdog")) || draw.chance(0.05);
    check(300, fails, &["optimize=true and watchdog=true"]);
}

#[test]
fn a_value_in_two_fatal_pairs_is_not_blamed_alone() {
    let fails =
        |draw: &mut Draw| draw.on("optimize") && (draw.on("watchdog") || draw.is("search", "bfs"));
    check(
        400,
        fails,
        &[
            "optimize=true and search=bfs",
            "optimize=true and watchdog=true",
        ],
    );
}

#[test]
fn two_values_that_fail_on_their_own_are_not_a_pair() {
    let fails = |draw: &mut Draw| {
        (draw.on("optimize") && draw.chance(0.5)) || (draw.on("watchdog") && draw.chance(0.5))
    };
    check(2000, fails, &["optimize=true", "watchdog=true"]);
}

#[test]
fn the_edge_of_a_failing_range_is_found_exactly() {
    check(
        1500,
        |draw| draw.number("max-depth") >= 78.0,
        &["max-depth=78..100"],
    );
    let fails = |draw: &mut Draw| draw.on("optimize") && draw.number("max-depth") <= 23.0;
    check(1500, fails, &["max-depth=1..23 and optimize=true"]);
}

#[test]
fn failing_always_or_never_is_nobodys_fault() {
    check(50, |_| true, &[]);
    check(50, |_| false, &[]);
    check(0, |_| true, &[]);
}

#[test]
fn random_failures_show_a_pattern_no_more_often_than_the_correction_allows() {
    let shows_pattern = |seed: &u64| {
        let snapshot = simulate(small_space(), 120, *seed, |draw| {
            u32::from(draw.chance(0.75))
        });
        !failures(&snapshot).patterns.is_empty()
    };

    assert!((0..200).filter(shows_pattern).count() <= 10);
}

#[test]
fn a_pair_is_counted_beside_the_others_and_beside_each_half() {
    let snapshot = simulate(small_space(), 100, 1, |draw| {
        u32::from(!(draw.on("optimize") && draw.on("watchdog")))
    });
    let count = |optimize: bool, watchdog: bool| {
        let wanted = [("optimize", optimize), ("watchdog", watchdog)];
        let trials = snapshot.trials.iter().map(|trial| &trial.configuration);
        let matching =
            trials.filter(|c| wanted.iter().all(|(name, on)| *c.get(name) == (*on).into()));
        matching.count() as u32
    };

    let failures = failures(&snapshot);

    let (pattern, both) = (&failures.patterns[0], count(true, true));
    assert_eq!(
        pattern.summary,
        format!(
            "{both} of {both} trials with optimize=true and watchdog=true failed, against 0 of {} others.",
            100 - both
        )
    );
    let alone = pattern
        .parts
        .iter()
        .map(|part| (part.alone.failed, part.alone.trials));
    assert_eq!(
        alone.collect_vec(),
        [(0, count(true, false)), (0, count(false, true))]
    );
    assert_eq!(failures.unexplained, 0);
}

#[test]
fn causes_count_only_the_trials_that_covered_nothing() {
    let mut trials = fixtures::trials_covering(&[&[], &[1], &[], &[]]);
    let killed = Outcome::KilledAtDeadline;
    let outcomes = [Outcome::OutOfMemory, killed.clone(), killed.clone(), killed];
    for (trial, outcome) in trials.iter_mut().zip(outcomes) {
        trial.outcome = outcome;
    }

    let failures = failures(&fixtures::snapshot(trials));

    let causes = failures
        .causes
        .iter()
        .map(|cause| (cause.kind, cause.trials, cause.example_trial));
    assert_eq!(
        causes.collect_vec(),
        [
            (OutcomeKind::KilledAtDeadline, 2, TrialId(3)),
            (OutcomeKind::OutOfMemory, 1, TrialId(1))
        ]
    );
    assert_eq!((failures.overall.failed, failures.unexplained), (3, 3));
}
