use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::analytics::fixtures::{snapshot, trials_covering};
use crate::analytics::groups::{GroupRule, Members, Population};
use crate::coverage::{Branch, BranchId};
use crate::model::{ForkSite, TrialId};

const GETOPT: &str = "/p/lib/getopt.c";
const MAIN: &str = "/p/src/main.c";

/// Branches 0 and 1 are in `GETOPT`, and 2 to 5 in `MAIN`. The groups have two trials each.
fn groups() -> (Population, Members, Members) {
    let places = [
        (GETOPT, 7, "getopt"),
        (MAIN, 10, "main"),
        (MAIN, 30, "usage"),
    ];
    let branches = places.into_iter().flat_map(|(file, line, function)| {
        (0..2).map(move |index| Branch {
            file: file.into(),
            line,
            function: function.into(),
            index,
        })
    });
    let sets: [&[u32]; 4] = [&[0, 2, 4], &[0, 3, 4], &[0, 2], &[2, 3]];
    let mut snapshot = snapshot(trials_covering(&sets));
    snapshot.branches = Arc::new(branches.collect());
    let population = Population::new(&snapshot);
    let [a, b] = [[1, 2], [3, 4]].map(|ids| {
        let trials = ids.map(TrialId).to_vec();
        population.select(&GroupRule::Trials { trials }, &population.scope(None))
    });
    (population, a, b)
}

#[test]
fn files_and_functions_are_ranked_by_the_gaps_in_their_hit_rates() {
    let (population, a, b) = groups();

    let files = rank_files(&population, &a, &b).unwrap();

    assert_eq!([&files[0].file, &files[1].file], [MAIN, GETOPT]);
    let expected = RegionHits {
        branches: 4,
        covered_a: 3,
        covered_b: 2,
        only_a: 1,
        only_b: 0,
        rate_a: 0.5,
        rate_b: 0.375,
        difference: 1.5,
        lead_a: 1.0,
        lead_b: 0.5,
    };
    assert_eq!(files[0].hits, expected);
    let functions = files[0].functions.iter().map(|f| (&*f.name, f.line));
    assert_eq!(functions.collect_vec(), [("usage", 30), ("main", 10)]);
}

#[test]
fn a_trial_reaches_a_line_through_any_of_its_branches() {
    let (population, a, b) = groups();

    let lines = line_hits(&population, MAIN, &a, &b).unwrap();

    let hits = lines.iter().map(|l| (l.line, l.hits_a, l.hits_b));
    assert_eq!(hits.collect_vec(), [(10, 2, 2), (30, 2, 0)]);
    let hits = lines[0]
        .branches
        .iter()
        .map(|b| (b.id.0, b.hits_a, b.hits_b));
    assert_eq!(hits.collect_vec(), [(2, 1, 2), (3, 1, 1)]);
}

/// The owner of a line with these branches, and the gap, where A has 10 trials and B has 100.
fn owner(hits: &[[u32; 2]]) -> (CodeOwner, f64) {
    let branches = hits
        .iter()
        .map(|&[a, b]| BranchHits::new(BranchId(0), a, b));
    let reached = [0, 1].map(|side| hits.iter().map(|both| both[side]).max().unwrap());
    let line = LineHits::new(1, reached, branches.collect(), [10, 100]);
    (line.owner, line.gap)
}

#[test]
fn a_line_that_both_groups_reach_belongs_to_the_one_that_alone_takes_a_branch() {
    assert_eq!(owner(&[[10, 100], [5, 0]]), (CodeOwner::A, 0.5));
    assert_eq!(owner(&[[10, 100], [0, 1]]), (CodeOwner::B, 0.01));
    assert_eq!(owner(&[[0, 0], [0, 0]]), (CodeOwner::None, 0.0));
}

#[test]
fn a_line_belongs_to_the_group_whose_hit_rate_is_twenty_points_higher() {
    assert_eq!(owner(&[[10, 50]]), (CodeOwner::A, 0.5));
    assert_eq!(owner(&[[5, 70]]), (CodeOwner::B, 0.2));
    assert_eq!(owner(&[[5, 60], [0, 0]]), (CodeOwner::Both, 0.0));
}

#[test]
fn a_line_leads_to_the_members_that_reached_it() {
    let (population, a, b) = groups();

    assert_eq!(trials_at_line(&population, GETOPT, 7, &b), [TrialId(3)]);
    assert_eq!(trials_at_line(&population, MAIN, 30, &b), []);
    assert_eq!(trials_at_line(&population, MAIN, 30, &a).len(), 2);
}

#[test]
fn forks_are_summed_over_each_groups_trials() {
    let (population, a, b) = groups();
    let libc = "libc/unistd/getopt.c";
    let forks = [
        (1, MAIN, 5),
        (1, libc, 9),
        (2, MAIN, 6),
        (3, MAIN, 1),
        (9, MAIN, 50),
    ];
    let forks = forks.map(|(trial, file, forks)| {
        let (file, line) = (file.to_owned(), 10);
        (TrialId(trial), ForkSite { file, line, forks })
    });

    let spots = hot_spots(
        &population,
        forks.iter().map(|(trial, site)| (*trial, site)),
        &a,
        &b,
    );

    let spots = spots
        .iter()
        .map(|s| (&*s.file, s.in_target, s.forks_a, s.forks_b));
    assert_eq!(
        spots.collect_vec(),
        [(MAIN, true, 11, 1), (libc, false, 9, 0)]
    );
}
