//! What a trial is scored by.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::incidence::Incidence;
use crate::analytics::{NoBranchSets, Snapshot};

/// The score that effects are measured on.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// The number of branches that the trial covered, less those that it had from an example.
    #[default]
    Coverage,
    /// The trial's share of Acc: each branch counts 1/n, where n trials covered it.
    Rarity,
    /// The branches that the trial covered and its seed did not.
    BeyondSeed,
}

/// Why a campaign cannot be scored by an objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ObjectiveUnavailable {
    #[error("coverage weighted by rarity is unavailable: {0}")]
    NoBranchSets(#[from] NoBranchSets),
    #[error(
        "coverage beyond the seed is unavailable: no trial has a recorded seed; use the objective coverage"
    )]
    NoSeeds,
}

impl Objective {
    pub(super) fn available_for(snapshot: &Snapshot) -> Vec<Self> {
        let objectives = [
            (Self::Coverage, true),
            (Self::Rarity, snapshot.branch_sets().is_ok()),
            (Self::BeyondSeed, has_seeds(snapshot)),
        ];
        let available = objectives.into_iter().filter(|(_, available)| *available);
        available.map(|(objective, _)| objective).collect()
    }

    /// Each trial's score.
    pub(super) fn scores(self, snapshot: &Snapshot) -> Result<Vec<f64>, ObjectiveUnavailable> {
        let trials = snapshot.trials.iter();
        match self {
            Self::Coverage => Ok(trials.map(|trial| trial.own_coverage().into()).collect()),
            Self::Rarity => {
                let sets: Option<Vec<_>> = trials.map(|trial| trial.own_branches()).collect();
                let sets = sets.ok_or(NoBranchSets)?;
                let sets: Vec<_> = sets.iter().map(|set| &**set).collect();
                Ok(shares_of_acc(&Incidence::of(&sets)))
            }
            Self::BeyondSeed if has_seeds(snapshot) => Ok(trials
                .map(|trial| trial.seed.map_or(trial.coverage, |seed| seed.added).into())
                .collect()),
            Self::BeyondSeed => Err(ObjectiveUnavailable::NoSeeds),
        }
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Coverage => "coverage",
            Self::Rarity => "coverage weighted by rarity",
            Self::BeyondSeed => "coverage beyond the seed",
        })
    }
}

fn has_seeds(snapshot: &Snapshot) -> bool {
    snapshot.trials.iter().any(|trial| trial.seed.is_some())
}

fn shares_of_acc(incidence: &Incidence) -> Vec<f64> {
    let hits = incidence.hits().into_iter();
    let weights: Vec<f64> = hits.map(|hits| f64::from(hits).recip()).collect();
    let rows = incidence.rows.par_iter();
    rows.map(|row| row.ones().fold(0.0, |sum, branch| sum + weights[branch]))
        .collect()
}
