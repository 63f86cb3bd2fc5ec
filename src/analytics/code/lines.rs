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
use crate::trial::{TestId, TestRecord, TrialId};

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

/// The trials that reached a line, and a test that does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LineReach {
    pub trials: Vec<TrialId>,
    /// The test of those trials that covers most of the line's branches. Null if none was kept.
    #[schema(required)]
    pub test: Option<ReachingTest>,
    pub branches: Vec<BranchReach>,
}

/// How many trials covered one branch of a line, and a test that does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BranchReach {
    pub id: BranchId,
    pub hits: u32,
    #[schema(required)]
    pub test: Option<ReachingTest>,
}

/// A kept test and the trial that wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReachingTest {
    pub id: TestId,
    pub trial: TrialId,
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

/// Who among the members reached a line. It has no `branches` if the table has none there.
pub fn line_reach(
    population: &Population,
    file: &str,
    line: u32,
    members: &Members,
    tests: &[TestRecord],
) -> Result<LineReach, NoBranchSets> {
    population.require_sets(members)?;
    let ids = branches_of(population, file)
        .filter_map(|(at, id)| (at == line).then_some(id))
        .collect_vec();
    let reached = population.covering(ids.clone()).intersection(members);
    let best_test = |ids: &[BranchId]| {
        let count =
            |test: &TestRecord| ids.iter().filter(|id| test.branches.contains(**id)).count();
        let mut best = None;
        for test in tests
            .iter()
            .filter(|t| population.is_member(t.trial, &reached))
        {
            let covered = count(test);
            if covered > best.map_or(0, |(most, _)| most) {
                best = Some((covered, test));
            }
            if covered == ids.len() {
                break;
            }
        }
        best.map(|(_, test): (_, &TestRecord)| ReachingTest {
            id: test.id,
            trial: test.trial,
        })
    };
    let branches = ids.iter().map(|&id| {
        let hits = population.hits(id, members);
        let test = if hits > 0 { best_test(&[id]) } else { None };
        BranchReach { id, hits, test }
    });
    let branches = branches.collect_vec();
    let covered = branches.iter().filter(|branch| branch.hits > 0);
    Ok(LineReach {
        trials: population.ids(&reached),
        test: best_test(&covered.map(|branch| branch.id).collect_vec()),
        branches,
    })
}

/// The line and id of each branch of a file, in order.
fn branches_of(population: &Population, file: &str) -> impl Iterator<Item = (u32, BranchId)> {
    (population.snapshot().branches.iter())
        .filter(move |(_, branch)| *branch.file == *file)
        .map(|(id, branch)| (branch.line, id))
}
