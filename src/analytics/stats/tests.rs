//! Expected values are from SciPy 1.17, unless a test says otherwise.

use super::*;

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!(
        (actual - expected).abs() <= expected.abs() * 1e-8,
        "{actual:e} is not {expected:e}"
    );
}

fn sample(numbers: &[f64]) -> Moments {
    numbers.iter().copied().collect()
}

#[test]
fn welch_and_cohens_d_match_scipy() {
    let cases = [
        (
            sample(&[12.0, 15.0, 9.0, 22.0, 18.0, 11.5]),
            sample(&[25.0, 19.0, 31.0, 40.0, 28.0, 22.0, 35.0, 27.0]),
            [-4.4369699839, 11.974727572, 8.1524093744e-4, -2.2722457720],
        ),
        (
            sample(&[5.0, 5.0, 5.0]),
            sample(&[1.0, 2.0, 4.0, 9.0]),
            [0.56195148695, 3.0, 0.61339901294, 0.36273812506],
        ),
        (
            (0..11_000).map(|i| f64::from(i % 97)).collect(),
            (0..9_000).map(|i| f64::from(i % 89 + 1)).collect(),
            [7.7389707940, 19735.887247, 1.0503204378e-14, 0.10906073765],
        ),
    ];
    for (a, b, [t, degrees_of_freedom, p, d]) in cases {
        let test = welch(a, b).unwrap();
        assert_close(test.t, t);
        assert_close(test.degrees_of_freedom, degrees_of_freedom);
        assert_close(test.p, p);
        assert_close(cohens_d(a, b).unwrap(), d);
    }
}

#[test]
fn means_are_not_compared_without_spread() {
    let (fives, sixes) = (sample(&[5.0, 5.0]), sample(&[6.0, 6.0]));
    assert_eq!(welch(fives, sixes), None);
    assert_eq!(welch(sample(&[1.0]), sample(&[1.0, 2.0])), None);
    assert_eq!(cohens_d(fives, sixes), None);
    assert_eq!(cohens_d(sample(&[1.0]), sample(&[2.0])), None);
    assert_eq!(cohens_d(sample(&[]), sample(&[1.0, 2.0, 3.0])), None);
}

#[test]
fn fisher_matches_scipy_from_tiny_tables_to_huge_ones() {
    let cases = [
        ((103, 402), (25, 398), 2.3693363430e-14, 1.7022897499e-14),
        ((9, 9), (29, 264), 8.0240051273e-09, 8.0240051273e-09),
        ((3, 4), (1, 4), 4.8571428571e-01, 2.4285714286e-01),
        ((0, 10), (0, 12), 1.0, 1.0),
        ((0, 0), (0, 0), 1.0, 1.0),
        ((2, 20), (9, 15), 2.8290070199e-03, 9.9985277760e-01),
        ((5600, 11000), (5400, 11000), 7.28824576e-3, 3.64412288e-3),
        ((700, 1000), (2000, 21000), 0.0, 0.0),
        ((40, 50), (4000, 21950), 4.4867976129e-21, 4.4867976129e-21),
    ];
    for (a, b, two_sided, greater) in cases {
        let (a, b) = (Proportion::new(a.0, a.1), Proportion::new(b.0, b.1));
        assert_close(fisher_two_sided(a, b), two_sided);
        assert_close(fisher_two_sided(b, a), two_sided);
        assert_close(fisher_greater(a, b), greater);
    }
}

#[test]
fn the_odds_ratio_stays_finite_when_a_count_is_zero() {
    let ratio = odds_ratio(Proportion::new(103, 402), Proportion::new(25, 398));
    assert_close(ratio, 5.139665551839);
    let ratio = odds_ratio(Proportion::new(9, 9), Proportion::new(29, 264));
    assert_close(ratio, (9.5 / 0.5) / (29.5 / 235.5));
}

#[test]
fn chi_square_matches_scipy_and_skips_empty_categories() {
    let test = chi_square(&[[30, 10], [20, 25], [0, 0], [5, 18], [12, 12]]).unwrap();
    assert_close(test.statistic, 17.87718264863);
    assert_close(test.p, 4.6626210756e-4);
    assert_close(test.cramers_v, 0.36801250235);
    assert_eq!((test.degrees_of_freedom, test.reliable), (3, true));
}

