//! Expected p-values and effect sizes are from SciPy 1.17.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::analytics::fixtures::{configured, parameter, set, snapshot, trials, trials_covering};
use crate::analytics::groups::GroupRule;
use crate::model::TrialId;
use crate::space::{Condition, Kind, Value};

/// The trials at these positions.
fn group(population: &Population, positions: Range<usize>) -> Members {
    let trials = positions.map(|at| TrialId(at as u32 + 1)).collect();
    population.select(&GroupRule::Trials { trials }, &population.scope(None))
}

fn population_of(columns: Vec<(Kind, Vec<Value>)>) -> Population {
    let trials = trials(vec![set([1]); columns[0].1.len()]);
    let columns = (0..).zip(columns);
    let columns = columns.map(|(n, (kind, values))| (parameter(&format!("p{n}"), kind), values));
    Population::new(&configured(trials, columns.collect()))
}

/// Compares two groups that have these values of the only parameter.
fn difference(kind: Kind, a: Vec<Value>, b: Vec<Value>) -> ParameterDifference {
    let (split, end) = (a.len(), a.len() + b.len());
    let population = population_of(vec![(kind, [a, b].concat())]);
    let (a, b) = (group(&population, 0..split), group(&population, split..end));
    compare(&population, &a, &b).parameters.remove(0)
}

fn times<T: Into<Value> + Clone>(counts: &[(T, usize)]) -> Vec<Value> {
    let repeated = |(value, count): &(T, usize)| repeat_n(value.clone().into(), *count);
    counts.iter().flat_map(repeated).collect()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 1e-4, "{actual:e}");
}

#[test]
fn numbers_get_welch_and_cohens_d() {
    let a = [12.0, 15.0, 9.0, 22.0, 18.0, 11.5].map(Value::number);
    let b = [25, 19, 31, 40, 28, 22, 35, 27].map(Value::from);

    let difference = difference(Kind::Float, a.to_vec(), b.to_vec());

    let test = difference.test.unwrap();
    let TestStatistic::Welch { cohens_d, .. } = test.statistic else {
        panic!("{test:?}");
    };
    assert_close(cohens_d, -2.27225);
    assert_close(test.p, 8.15241e-4);
    assert_close(difference.mean_b.unwrap(), 28.375);
    assert_eq!(test.magnitude, Magnitude::Large);
    let binned = difference.bins.iter().map(|bin| bin.a + bin.b);
    assert_eq!((difference.bins.len(), binned.sum::<u32>()), (13, 14));
}

#[test]
fn categories_get_chi_square_and_cramers_v() {
    let a = times(&[("bfs", 30), ("dfs", 20), ("nurs", 5), ("random", 12)]);
    let b = times(&[("bfs", 10), ("dfs", 25), ("nurs", 18), ("random", 12)]);

    let test = difference(Kind::Categorical, a, b).test.unwrap();

    let TestStatistic::ChiSquare { cramers_v, .. } = test.statistic else {
        panic!("{test:?}");
    };
    assert_close(cramers_v, 0.368013);
    assert_close(test.p, 4.66262e-4);
}

#[test]
fn flags_get_fisher_and_the_odds_of_true() {
    let a = times(&[(true, 103), (false, 299)]);
    let b = times(&[(true, 25), (false, 373)]);

    let test = difference(Kind::Boolean, a, b).test.unwrap();

    assert_close(test.p, 2.36934e-14);
    let expected = TestStatistic::Fisher {
        condition: Condition::Is(true.into()),
        odds_ratio: (103.0 * 373.0) / (299.0 * 25.0),
    };
    assert_eq!(test.statistic, expected);
}

#[test]
fn a_small_group_does_not_differ_by_chance_alone() {
    // Welch's test and chi-square would both give these a p-value under 0.001.
    let constant = difference(
        Kind::Integer,
        times(&[(1, 2)]),
        times(&[(1, 50), (2, 50), (3, 50)]),
    );
    let rare = difference(
        Kind::Categorical,
        times(&[("bfs", 4), ("dfs", 4), ("nurs", 1)]),
        times(&[("bfs", 200), ("dfs", 200), ("nurs", 2)]),
    );

    assert!(!constant.is_significant(), "{constant:?}");
    assert!(!rare.is_significant(), "{rare:?}");
}

