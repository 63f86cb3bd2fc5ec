use itertools::{Itertools, iproduct};
use rayon::ThreadPoolBuilder;

use super::point::{FAILED_CORNER, squared_gap};
use super::*;
use crate::analytics::fixtures::{families, set, snapshot, trials, trials_covering};

const METHODS: [Method; 3] = [Method::Umap, Method::Tsne, Method::Pca];
const DISTANCES: [Distance; 3] = [Distance::Jaccard, Distance::Cosine, Distance::Euclidean];

fn by(method: Method) -> MapStyle {
    MapStyle {
        method,
        ..MapStyle::default()
    }
}

fn points(map: &TrialMap) -> Vec<Point> {
    map.id.iter().filter_map(|id| map.position(*id)).collect()
}

fn fitted(snapshot: &Snapshot, style: MapStyle) -> TrialMap {
    let layout = MapLayout::fit(snapshot, style).unwrap();
    layout.draw(snapshot, None).unwrap()
}

#[test]
fn fitted_and_later_trials_lie_beside_their_own_kind() {
    let (early, all) = (snapshot(families(3, 45)), snapshot(families(3, 90)));
    for (method, distance) in iproduct!(METHODS, DISTANCES) {
        let layout = MapLayout::fit(&early, MapStyle { method, distance }).unwrap();
        let points = points(&layout.draw(&all, None).unwrap());

        for (trial, &point) in points.iter().enumerate() {
            let nearest = (0..45)
                .filter(|&other| other != trial)
                .min_by(|&a, &b| {
                    squared_gap(point, points[a]).total_cmp(&squared_gap(point, points[b]))
                })
                .unwrap();
            assert_eq!(nearest % 3, trial % 3, "{method:?} by {distance:?}");
        }
    }
}

#[test]
fn no_trial_moves_when_others_are_added_or_the_layout_is_reloaded() {
    let [early, later, all] = [30, 50, 70].map(|count| snapshot(families(3, count)));
    for method in METHODS {
        let layout = MapLayout::fit(&early, by(method)).unwrap();
        let before = layout.draw(&later, None).unwrap();
        let saved = serde_json::to_string(&layout).unwrap();
        let reloaded: MapLayout = serde_json::from_str(&saved).unwrap();

        let after = reloaded.draw(&all, None).unwrap();

        assert_eq!(points(&after)[..50], points(&before));
        assert_eq!(layout.draw(&all, Some(&before)).unwrap(), after);
        assert_eq!((before.outgrown, after.outgrown), (false, true));
    }
}

#[test]
fn the_seed_alone_decides_the_map_whatever_the_threads() {
    let mut snapshot = snapshot(families(3, 40));
    let on_threads = |threads, snapshot: &Snapshot| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap()
            .install(|| METHODS.map(|method| fitted(snapshot, by(method))))
    };

    let maps = on_threads(1, &snapshot);

    assert_eq!(on_threads(3, &snapshot), maps);
    snapshot.seed += 1;
    assert_ne!(fitted(&snapshot, by(Method::Umap)), maps[0]);
}

#[test]
fn equal_trials_coincide_and_failed_ones_keep_to_their_corner() {
    let sets = families(2, 20).into_iter().filter_map(|t| t.branches);
    let sets = sets.collect_vec();
    let sets = itertools::chain(sets.clone(), [sets[4].clone(), set([]), set([])]);
    let snapshot = snapshot(trials(sets));
    for method in METHODS {
        let points = points(&fitted(&snapshot, by(method)));

        assert_eq!(points[20], points[4]);
        assert_eq!(points[21..], [FAILED_CORNER; 2]);
        let inside = |value: &f32| (0.0..=1.0).contains(value);
        assert!(points[..21].as_flattened().iter().all(inside));
    }
}

#[test]
fn campaigns_with_little_to_show_still_get_finite_positions() {
    let nested = (1..=12).map(|size| set(0..size));
    let disjoint = (0..12).map(|branch| set([branch]));
    let campaigns = [
        Vec::new(),
        trials_covering(&[&[], &[]]),
        trials_covering(&[&[1], &[1]]),
        trials_covering(&[&[1], &[2]]),
        trials_covering(&[&[1], &[1, 2], &[1, 2, 3]]),
        trials(nested),
        trials(disjoint),
    ];
    for (trials, method) in iproduct!(campaigns, METHODS) {
        let layout = MapLayout::fit(&snapshot(trials.clone()), by(method)).unwrap();
        let sets = trials.into_iter().filter_map(|trial| trial.branches);
        let grown = snapshot(self::trials(sets.chain([set([2, 99])])));

        let points = points(&layout.draw(&grown, None).unwrap());

        assert!(layout.is_provisional());
        assert_eq!(points.len(), grown.trials.len());
        assert!(points.as_flattened().iter().all(|value| value.abs() < 9.0));
    }
}

#[test]
fn pca_recovers_a_rectangle_and_projects_a_later_trial_into_it() {
    // Sixteen branches make the long side 4, and four make the short side 2.
    let corner = |long: u32, short: u32| set((0..=long).chain(100..100 + short));
    let corners = [corner(0, 0), corner(16, 0), corner(0, 4), corner(16, 4)];
    let style = MapStyle {
        method: Method::Pca,
        distance: Distance::Euclidean,
    };
    let layout = MapLayout::fit(&snapshot(trials(corners.clone())), style).unwrap();
    let grown = snapshot(trials(corners.into_iter().chain([corner(4, 2)])));

    let points = points(&layout.draw(&grown, None).unwrap());

    let expected = [0.0, 0.25, 1.0, 0.25, 0.0, 0.75, 1.0, 0.75, 0.25, 0.5];
    for (actual, expected) in points.as_flattened().iter().zip_eq(expected) {
        assert!((actual - expected).abs() < 1e-3, "{points:?}");
    }
}

#[test]
fn only_trials_with_branch_sets_are_mapped() {
    let mut trials = trials_covering(&[&[1], &[2]]);
    trials[0].branches = None;
    let style = MapStyle::default();

    assert_eq!(fitted(&snapshot(trials.clone()), style).id, [TrialId(2)]);
    trials.truncate(1);
    assert_eq!(MapLayout::fit(&snapshot(trials), style), Err(NoBranchSets));
}
