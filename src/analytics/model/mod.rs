//! Gradient-boosted trees that predict an objective from the configuration, explained by TreeSHAP.
//!
//! There are five models, each fitted without a fifth of the trials, and a trial is predicted and
//! explained by the model that never saw it. So the R² is honest, and a value's effect can be tested
//! against errors that overfitting has not shrunk.

use fixedbitset::FixedBitSet;

mod features;
#[cfg(test)]
mod tests;

use std::iter;

use hessboost::prelude::{BoostedModel, DMatrix, Iterations, TrainingParams, TreeMethod, train};
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bins::ObservedValues;
use super::circumstances::Circumstances;
use super::stats::Moments;
use features::{Feature, features};

const FOLDS: usize = 5;
const TREES: usize = 200;
/// With fewer, a fold's trees could hardly split once.
const FEWEST_TRIALS: usize = 20;
/// Below this R², so much of the variation is unexplained that a ranking may be noise.
const WEAKEST_USABLE_R2: f64 = 0.2;

/// How well the model behind the effects predicts trials that it has not seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ModelFit {
    /// Five-fold cross-validated R². Null if there is no model.
    #[schema(required)]
    pub r2: Option<f64>,
    pub verdict: ModelVerdict,
    /// The verdict in a plain sentence.
    pub summary: String,
}

/// Whether the effects can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelVerdict {
    Usable,
    /// There are effects, but they may be noise.
    TooWeak,
    /// There is no model.
    TooFewTrials,
    /// There is no model, since the objective or the configuration never varied.
    NoVariation,
}

/// Each trial's objective, split among the parameters.
#[derive(Debug)]
pub(super) struct Explanation {
    /// For each parameter, each trial's SHAP value: the sum over the parameter's features.
    pub shares: Vec<Vec<f64>>,
    /// Each trial's objective less its prediction.
    pub errors: Vec<f64>,
    /// The root of the mean squared error.
    pub typical_error: f64,
}

/// Fits the models. There is no explanation if the verdict says that there is no model.
pub(super) fn explain(
    columns: &[ObservedValues],
    circumstances: Option<&Circumstances>,
    targets: &[f64],
    seed: u64,
) -> (ModelFit, Option<Explanation>) {
    let no_model = |verdict, summary| {
        let r2 = None;
        (
            ModelFit {
                r2,
                verdict,
                summary,
            },
            None,
        )
    };
    if targets.len() < FEWEST_TRIALS {
        let summary = format!(
            "Too few trials to estimate effects: {} of the {FEWEST_TRIALS} needed.",
            targets.len()
        );
        return no_model(ModelVerdict::TooFewTrials, summary);
    }
    let mut features: Vec<Vec<Feature>> = columns.par_iter().map(features).collect();
    if targets.iter().all_equal() {
        let summary = match circumstances {
            Some(_) => {
                "Trials in equal circumstances scored the same, so there is nothing to explain."
            }
            None => "Every trial scored the same, so there is nothing to explain.",
        };
        return no_model(ModelVerdict::NoVariation, summary.to_owned());
    }
    if features.iter().all(Vec::is_empty) {
        let summary = "No parameter varied, so none has an effect to estimate.";
        return no_model(ModelVerdict::NoVariation, summary.to_owned());
    }
    // They go first, so that a split which a parameter would make equally well is theirs.
    features.insert(
        0,
        circumstances.map_or_else(Vec::new, Circumstances::features),
    );
    let mut explanation = cross_fit(&features, targets, seed)
        .expect("the settings are constants, and the data is finite and not empty");

    let of_circumstances = explanation.shares.remove(0);
    for (column, shares) in iter::zip(columns, &mut explanation.shares) {
        confine(shares, &column.applying);
    }

    let left_to_parameters =
        iter::zip(targets, of_circumstances).map(|(target, share)| target - share);
    let spread = spread(targets.iter().copied()).min(spread(left_to_parameters));
    let r2 = 1.0 - (explanation.typical_error / spread).powi(2);
    (ModelFit::with_r2(r2), Some(explanation))
}

