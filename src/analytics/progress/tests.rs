use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::analytics::Snapshot;
use crate::analytics::fixtures::{set, snapshot, trials, trials_covering};

fn progress(snapshot: &Snapshot) -> Progress {
    super::progress(&Population::new(snapshot), None)
}

fn two_iterations() -> Vec<FinishedTrial> {
    let mut trials = trials_covering(&[&[1, 2], &[], &[2, 3], &[3, 4, 4_000_000_000], &[1]]);
    for (trial, end) in trials.iter_mut().zip([30.0, 20.0, 10.0, 40.0, 50.0]) {
        trial.finished_after = Some(end);
        trial.iteration = IterationNumber(if end < 35.0 { 1 } else { 2 });
    }
    trials
}

#[test]
fn each_trial_has_its_new_and_its_unique_branches() {
    let by_trial = progress(&snapshot(two_iterations())).by_trial;

    assert_eq!(by_trial.acc.unwrap(), [2, 2, 3, 5, 5]);
    assert_eq!(by_trial.new_branches.unwrap(), [2, 0, 1, 2, 0]);
    assert_eq!(by_trial.unique_branches.unwrap(), [0, 0, 0, 2, 0]);
}

#[test]
fn acc_over_time_follows_the_order_of_finishing() {
    let by_time = progress(&snapshot(two_iterations())).by_time.unwrap();

    assert_eq!(by_time.seconds, [10.0, 30.0, 40.0, 50.0]);
    assert_eq!(by_time.acc, [2, 3, 5, 5]);
}

#[test]
fn an_iteration_counts_its_own_acc_from_nothing() {
    let second = &progress(&snapshot(two_iterations())).iterations[1];

    assert_eq!((second.offset, second.new_branches), (3, Some(2)));
    assert_eq!(second.acc, Some(vec![3, 4]));
    assert_eq!((second.figures.acc, second.figures.n_failed), (Some(4), 0));
    assert_eq!((second.mean_coverage, second.best_coverage), (2.0, 3));
}

#[test]
fn within_one_iteration_the_others_do_not_count() {
    let population = Population::new(&snapshot(two_iterations()));

    let by_trial = super::progress(&population, Some(IterationNumber(2))).by_trial;

    assert_eq!(by_trial.id, [TrialId(4), TrialId(5)]);
    assert_eq!(by_trial.unique_branches.unwrap(), [3, 1]);
}

#[test]
fn acc_30_stops_at_the_thirtieth_trial() {
    let snapshot = snapshot(trials((0..40).map(|i| set(0..i))));
    let expected = Figures {
        trials: 40,
        acc: Some(39),
        acc_by_origin: Some(AccByOrigin::of_klee(39)),
        acc_30: Some(29),
        n_failed: 1,
    };

    assert_eq!(figures(&snapshot.trials), expected);
    assert_eq!(progress(&snapshot).figures, expected);
}

#[test]
fn a_stated_acc_serves_only_for_the_trials_it_counts() {
    let mut trials = two_iterations();
    for (trial, stated) in trials.iter_mut().zip([2, 2, 3]) {
        (trial.branches, trial.stated_acc) = (None, Some(stated));
    }
    let snapshot = snapshot(trials);
    let progress = progress(&snapshot);

    assert_eq!(figures(&snapshot.trials[..3]).acc, Some(3));
    assert_eq!(figures(&snapshot.trials[1..3]).acc, None);
    assert_eq!(progress.figures.acc, None);
    assert_eq!(progress.iterations[0].acc, Some(vec![2, 2, 3]));
    assert_eq!(progress.iterations[1].acc, Some(vec![3, 4]));
}

#[test]
fn a_campaign_with_no_trials_has_covered_nothing() {
    let progress = progress(&snapshot(Vec::new()));

    assert_eq!((progress.figures.acc, progress.outlook), (Some(0), None));
    assert!(progress.iterations.is_empty());
}

#[test]
fn the_outlook_foretells_what_as_many_trials_again_find() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut all = trials((0..600).map(|_| {
        set((0..1500).filter(|branch| rng.random_bool(1.0 / f64::from(branch + 1).powf(1.05))))
    }));
    let later = progress(&snapshot(all.clone())).by_trial.new_branches;
    let later = &later.unwrap()[300..];
    all.truncate(300);

    let outlook = progress(&snapshot(all)).outlook.unwrap();

    let found = f64::from(later.iter().sum::<u32>());
    let finders = later[..100].iter().filter(|new| **new > 0).count() as f64 / 100.0;
    assert!((outlook.expected_from_doubling / found - 1.0).abs() < 0.2);
    assert!((outlook.chance_of_new_branch - finders).abs() < 0.15);
}

#[test]
fn trials_that_go_on_from_each_others_finds_promise_more() {
    // Each has all of its seed, and every fourth adds five branches. So none is one trial's alone.
    let mut all = trials((0..39).map(|trial| set(0..5 * (1 + trial / 4))));
    all[1].seed = Some(crate::model::SeedOrigin {
        test: crate::model::TestId(1),
        added: 0,
    });

    let outlook = progress(&snapshot(all)).outlook.unwrap();

    assert_eq!(
        (outlook.chance_of_new_branch, outlook.expected_from_doubling),
        (0.25, 25.0)
    );
}

#[test]
fn trials_that_all_cover_the_same_promise_nothing() {
    let outlook = progress(&snapshot(trials(vec![set(0..5); 20]))).outlook;
    let outlook = outlook.unwrap();

    assert_eq!(outlook.chance_of_new_branch, 0.0);
    assert_eq!(outlook.expected_from_doubling, 0.0);
    assert_eq!((outlook.recent_finders, outlook.recent_trials), (1, 20));
}

#[test]
fn an_example_counts_from_its_place_among_the_trials_and_its_heirs_get_no_credit_for_it() {
    let mut trials = trials([set(0..4), set(2..12), set(9..11)]);
    for (trial, end) in trials.iter_mut().zip([1.0, 3.0, 4.0]) {
        trial.finished_after = Some(end);
    }
    trials[1].inherited = set(2..10);
    let mut snapshot = snapshot(trials);
    snapshot.contributions.push(crate::model::Contribution {
        origin: BranchOrigin::Examples,
        run: Arc::new(crate::model::FinishedOther {
            kind: crate::model::RunKind::Examples,
            iteration: IterationNumber(1),
            branches: set(2..10),
            finished_after: 2.0,
            seconds: 0.0,
            mutation: None,
        }),
        added: set(4..10),
        after_trials: 1,
    });

    let progress = progress(&snapshot);

    assert_eq!(progress.by_trial.acc.unwrap(), [10, 12, 12]);
    assert_eq!(progress.by_trial.new_branches.unwrap(), [4, 2, 0]);
    let by_time = progress.by_time.unwrap();
    assert_eq!(by_time.seconds, [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(by_time.acc, [4, 10, 12, 12]);
    let origins = progress.figures.acc_by_origin.unwrap();
    assert_eq!((origins.klee, origins.examples), (6, 6));
    // The third trial found branch 9 by itself.
    assert_eq!(progress.figures.acc_30, Some(7));
    assert_eq!(progress.iterations[0].figures.acc, Some(7));
}
