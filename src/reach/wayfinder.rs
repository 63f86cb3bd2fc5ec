//! How near a campaign's tests are to the goals.

use crate::coverage::{BranchId, BranchSet, BranchTable};
use crate::model::TestRecord;
use crate::model::reach::{NearestApproach, ReachSearch};
use crate::program::{Approach, Requirement, ReversedGraph};

/// A campaign's tests, and the graph that says how near each is to a line.
pub struct Wayfinder<'a> {
    /// Absent where only gcov can read the build's notes.
    graph: Option<&'a ReversedGraph>,
    /// Oldest first.
    pub(super) tests: &'a [TestRecord],
    pub(super) covered: BranchSet,
}

/// Where the tests stand toward one goal.
pub(super) struct Bearing {
    pub goal: usize,
    /// The covered branches that lead there, each with its distance in decisions, the nearest first.
    pub nearest: Vec<(u32, BranchId)>,
    /// What the code says that the nearest gaps on the way need.
    pub needs: Vec<Requirement>,
}

impl Bearing {
    pub fn distance(&self) -> u32 {
        self.nearest.first().map_or(0, |(distance, _)| *distance)
    }
}

impl<'a> Wayfinder<'a> {
    pub fn new(graph: Option<&'a ReversedGraph>, tests: &'a [TestRecord]) -> Self {
        Self {
            graph,
            tests,
            covered: BranchSet::union_of(tests.iter().map(|test| &test.branches)),
        }
    }

    pub(super) fn bearing(&self, search: &ReachSearch, goal: usize) -> Bearing {
        let found = self.approach(search, goal).map(|(graph, it)| {
            (
                graph.nearest(&it, &self.covered),
                graph.requirements(&it, &self.covered),
            )
        });
        let (nearest, needs) = found.unwrap_or_default();
        Bearing {
            goal,
            nearest,
            needs,
        }
    }

    /// Those of these branches and of the covered ones that lead to the goal, the nearest first.
    pub(super) fn distances(
        &self,
        search: &ReachSearch,
        goal: usize,
        others: &BranchSet,
    ) -> Vec<(u32, BranchId)> {
        let found = self
            .approach(search, goal)
            .map(|(graph, it)| graph.nearest(&it, &(&self.covered | others)));
        found.unwrap_or_default()
    }

    /// Where the nearest test turns away from the goal.
    pub fn nearest(
        &self,
        search: &ReachSearch,
        goal: usize,
        table: &BranchTable,
    ) -> Option<NearestApproach> {
        let (decisions, id) = *self.distances(search, goal, &BranchSet::new()).first()?;
        let tests = self.tests.iter().filter(|test| test.branches.contains(id));
        let branch = table.get(id)?;
        Some(NearestApproach {
            test: tests.min_by_key(|test| test.branches.len())?.id,
            file: branch.file.to_string(),
            line: branch.line,
            decisions,
        })
    }

    /// To the first line of the goal's route that no test has passed.
    fn approach(&self, search: &ReachSearch, goal: usize) -> Option<(&ReversedGraph, Approach)> {
        let next = search.goals[goal].route.get(search.standings[goal].steps)?;
        self.graph.map(|graph| (graph, graph.approach(next)))
    }
}
