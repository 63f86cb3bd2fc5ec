//! How many decisions lie between each branch and a line.

use std::collections::{HashSet, VecDeque};

use itertools::Itertools;

use super::gaps::GapMap;
use super::graph::{PointId, ProgramBlock, ProgramGraph};
use super::requirement::Requirement;
use crate::coverage::{BranchId, BranchSet, SourceLocation};

/// The ways that lead to one line.
pub struct Approach {
    /// For each point, the fewest decisions from there on.
    decisions: Vec<Option<u32>>,
}

/// A [`ProgramGraph`], with its edges turned round.
pub struct ReversedGraph {
    pub graph: ProgramGraph,
    earlier: Vec<Vec<PointId>>,
}

impl ReversedGraph {
    pub fn of(graph: ProgramGraph) -> Self {
        let entrances = graph
            .functions
            .iter()
            .filter_map(|it| it.by_pointer.as_ref());
        let by_pointer: HashSet<_> = entrances.map(|it| it.point).collect();
        let mut earlier = vec![Vec::new(); graph.points.len()];
        for (point, it) in graph.points.iter().enumerate() {
            for &next in &it.next {
                // A path comes from a call. Coming from its callee's exit, it could be any call's.
                let call = graph.points[next]
                    .both
                    .map(|both| both[usize::from(by_pointer.contains(&next))]);
                if call.is_none_or(|call| call == point) {
                    earlier[next].push(point);
                }
            }
        }
        Self { graph, earlier }
    }

    pub fn approach(&self, place: &SourceLocation) -> Approach {
        let has_line = |block: &ProgramBlock| {
            block
                .lines
                .iter()
                .any(|it| it.line == place.line && *it.file == place.file)
        };
        let mut decisions = vec![None; self.earlier.len()];
        let mut pending: VecDeque<_> = self
            .graph
            .blocks
            .iter()
            .positions(has_line)
            .map(|it| (it, 0))
            .collect();
        while let Some((point, count)) = pending.pop_front() {
            if decisions[point].is_some() {
                continue;
            }
            decisions[point] = Some(count);
            for &earlier in &self.earlier[point] {
                match self.graph.points[point].branches.is_empty() {
                    true => pending.push_front((earlier, count)),
                    false => pending.push_back((earlier, count + 1)),
                }
            }
        }
        Approach { decisions }
    }

    /// The covered branches from which the line can be reached, each with its distance, the nearest first.
    /// A test that takes one has also been where it could have taken another.
    pub fn nearest(&self, approach: &Approach, covered: &BranchSet) -> Vec<(u32, BranchId)> {
        let points = self.graph.points.iter().enumerate();
        let branches =
            points.flat_map(|(point, it)| it.branches.iter().map(move |branch| (point, *branch)));
        let distance = |point: PointId| {
            let around = self.earlier[point].iter().chain([&point]);
            around.filter_map(|it| approach.decisions[*it]).min()
        };
        branches
            .filter(|(_, branch)| covered.contains(*branch))
            .filter_map(|(point, branch)| Some((distance(point)?, branch)))
            .sorted()
            .collect()
    }

    /// What the code says that the nearest gaps on the way need.
    pub fn requirements(&self, approach: &Approach, covered: &BranchSet) -> Vec<Requirement> {
        let map = GapMap::new(&self.graph, covered);
        let distances = map.gaps.iter().enumerate();
        let distances =
            distances.filter_map(|(gap, it)| Some((gap, approach.decisions[it.target]?)));
        let nearest = distances.min_set_by_key(|(_, distance)| *distance);
        nearest
            .into_iter()
            .filter_map(|(gap, _)| map.requirement(gap))
            .collect()
    }
}