#[test]
fn leaving_an_option_out_or_adding_to_a_list_is_a_difference() {
    let numbers = times(&[(1, 5), (2, 5), (3, 5)]);
    let often_unset = [numbers.clone(), vec![Value::Unset; 30]].concat();
    let list = |items: &[&str]| Value::List(items.iter().copied().map(Value::from).collect());
    let lists = |second| times(&[(list(&["bfs", second]), 12), (list(&["bfs"]), 3)]);

    let unset = difference(Kind::Integer, numbers, often_unset);
    let listed = difference(Kind::Categorical, lists("dfs"), lists("nurs"));

    assert!(unset.is_significant(), "{unset:?}");
    assert!(listed.is_significant(), "{listed:?}");
}

#[test]
fn a_parameter_that_never_varies_has_no_test() {
    let same = || times(&[(3, 6)]);
    assert_eq!(difference(Kind::Integer, same(), same()).test, None);
    assert_eq!(difference(Kind::Integer, same(), Vec::new()).test, None);
}

#[test]
fn among_sixty_parameters_of_noise_only_the_real_one_is_significant() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut noise = |kind, values| {
        let values = (0..200).map(|_| Value::from(rng.random_range(0..values)));
        (kind, values.collect_vec())
    };
    let mut columns = vec![(Kind::Boolean, times(&[(true, 130), (false, 70)]))];
    for _ in 0..20 {
        columns.push(noise(Kind::Categorical, 2));
        columns.push(noise(Kind::Categorical, 5));
        columns.push(noise(Kind::Integer, 1000));
    }
    let population = population_of(columns);
    let groups = [0..100, 100..200].map(|half| group(&population, half));

    let parameters = compare(&population, &groups[0], &groups[1]).parameters;

    assert_eq!(parameters[0].name, "p0");
    // Uncorrected, some of the noise would pass.
    assert!(parameters[1].test.as_ref().unwrap().p < 0.05);
    assert_eq!(pairs(&population, &groups)[0].differing_parameters, 1);
}

#[test]
fn a_group_within_another_is_tested_against_the_rest_of_it() {
    let flags = times(&[(true, 9 + 29), (false, 235)]);
    let population = population_of(vec![(Kind::Boolean, flags)]);
    let (inner, all) = (group(&population, 0..9), population.scope(None));

    for comparison in [
        compare(&population, &inner, &all),
        compare(&population, &all, &inner),
    ] {
        let difference = &comparison.parameters[0];
        assert_close(difference.test.as_ref().unwrap().p, 8.02401e-9);
        assert_eq!(difference.bins[1].a + difference.bins[1].b, 9 + 38);
        assert_eq!(comparison.shared_trials, 9);
    }
}

#[test]
fn branches_show_who_covered_them_and_what_merging_gains() {
    let sets: [&[u32]; 4] = [&[1, 2], &[2, 3, 4], &[2, 5], &[9]];
    let population = Population::new(&snapshot(trials_covering(&sets)));
    let groups = [0..2, 2..3].map(|positions| group(&population, positions));

    let comparison = compare(&population, &groups[0], &groups[1]);

    let branches = comparison.branches.unwrap();
    assert_eq!(branches.hits_a, [1, 2, 1, 1, 0]);
    assert_eq!(branches.hits_b, [0, 1, 0, 0, 1]);
    assert_eq!((branches.only_a, branches.only_b), (3, 1));
    let gains = (comparison.merged.acc, comparison.complementarity);
    assert_eq!(gains, (Some(5), Some(1)));
    let pair = pairs(&population, &groups)[0];
    assert_eq!((pair.merged_acc, pair.complementarity), gains);
}
