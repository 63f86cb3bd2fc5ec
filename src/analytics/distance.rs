//! How unlike one set of branches is to each of many others.

use std::collections::HashMap;

use clap::ValueEnum;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::incidence::{BranchColumns, Incidence};
use crate::coverage::BranchSet;
use crate::model::{FinishedTrial, TrialId};

/// A measure of how much two trials differ in the branches they covered.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[schema(as = MapDistance)]
pub enum Distance {
    /// Of the branches that either covered, the share that only one did.
    #[default]
    Jaccard,
    Cosine,
    /// The square root of the number of branches that only one covered.
    Euclidean,
}

impl Distance {
    /// The distance, squared if it is Euclidean. Neither set may be empty.
    ///
    /// All three are then squared lengths in some Euclidean space, as principal coordinates need.
    pub(super) fn dissimilarity(self, shared: f32, size_a: f32, size_b: f32) -> f32 {
        let differing = size_a + size_b - 2.0 * shared;
        match self {
            Self::Jaccard => differing / (differing + shared),
            Self::Cosine => (1.0 - shared / (size_a * size_b).sqrt()).max(0.0),
            Self::Euclidean => differing,
        }
    }

    pub(super) fn of_dissimilarity(self, dissimilarity: f32) -> f32 {
        match self {
            Self::Jaccard | Self::Cosine => dissimilarity,
            Self::Euclidean => dissimilarity.sqrt(),
        }
    }
}

/// Fixed sets, none of them empty, arranged for measuring others against them all.
pub(super) struct Ruler {
    distance: Distance,
    sizes: Vec<f32>,
    columns: BranchColumns,
    /// For each word of a row, that word of every set. A trial misses whole files, so most of its
    /// words are zero, and laid out this way they cost nothing.
    words: Vec<Vec<usize>>,
}

impl Ruler {
    pub fn new(sets: &[&BranchSet], distance: Distance) -> Self {
        let Incidence { columns, rows } = Incidence::of(sets);
        let words = (0..columns.empty_row().as_slice().len())
            .map(|word| rows.iter().map(|row| row.as_slice()[word]).collect())
            .collect();
        Self {
            distance,
            sizes: sets.iter().map(|set| set.len() as f32).collect(),
            columns,
            words,
        }
    }

    /// The dissimilarity of every pair of the sets.
    pub fn table(sets: &[&BranchSet], distance: Distance) -> Vec<Vec<f32>> {
        let ruler = Self::new(sets, distance);
        sets.par_iter().map(|set| ruler.measure(set)).collect()
    }

    /// The dissimilarity of a set that is not empty to each of the fixed ones.
    pub fn measure(&self, set: &BranchSet) -> Vec<f32> {
        let mut shared = vec![0; self.sizes.len()];
        let row = self.columns.row(set);
        for (&word, others) in row.as_slice().iter().zip(&self.words) {
            if word != 0 {
                add_shared_bits(word, others, &mut shared);
            }
        }
        let size = set.len() as f32;
        shared
            .iter()
            .zip(&self.sizes)
            .map(|(&shared, &other)| {
                self.distance
                    .dissimilarity(shared as u32 as f32, size, other)
            })
            .collect()
    }
}

/// Baseline x86-64 cannot count bits in hardware, so the loop is compiled for AVX2 as well.
fn add_shared_bits(word: usize, others: &[usize], shared: &mut [usize]) {
    #[inline(always)]
    fn portable(word: usize, others: &[usize], shared: &mut [usize]) {
        for (count, other) in shared.iter_mut().zip(others) {
            *count += (word & other).count_ones() as usize;
        }
    }

    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(word: usize, others: &[usize], shared: &mut [usize]) {
            portable(word, others, shared);
        }
        // SAFETY: the processor was just seen to have AVX2, which is all that the function needs.
        return unsafe { with_avx2(word, others, shared) };
    }
    portable(word, others, shared);
}

/// A seeded sample of the trials that covered something, no two of which covered the same.
pub(super) fn distinct_sample<'a>(
    trials: impl Iterator<Item = &'a FinishedTrial>,
    limit: usize,
    seed: u64,
) -> (Vec<TrialId>, Vec<&'a BranchSet>) {
    let mut candidates: Vec<_> = trials
        .filter_map(|trial| Some((trial.id, trial.branches.as_ref()?)))
        .filter(|(_, set)| !set.is_empty())
        .collect();
    if candidates.len() > limit {
        candidates.shuffle(&mut Pcg64::seed_from_u64(seed));
    }
    let mut seen_by_size = HashMap::<u32, Vec<&BranchSet>>::new();
    candidates
        .into_iter()
        .filter(|(_, set)| {
            let seen = seen_by_size.entry(set.len()).or_default();
            let is_new = !seen.contains(set);
            if is_new {
                seen.push(set);
            }
            is_new
        })
        .take(limit)
        .unzip()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analytics::fixtures::set;

    #[test]
    fn distances_count_branches_that_no_fixed_set_has() {
        let (near, far) = (set(0..100), set(200..300));
        // It shares 75 branches with `near`, and neither has its other 69.
        let probe = set(25..169);
        let measure = |distance: Distance| {
            let dissimilarities = Ruler::new(&[&near, &far], distance).measure(&probe);
            [0, 1].map(|other| distance.of_dissimilarity(dissimilarities[other]))
        };

        assert_eq!(measure(Distance::Jaccard), [94.0 / 169.0, 1.0]);
        assert_eq!(measure(Distance::Cosine), [1.0 - 75.0 / 120.0, 1.0]);
        assert_eq!(measure(Distance::Euclidean), [94.0, 244.0].map(f32::sqrt));
    }
}