#[test]
fn chi_square_says_when_it_does_not_apply() {
    assert_eq!(chi_square(&[[3, 4], [0, 0]]), None);
    assert_eq!(chi_square(&[[3, 0], [4, 0]]), None);
    assert!(!chi_square(&[[1, 9], [2, 990]]).unwrap().reliable);
    assert_eq!(chi_square(&[[5, 5], [7, 7]]).unwrap().p, 1.0);
}

#[test]
fn wilson_intervals_match_scipy() {
    let cases = [
        (103, 402, [0.21599221523, 0.30106057536]),
        (0, 9, [0.0, 0.29914504842]),
        (9, 9, [0.70085495158, 1.0]),
        (0, 0, [0.0, 1.0]),
    ];
    for (hits, total, expected) in cases {
        let [low, high] = Proportion::new(hits, total).wilson_interval();
        assert_close(low, expected[0]);
        assert_close(high, expected[1]);
    }
}

#[test]
fn corrections_keep_the_order_of_their_input() {
    let p_values = [0.04, 0.001, 0.03, 0.5, 0.012, 0.03];
    let by_benjamini_hochberg = [0.048, 0.006, 0.045, 0.5, 0.036, 0.045];
    for (found, expected) in benjamini_hochberg(&p_values)
        .into_iter()
        .zip(by_benjamini_hochberg)
    {
        assert_close(found, expected);
    }
}

#[test]
fn mann_whitney_matches_scipy_when_exact_with_ties_and_when_large() {
    let stepped = |range: std::ops::Range<u32>, step| range.step_by(step).collect();
    let cases: [(Vec<u32>, Vec<u32>, f64, f64); 5] = [
        (vec![9, 8, 7], vec![1, 2, 3], 9.0, 0.1),
        (
            vec![19, 22, 16, 29, 24],
            vec![20, 11, 17, 12],
            17.0,
            0.11111111111,
        ),
        (vec![5, 5, 7, 9], vec![5, 6, 6, 1, 2], 15.0, 0.26017490098),
        (stepped(0..40, 4), stepped(1..30, 2), 86.0, 0.56027357334),
        (vec![3, 3], vec![3, 3], 2.0, 1.0),
    ];
    for (a, b, u, p) in cases {
        let [forward, backward] = [mann_whitney(&a, &b), mann_whitney(&b, &a)].map(Option::unwrap);
        assert_close(forward.u, u);
        assert_close(forward.p, p);
        assert_close(backward.p, p);
        assert_close(forward.a12 + backward.a12, 1.0);
    }
}

/// The p is the sum over all tables with these margins, as exact fractions.
#[test]
fn the_test_within_strata_is_that_of_mantel_and_haenszel() {
    let cured = [
        (0, 6, 0, 5),
        (3, 6, 0, 6),
        (6, 6, 2, 6),
        (5, 6, 6, 6),
        (2, 2, 5, 5),
    ];
    let strata =
        cured.map(|(a, of_a, b, of_b)| (Proportion::new(a, of_a), Proportion::new(b, of_b)));

    assert_close(fisher_greater_within(&strata), 0.019_972_451_790_633_61);
}

#[test]
fn the_medians_interval_matches_scipys_quantile_test_and_is_the_range_of_a_small_sample() {
    for (size, expected) in [
        (3, [1, 3]),
        (6, [1, 6]),
        (9, [2, 8]),
        (10, [2, 9]),
        (20, [6, 15]),
    ] {
        let sample = Vec::from_iter(1..=size);
        assert_eq!(median_interval(&sample).unwrap().0, expected);
    }
    // All three lie on one side of the median in two cases of eight.
    assert_close(median_interval(&[4, 5, 9]).unwrap().1, 0.75);
    assert_eq!(median_interval(&[]), None);
}

#[test]
fn ranks_and_friedmans_test_match_scipy_with_ties() {
    let blocks = [[10, 20, 20, 5], [3, 9, 7, 1], [8, 8, 8, 2], [4, 6, 5, 7]];
    let ranks = blocks.map(|block| ranks_from_top(&block.map(f64::from)));

    assert_eq!(ranks[0], [3.0, 1.5, 1.5, 4.0]);
    assert_close(friedman(&ranks).unwrap(), 0.19395454458684364);
    assert_eq!(friedman(&[vec![2.0; 3]]), None);
}

/// By Holm's definition: the lowest counts four times, the next three times, and none falls below an earlier one.
#[test]
fn holms_correction_keeps_the_order() {
    let corrected = holm(&[0.04, 0.01, 0.03, 0.6]);
    for (actual, expected) in corrected.into_iter().zip([0.09, 0.04, 0.09, 0.6]) {
        assert_close(actual, expected);
    }
}
