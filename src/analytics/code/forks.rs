//! The lines at which KLEE forked most, summed over two groups.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::groups::{Members, Population};
use crate::model::{ForkSite, TrialId};

/// How often the trials of two groups forked at one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HotSpot {
    /// As the branch table names it, or else as KLEE does.
    pub file: String,
    /// Whether the file is the target's own, and not KLEE's libc or runtime.
    pub in_target: bool,
    pub line: u32,
    pub forks_a: u64,
    pub forks_b: u64,
}

/// The lines that any member lists among those where it forked most, the hottest first.
pub fn hot_spots<'a>(
    population: &Population,
    forks: impl Iterator<Item = (TrialId, &'a ForkSite)>,
    a: &Members,
    b: &Members,
) -> Vec<HotSpot> {
    let mut sums = BTreeMap::<(u32, &str), [u64; 2]>::new();
    for (trial, site) in forks {
        for (side, group) in [a, b].into_iter().enumerate() {
            if population.is_member(trial, group) {
                let sum = &mut sums.entry((site.line, &site.file)).or_default()[side];
                *sum = sum.saturating_add(site.forks);
            }
        }
    }
    let table = &population.snapshot().branches;
    let own_files: HashSet<&str> = table.iter().map(|(_, at)| &*at.file).dedup().collect();
    sums.into_iter()
        .sorted_by_key(|(_, [a, b])| Reverse(a.saturating_add(*b)))
        .map(|((line, file), [forks_a, forks_b])| HotSpot {
            file: file.to_owned(),
            in_target: own_files.contains(file),
            line,
            forks_a,
            forks_b,
        })
        .collect()
}
