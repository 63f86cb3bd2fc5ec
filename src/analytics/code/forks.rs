//! The lines at which KLEE forked most, summed over two groups.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::groups::{Members, Population};
use crate::trial::{ForkSite, TrialId};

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
pub fn hot_spots(
    population: &Population,
    forks: &[(TrialId, Vec<ForkSite>)],
    a: &Members,
    b: &Members,
) -> Vec<HotSpot> {
    let mut by_file = BTreeMap::<&str, BTreeMap<u32, [u64; 2]>>::new();
    for (trial, sites) in forks {
        for (side, group) in [a, b].into_iter().enumerate() {
            for site in sites.iter().filter(|_| population.is_member(*trial, group)) {
                let lines = by_file.entry(&site.file).or_default();
                lines.entry(site.line).or_default()[side] += site.forks;
            }
        }
    }
    let table = &population.snapshot().branches;
    let files = table.iter().map(|(_, branch)| &*branch.file).dedup();
    let files = files.collect_vec();
    by_file
        .into_iter()
        .flat_map(|(path, lines)| {
            let own = same_file(path, &files);
            lines
                .into_iter()
                .map(move |(line, [forks_a, forks_b])| HotSpot {
                    file: own.unwrap_or(path).to_owned(),
                    in_target: own.is_some(),
                    line,
                    forks_a,
                    forks_b,
                })
        })
        .sorted_by_key(|spot| Reverse(spot.forks_a + spot.forks_b))
        .collect()
}

/// The one file of the gcov build that a path from the bitcode means.
///
/// The two builds lie in different folders and KLEE's paths may be relative, so only their ends
/// can agree. A file name alone is not enough where both paths say more: libc has a `getopt.c` too.
fn same_file<'a>(path: &str, files: &[&'a str]) -> Option<&'a str> {
    fn from_end(path: &str) -> impl Iterator<Item = &str> {
        path.rsplit('/')
            .filter(|part| !matches!(*part, "" | "."))
            .take_while(|part| *part != "..")
    }
    let agreement = |file: &str| {
        let pairs = || from_end(path).zip(from_end(file));
        let agreed = pairs().take_while(|(a, b)| a == b).count();
        (agreed >= pairs().count().clamp(1, 2)).then_some(agreed)
    };
    let best = files
        .iter()
        .filter_map(|&file| Some((agreement(file)?, file)))
        .max_set_by_key(|(agreed, _)| *agreed);
    best.into_iter().map(|(_, file)| file).exactly_one().ok()
}
