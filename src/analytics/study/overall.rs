//! The arms of a study across its programs.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;
use utoipa::ToSchema;

use super::ProgramResult;
use crate::analytics::stats::{friedman, ranks_from_top};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StudyOverall {
    /// How many programs have runs of every arm that has any. Only those are behind `arms`.
    pub programs: u32,
    pub arms: Vec<ArmRank>,
    /// Each arm against each later one.
    pub pairs: Vec<OverallRatio>,
    /// Friedman's p-value for ranks that differ. Null with fewer than three arms or two programs.
    #[schema(required)]
    pub friedman_p: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ArmRank {
    pub name: String,
    /// Of its medians.
    pub geometric_mean: f64,
    /// The arm with a program's highest median has rank 1 there.
    pub mean_rank: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OverallRatio {
    pub a: String,
    pub b: String,
    /// How many programs have runs of both.
    pub programs: u32,
    /// The geometric mean of the median of `a` over that of `b`. Null if one of the latter is 0.
    #[schema(required)]
    pub ratio: Option<f64>,
    /// On how many of the programs `a` has the higher median.
    pub wins: u32,
    pub losses: u32,
}

impl StudyOverall {
    pub fn of(arms: &[String], programs: &[ProgramResult]) -> Self {
        let has_runs = |arm: &&String| programs.iter().any(|it| it.arm(arm).is_some());
        let arms = arms.iter().filter(has_runs).collect_vec();
        let medians_of = |arms: &[&String]| {
            let row = |program: &ProgramResult| {
                let medians = arms.iter().map(|arm| Some(program.arm(arm)?.median));
                medians.collect::<Option<Vec<_>>>()
            };
            programs.iter().filter_map(row).collect_vec()
        };
        let medians = medians_of(&arms);
        let ranks = medians.iter().map(|it| ranks_from_top(it)).collect_vec();
        let standing = |(position, name): (usize, &&String)| ArmRank {
            name: (*name).clone(),
            geometric_mean: medians.iter().map(|it| it[position]).geometric_mean(),
            mean_rank: ranks.iter().map(|it| it[position]).sum::<f64>() / ranks.len() as f64,
        };
        let ratio = |[a, b]: [&String; 2]| {
            let both = medians_of(&[a, b]);
            let ratio = both.iter().map(|it| it[0] / it[1]).geometric_mean();
            OverallRatio {
                a: a.clone(),
                b: b.clone(),
                programs: both.len() as u32,
                ratio: ratio.is_finite().then_some(ratio),
                wins: both.iter().filter(|it| it[0] > it[1]).count() as u32,
                losses: both.iter().filter(|it| it[0] < it[1]).count() as u32,
            }
        };
        let ranked = arms.iter().enumerate().filter(|_| !medians.is_empty());
        Self {
            programs: medians.len() as u32,
            arms: ranked.map(standing).collect(),
            pairs: arms
                .iter()
                .copied()
                .array_combinations()
                .map(ratio)
                .collect(),
            friedman_p: friedman(&ranks).filter(|_| ranks.len() > 1),
        }
    }
}
