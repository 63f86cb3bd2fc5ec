use hessboost::tree::RegTree;
use rand::RngExt;

use super::*;
use crate::analytics::bins::positions;
use crate::analytics::simulation::{choice, flag, range};
use crate::space::{Parameter, Value};

/// The tree's mean output when only the features in `known`, a bit mask, are the trial's.
fn expected_output(tree: &RegTree, node: usize, trial: &[f32], known: u32) -> f64 {
    let node = tree.node(node);
    if node.is_leaf() {
        return node.leaf_value.into();
    }
    let [left, right] = [node.left, node.right].map(|child| child as usize);
    let output = |child| expected_output(tree, child, trial, known);
    if known & (1 << node.split_feature) == 0 {
        let share = |child| f64::from(tree.node(child).sum_hess / node.sum_hess);
        return share(left) * output(left) + share(right) * output(right);
    }
    let number = trial[node.split_feature as usize];
    let goes_left = number < node.split_cond || (number.is_nan() && node.default_left);
    output(if goes_left { left } else { right })
}

/// Shapley's definition: a feature's mean contribution over every order of the features.
fn shapley_by_brute_force(model: &BoostedModel, trial: &[f32]) -> Vec<f64> {
    let trees = model.trees();
    let worth = (0..1 << trial.len())
        .map(|known| {
            trees
                .iter()
                .map(|tree| expected_output(tree, 0, trial, known))
                .sum()
        })
        .collect::<Vec<f64>>();
    let orders = (0..trial.len()).permutations(trial.len()).collect_vec();
    let mut shares = vec![0.0; trial.len()];
    for order in &orders {
        let mut known = 0;
        for feature in order {
            shares[*feature] += (worth[known | 1 << feature] - worth[known]) / orders.len() as f64;
            known |= 1 << feature;
        }
    }
    shares
}

#[test]
fn shap_values_are_those_of_brute_force() {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut number = || match rng.random_range(0..10) {
        0 => f32::NAN,
        number => number as f32,
    };
    let features: Vec<Feature> = (0..5)
        .map(|_| (0..150).map(|_| number()).collect())
        .collect();
    let trial = |index: usize| features.iter().map(|feature| feature[index]).collect_vec();
    let targets = (0..150).map(|index| {
        let x = trial(index)
            .into_iter()
            .map(|x| f64::from(x.max(0.0)))
            .collect_vec();
        x[0] * x[1] + 20.0 * x[2].sin() - x[3] * x[0].min(x[2])
    });
    let matrix = matrix(&features.iter().collect_vec(), &targets.collect_vec()).unwrap();
    let model = fit(&matrix, 12, 1).unwrap();

    let shap = model.predict_contribs(&matrix, Iterations::Best).unwrap();

    assert!(model.trees().iter().any(|tree| tree.depth() == 4));
    for index in 0..150 {
        let expected = shapley_by_brute_force(&model, &trial(index));
        for (actual, expected) in iter::zip(shap.get(index, 0).unwrap(), expected) {
            assert!(
                (f64::from(*actual) - expected).abs() < 1e-4,
                "{actual} {expected}"
            );
        }
    }
}

#[test]
fn a_new_trial_moves_no_earlier_one_to_another_fold() {
    assert_eq!(folds(23, 7), folds(40, 7)[..23]);
    assert!(
        folds(40, 7)
            .into_iter()
            .counts()
            .values()
            .all(|size| *size == 8)
    );
}

/// The features, with -1 for a missing number.
fn features_of(parameter: &Parameter, values: &[Value]) -> Vec<Vec<i32>> {
    let applying = positions(values, |_| true);
    let values = values.iter().collect();
    let whole = |number: f32| if number.is_nan() { -1 } else { number as i32 };
    features(&ObservedValues {
        parameter,
        values,
        applying,
    })
    .into_iter()
    .map(|feature| feature.into_iter().map(whole).collect())
    .collect()
}

#[test]
fn a_list_is_described_by_its_count_its_longest_and_its_total() {
    let list = |items: &[i32]| Value::List(items.iter().copied().map(Value::from).collect());
    let values = [list(&[4, 10, 2]), list(&[7]), Value::Unset];

    assert_eq!(
        features_of(&range("sym-arg", 1, 20, 1), &values),
        [[3, 1, 0], [10, 7, -1], [16, 7, -1]]
    );
}

#[test]
fn a_text_of_numbers_is_described_by_each_number() {
    let values = ["2 13", "1 8"].map(Value::from);

    assert_eq!(
        features_of(&choice("sym-files", &["1 8"]), &values),
        [[2, 1], [13, 8]]
    );
}

#[test]
fn categories_get_indicators_and_a_constant_gets_nothing() {
    let values = ["dfs", "bfs", "dfs", "nurs:qc"].map(Value::from);

    assert_eq!(
        features_of(&choice("search", &["dfs"]), &values),
        [[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    );
    assert_eq!(
        features_of(&flag("optimize"), &[false.into(), true.into()]),
        [[1, 0]]
    );
    assert!(features_of(&flag("optimize"), &[true.into(), true.into()]).is_empty());
}
