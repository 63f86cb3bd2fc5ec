//! Files and functions, ranked by how differently two groups covered them.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::NoBranchSets;
use crate::analytics::groups::{Members, Population};
use crate::analytics::stats::Proportion;

/// How two groups covered one source file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileDifference {
    pub file: String,
    pub hits: RegionHits,
    /// The most different first. Empty for an import that does not name them.
    pub functions: Vec<FunctionDifference>,
}

/// How two groups covered one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FunctionDifference {
    pub name: String,
    /// The line of its first branch.
    pub line: u32,
    pub hits: RegionHits,
}

/// How two groups covered the branches of a file or a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RegionHits {
    pub branches: u32,
    /// The branches that any trial of the first group covered.
    pub covered_a: u32,
    pub covered_b: u32,
    /// The branches that the first group covered and the second did not.
    pub only_a: u32,
    pub only_b: u32,
    /// The mean hit rate of the branches: the share of them that a trial covers, on average.
    pub rate_a: f64,
    pub rate_b: f64,
    /// The sum over the branches of the gap between the two hit rates. It ranks the regions.
    pub difference: f64,
    /// The part of `difference` from the branches that the first group hits more often.
    pub lead_a: f64,
    pub lead_b: f64,
}

impl RegionHits {
    fn of(rates: impl Iterator<Item = [f64; 2]>) -> Self {
        let mut hits = Self::default();
        for [a, b] in rates {
            hits.branches += 1;
            hits.covered_a += u32::from(a > 0.0);
            hits.covered_b += u32::from(b > 0.0);
            hits.only_a += u32::from(a > 0.0 && b == 0.0);
            hits.only_b += u32::from(b > 0.0 && a == 0.0);
            hits.rate_a += a;
            hits.rate_b += b;
            hits.difference += (a - b).abs();
            hits.lead_a += (a - b).max(0.0);
            hits.lead_b += (b - a).max(0.0);
        }
        hits.rate_a /= f64::from(hits.branches);
        hits.rate_b /= f64::from(hits.branches);
        hits
    }
}

/// Every file that has a branch, the most different first.
pub fn rank_files(
    population: &Population,
    a: &Members,
    b: &Members,
) -> Result<Vec<FileDifference>, NoBranchSets> {
    population.require_sets(&a.union(b))?;
    let groups = [a, b].map(|group| (group, group.count()));
    let branches = population.snapshot().branches.iter().collect_vec();
    let rated: Vec<_> = branches
        .into_par_iter()
        .map(|(id, branch)| {
            let hits =
                groups.map(|(group, size)| Proportion::new(population.hits(id, group), size));
            (branch, hits.map(Proportion::rate))
        })
        .collect();
    let files = rated
        .chunk_by(|(a, _), (b, _)| a.file == b.file)
        .map(|file| {
            let mut by_function = BTreeMap::<&str, Vec<_>>::new();
            for rated in file
                .iter()
                .filter(|(branch, _)| !branch.function.is_empty())
            {
                by_function
                    .entry(&rated.0.function)
                    .or_default()
                    .push(rated);
            }
            let functions = by_function
                .into_iter()
                .map(|(name, rated)| FunctionDifference {
                    name: name.to_owned(),
                    line: rated[0].0.line,
                    hits: RegionHits::of(rated.iter().map(|(_, rates)| *rates)),
                });
            FileDifference {
                file: file[0].0.file.to_string(),
                hits: RegionHits::of(file.iter().map(|(_, rates)| *rates)),
                functions: most_different_first(functions, |function| &function.hits),
            }
        });
    Ok(most_different_first(files, |file| &file.hits))
}

fn most_different_first<T>(
    regions: impl Iterator<Item = T>,
    hits: impl Fn(&T) -> &RegionHits,
) -> Vec<T> {
    regions
        .sorted_by(|a, b| hits(b).difference.total_cmp(&hits(a).difference))
        .collect()
}
