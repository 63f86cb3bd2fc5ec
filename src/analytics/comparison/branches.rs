//! How often each of two groups covered each branch.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::NoBranchSets;
use crate::analytics::groups::{Members, Population};
use crate::coverage::{BranchId, BranchTable};

/// Columns with one entry for each branch that either group covered, in the order of their ids.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BranchComparison {
    /// How many branches the first group covered and the second did not.
    pub only_a: u32,
    pub only_b: u32,
    pub id: Vec<BranchId>,
    /// The trials of the first group that covered the branch. Over its size, the hit rate.
    pub hits_a: Vec<u32>,
    pub hits_b: Vec<u32>,
    /// Null for an import that does not say where its branches are.
    #[schema(required)]
    pub locations: Option<BranchLocations>,
}

/// Where the branches of a comparison are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BranchLocations {
    #[schema(value_type = Vec<String>)]
    pub files: Vec<Arc<str>>,
    /// For each branch, its file's position in `files`.
    pub file: Vec<u32>,
    pub line: Vec<u32>,
}

impl BranchComparison {
    pub(super) fn new(
        population: &Population,
        a: &Members,
        b: &Members,
    ) -> Result<Self, NoBranchSets> {
        population.require_sets(&a.union(b))?;
        let hits: Vec<_> = population
            .covered_branches()
            .par_iter()
            .map(|&id| (id, population.hits(id, a), population.hits(id, b)))
            .filter(|(_, hits_a, hits_b)| hits_a + hits_b > 0)
            .collect();
        let (id, hits_a, hits_b): (Vec<_>, Vec<_>, Vec<_>) = hits.into_iter().multiunzip();
        let missed = |hits: &[u32]| hits.iter().filter(|hits| **hits == 0).count() as u32;
        Ok(Self {
            only_a: missed(&hits_b),
            only_b: missed(&hits_a),
            locations: BranchLocations::of(&id, &population.snapshot().branches),
            id,
            hits_a,
            hits_b,
        })
    }
}

impl BranchLocations {
    fn of(ids: &[BranchId], table: &BranchTable) -> Option<Self> {
        let mut locations = Self::default();
        for &id in ids {
            let branch = table.get(id)?;
            if locations.files.last() != Some(&branch.file) {
                locations.files.push(Arc::clone(&branch.file));
            }
            locations.file.push(locations.files.len() as u32 - 1);
            locations.line.push(branch.line);
        }
        (!table.is_empty()).then_some(locations)
    }
}
