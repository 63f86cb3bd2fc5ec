use itertools::Itertools;

use super::*;

const ELEMENTS: [&str; 3] = ["weight.01", "weight.02", "weight.03"];

fn weights(configuration: &Configuration) -> [f64; 3] {
    ELEMENTS.map(|name| configuration.get(name).as_f64().unwrap())
}

/// The first weight should be large, the second small, and the third does not matter.
fn score(configuration: &Configuration) -> u32 {
    let [first, second, _] = weights(configuration);
    (20.0 * (21.0 + first - second)) as u32
}

fn rounds(iterations: &[u32]) -> Vec<Proposal> {
    let options = json!({"kind": "paradyse", "candidates": 30, "finalists": 4, "checks": 2});
    let mut simulation = Simulation::new(serde_json::from_value(options).unwrap(), 1);
    let space = LoadedSpace::preset(Preset::Paradyse).space;
    let reach = |_, configuration: &Configuration| (0..score(configuration)).collect();
    let proposals = iterations
        .iter()
        .map(|trials| simulation.iteration(&space, 1 + trials, reach).split_off(1));
    proposals.concat()
}

#[test]
fn a_round_finds_then_checks_the_best_and_narrows_the_next_by_the_top_two() {
    let proposals = rounds(&[30 + 8 + 30])
        .into_iter()
        .map(|it| it.configuration)
        .collect_vec();
    let (found, checked, next) = (&proposals[..30], &proposals[30..38], &proposals[38..]);

    assert!(found.iter().all_unique() && next.iter().all_unique());
    let best = found
        .iter()
        .sorted_by_key(|it| std::cmp::Reverse(score(it)))
        .take(4)
        .collect_vec();
    assert_eq!(
        checked.iter().counts(),
        best.iter().map(|it| (*it, 2)).collect()
    );
    let [one, other] = [weights(best[0]), weights(best[1])];
    assert!(one[0] > 0.0 && other[0] > 0.0 && one[1] < 0.0 && other[1] < 0.0);
    for [first, second, _] in next.iter().map(weights) {
        assert!(first >= one[0].min(other[0]) && second <= one[1].max(other[1]));
    }
    // Where the two disagree, the whole range stays.
    let is_disputed = |name: &&str| {
        best[0].get(name).as_f64().unwrap() * best[1].get(name).as_f64().unwrap() < 0.0
    };
    let disputed = best[0]
        .iter()
        .map(|(name, _)| name)
        .find(is_disputed)
        .unwrap();
    let signs = next
        .iter()
        .map(|it| it.get(disputed).as_f64().unwrap() > 0.0);
    assert_eq!(signs.unique().count(), 2);
}

#[test]
fn a_new_iteration_goes_on_in_the_middle_of_the_checks() {
    let proposals = rounds(&[33, 5]);

    let checks = proposals[30..].iter().map(|it| &it.configuration).counts();
    assert_eq!(checks.into_values().collect_vec(), [2; 4]);
}
