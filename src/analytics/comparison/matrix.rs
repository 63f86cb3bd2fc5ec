//! Every pair of groups in brief, to choose the pair worth comparing.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::parameters::differences;
use crate::analytics::groups::{Members, Population};

/// One cell of the matrix of groups, which is symmetric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct GroupPair {
    /// The positions of the two groups in their list, `a` before `b`.
    pub a: u32,
    pub b: u32,
    /// Acc of the two as one group. Null without branch sets.
    #[schema(required)]
    pub merged_acc: Option<u32>,
    /// What merging adds to the greater Acc. Null without branch sets.
    #[schema(required)]
    pub complementarity: Option<u32>,
    /// The parameters in which the groups differ significantly.
    pub differing_parameters: u32,
}

pub fn pairs(population: &Population, groups: &[Members]) -> Vec<GroupPair> {
    let covered: Vec<_> = groups
        .par_iter()
        .map(|group| population.covered(group).ok())
        .collect();
    let pairs = (0..groups.len()).array_combinations().collect_vec();
    pairs
        .into_par_iter()
        .map(|[a, b]| {
            let both = covered[a].as_ref().zip(covered[b].as_ref());
            let differences = differences(population, &groups[a], &groups[b]);
            GroupPair {
                a: a as u32,
                b: b as u32,
                merged_acc: both.map(|(a, b)| a.union_count(b) as u32),
                complementarity: both
                    .map(|(a, b)| a.difference_count(b).min(b.difference_count(a)) as u32),
                differing_parameters: differences.iter().filter(|d| d.is_significant()).count()
                    as u32,
            }
        })
        .collect()
}