/// A tree can tell from a parameter which trials it applies to. That difference is not its effect.
fn confine(shares: &mut [f64], applying: &FixedBitSet) {
    if applying.is_full() {
        return;
    }
    let level = Moments::from_iter(applying.ones().map(|trial| shares[trial])).mean();
    for (trial, share) in shares.iter_mut().enumerate() {
        *share = if applying[trial] { *share - level } else { 0.0 };
    }
}

impl ModelFit {
    fn with_r2(r2: f64) -> Self {
        let (verdict, summary) = if r2 >= WEAKEST_USABLE_R2 {
            let summary = format!(
                "The model explains {:.0}% of the variation among trials that it has not seen (R² {r2:.2}).",
                100.0 * r2
            );
            (ModelVerdict::Usable, summary)
        } else {
            let summary = format!(
                "The model is too weak to trust (R² {r2:.2}): the ranking and the effects may be noise."
            );
            (ModelVerdict::TooWeak, summary)
        };
        let r2 = Some(r2);
        Self {
            r2,
            verdict,
            summary,
        }
    }
}

fn cross_fit(
    features: &[Vec<Feature>],
    targets: &[f64],
    seed: u64,
) -> hessboost::prelude::Result<Explanation> {
    let owners = (0..features.len())
        .flat_map(|parameter| iter::repeat_n(parameter, features[parameter].len()))
        .collect_vec();
    let matrix = matrix(&features.iter().flatten().collect_vec(), targets)?;
    let folds = folds(targets.len(), seed);
    let explained = (0..FOLDS).into_par_iter().map(|fold| {
        let (unseen, seen): (Vec<usize>, Vec<usize>) =
            (0..targets.len()).partition(|trial| folds[*trial] == fold);
        let model = fit(&matrix.select_rows(&seen)?, TREES, seed)?;
        let shap = model.predict_contribs(&matrix.select_rows(&unseen)?, Iterations::Best)?;
        Ok((unseen, shap))
    });

    let mut shares = vec![vec![0.0; targets.len()]; features.len()];
    let mut errors = targets.to_vec();
    for (unseen, shap) in explained.collect::<hessboost::prelude::Result<Vec<_>>>()? {
        // A row holds each feature's SHAP value and then the mean prediction. They sum to the trial's.
        for (trial, row) in iter::zip(unseen, shap.as_slice().chunks(owners.len() + 1)) {
            errors[trial] -= row.iter().copied().map(f64::from).sum::<f64>();
            for (owner, share) in iter::zip(&owners, row) {
                shares[*owner][trial] += f64::from(*share);
            }
        }
    }
    Ok(Explanation {
        shares,
        typical_error: root_mean_square(errors.iter().copied()),
        errors,
    })
}

fn matrix(features: &[&Feature], targets: &[f64]) -> hessboost::prelude::Result<DMatrix> {
    let cells = (0..targets.len())
        .flat_map(|trial| features.iter().map(move |feature| feature[trial]))
        .collect();
    let labels = targets.iter().map(|target| *target as f32).collect_vec();
    DMatrix::from_dense_vec(cells, targets.len(), features.len())?.with_labels(&labels)
}

fn fit(trials: &DMatrix, trees: usize, seed: u64) -> hessboost::prelude::Result<BoostedModel> {
    let settings = TrainingParams::builder()
        .tree_method(TreeMethod::Hist)
        .max_bin(64)
        .max_depth(4)
        .eta(0.05)
        .subsample(0.8)
        .min_child_weight(5.0)
        .seed(seed)
        .build()?;
    train(&settings, trials, trees)
}

/// Deals each five trials in turn to the five folds, so that a new trial moves no earlier one.
fn folds(trials: usize, seed: u64) -> Vec<usize> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let deals = iter::repeat_with(|| {
        let mut deal: [usize; FOLDS] = std::array::from_fn(|fold| fold);
        deal.shuffle(&mut rng);
        deal
    });
    deals.flatten().take(trials).collect()
}

fn spread(numbers: impl Iterator<Item = f64> + Clone) -> f64 {
    let mean = Moments::from_iter(numbers.clone()).mean();
    root_mean_square(numbers.map(|number| number - mean))
}

fn root_mean_square(numbers: impl Iterator<Item = f64>) -> f64 {
    let squares: Moments = numbers.map(|number| number * number).collect();
    squares.mean().sqrt()
}
