//! Who covered the lines of one file.
//!
//! Only branches are recorded, so a line is known only if it has one, and a trial reached it if
//! the trial covered any of them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analytics::NoBranchSets;
use crate::analytics::groups::{Members, Population};
use crate::analytics::stats::first_greatest;
use crate::coverage::BranchId;
use crate::model::TrialId;

/// Hit rates closer than this count as alike.
const NOTABLE_GAP: f64 = 0.2;

/// How many trials of two groups reached one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LineHits {
    pub line: u32,
    pub hits_a: u32,
    pub hits_b: u32,
    pub branches: Vec<BranchHits>,
    /// The group that alone took one of the branches, or whose hit rate at one is at least 0.2
    /// higher. Failing that, who reached the line.
    pub owner: CodeOwner,
    /// The difference between the hit rates at the branch that decides `owner`, or 0 if none does.
    pub gap: f64,
}

/// How many trials of two groups covered one branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BranchHits {
    pub id: BranchId,
    pub hits_a: u32,
    pub hits_b: u32,
    /// Who took it.
    pub owner: CodeOwner,
}

/// Which of two groups a branch or a line belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CodeOwner {
    A,
    B,
    Both,
    None,
}

impl CodeOwner {
    fn by_hits(hits_a: u32, hits_b: u32) -> Self {
        match (hits_a, hits_b) {
            (0, 0) => Self::None,
            (_, 0) => Self::A,
            (0, _) => Self::B,
            _ => Self::Both,
        }
    }
}

impl BranchHits {
    pub(super) fn new(id: BranchId, hits_a: u32, hits_b: u32) -> Self {
        Self {
            id,
            hits_a,
            hits_b,
            owner: CodeOwner::by_hits(hits_a, hits_b),
        }
    }
}

impl LineHits {
    /// Judges the line by its branches, since two groups often reach one `if` and go different ways.
    pub(super) fn new(
        line: u32,
        [hits_a, hits_b]: [u32; 2],
        branches: Vec<BranchHits>,
        sizes: [u32; 2],
    ) -> Self {
        // One division, so that a gap of exactly 0.2 is not rounded to less.
        let [size_a, size_b] = sizes.map(|size| f64::from(size.max(1)));
        let lead_of_a = |branch: &BranchHits| {
            (f64::from(branch.hits_a) * size_b - f64::from(branch.hits_b) * size_a)
                / (size_a * size_b)
        };
        let deciding = first_greatest(&branches, |branch| {
            let gap = lead_of_a(branch).abs();
            let is_exclusive = matches!(branch.owner, CodeOwner::A | CodeOwner::B);
            (is_exclusive || gap >= NOTABLE_GAP).then_some(gap)
        });
        let (owner, gap) = match deciding.map(|position| lead_of_a(&branches[position])) {
            Some(lead) if lead > 0.0 => (CodeOwner::A, lead),
            Some(lead) => (CodeOwner::B, -lead),
            None => (CodeOwner::by_hits(hits_a, hits_b), 0.0),
        };
        Self {
            line,
            hits_a,
            hits_b,
            branches,
            owner,
            gap,
        }
    }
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
        let hits = |id| BranchHits::new(id, population.hits(id, a), population.hits(id, b));
        LineHits::new(
            line[0].0,
            [a, b].map(|group| reached.count_shared(group)),
            ids.map(hits).collect(),
            [a.count(), b.count()],
        )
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
