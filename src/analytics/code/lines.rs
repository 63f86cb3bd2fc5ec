//! Who covered the lines of one file.
//!
//! Only branches are recorded, so a line is known only if it has one, and a trial reached it if
//! the trial covered any of them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::NoBranchSets;
use crate::analytics::groups::{Members, Population};
use crate::coverage::BranchId;
use crate::model::TrialId;

/// How many trials of two groups reached one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LineHits {
    pub line: u32,
    pub hits_a: u32,
    pub hits_b: u32,
    pub branches: Vec<BranchHits>,
}

/// How many trials of two groups covered one branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BranchHits {
    pub id: BranchId,
    pub hits_a: u32,
    pub hits_b: u32,
}

/// The file's lines that have a branch, in order.
pub fn line_hits(
    population: &Population,
    file: &str,
    a: &Members,
    b: &Members,
) -> Result<Vec<LineHits>, NoBranchSets> {
    population.require_sets(&a.union(b))?;
    let branches = branches_of(population, file).collect_vec();
    let lines = branches.chunk_by(|a, b| a.0 == b.0).map(|line| {
        let ids = line.iter().map(|(_, id)| *id);
        let reached = population.covering(ids.clone());
        let hits = |id| BranchHits {
            id,
            hits_a: population.hits(id, a),
            hits_b: population.hits(id, b),
        };
        LineHits {
            line: line[0].0,
            hits_a: reached.count_shared(a),
            hits_b: reached.count_shared(b),
            branches: ids.map(hits).collect(),
        }
    });
    Ok(lines.collect())
}

/// The members that reached a line.
pub fn trials_at_line(
    population: &Population,
    file: &str,
    line: u32,
    members: &Members,
) -> Vec<TrialId> {
    let ids = branches_of(population, file).filter_map(|(at, id)| (at == line).then_some(id));
    population.ids(&population.covering(ids).intersection(members))
}

/// The line and id of each branch of a file, in order.
fn branches_of(population: &Population, file: &str) -> impl Iterator<Item = (u32, BranchId)> {
    population
        .snapshot()
        .branches
        .iter()
        .filter(move |(_, branch)| *branch.file == *file)
        .map(|(id, branch)| (branch.line, id))
}
