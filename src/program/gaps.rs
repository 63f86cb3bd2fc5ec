//! The ways that tests arrive at and never take, and the uncovered branches behind each.

use std::collections::VecDeque;

use indexmap::IndexMap;
use itertools::Itertools;

use super::arrival::Arrivals;
use super::graph::{PointId, PointerCall, ProgramGraph};
use crate::coverage::{BranchId, BranchSet, SourceLine};

const GRAMMARS: [&str; 5] = [".y", ".yy", ".l", ".ll", ".rl"];
const MOST_EMPTY_BLOCKS: usize = 8;

/// One way into code that no test has entered, or one untaken branch between code that they have.
#[derive(Debug)]
pub struct FlowGap {
    pub entrance: GapEntrance,
    /// The block that it leads to.
    pub target: PointId,
    /// Its own uncovered branches. A call has none.
    pub branches: Vec<BranchId>,
    /// The other uncovered branches that cannot be reached without it.
    pub behind: Vec<BranchId>,
    /// Covered branches, whose tests all arrive at it.
    pub beside: Vec<BranchId>,
}

#[derive(Debug)]
pub enum GapEntrance {
    /// Blocks, each with one of its ways. `a || b` has two that lead to the same code.
    Ways(Vec<(PointId, PointId)>),
    /// A call through a pointer, which may go to a function and never has.
    Pointer { call: PointerCall, point: PointId },
}

/// A target's gaps at one state of its coverage.
pub struct GapMap<'a> {
    pub graph: &'a ProgramGraph,
    pub gaps: Vec<FlowGap>,
    pub(super) arrivals: Arrivals,
    /// For each point that can be reached, the positions of the gaps without which it cannot.
    needs: Vec<Option<Vec<usize>>>,
}

impl FlowGap {
    pub(super) fn points(&self) -> Vec<PointId> {
        match &self.entrance {
            GapEntrance::Ways(ways) => ways.iter().map(|&(_, way)| way).collect(),
            GapEntrance::Pointer { point, .. } => vec![*point],
        }
    }

    /// Its own, and those behind it.
    pub fn all_branches(&self) -> impl Iterator<Item = BranchId> {
        self.branches.iter().chain(&self.behind).copied()
    }

    /// The block at which the tests turn away.
    pub fn block(&self) -> PointId {
        match &self.entrance {
            GapEntrance::Ways(ways) => ways[0].0,
            GapEntrance::Pointer { call, .. } => call.block,
        }
    }

    /// The branch that stands for it: its own first, or else the first behind it. A call with
    /// nothing behind it has none, and may well have been made.
    pub fn id(&self) -> Option<BranchId> {
        let first = |branches: &[BranchId]| branches.iter().min().copied();
        first(&self.branches).or_else(|| first(&self.behind))
    }
}

impl<'a> GapMap<'a> {
    /// Takes time in proportion to the size of the graph: milliseconds for 15,000 branches.
    pub fn new(graph: &'a ProgramGraph, covered: &BranchSet) -> Self {
        let arrivals = Arrivals::new(graph, covered);
        let mut gaps = untaken_ways(graph, &arrivals);
        gaps.extend(unmade_calls(graph, &arrivals));
        let needs = gaps_needed(graph, &arrivals, &gaps);
        for (point, needed) in graph.points.iter().zip(&needs) {
            for &gap in needed.iter().flatten() {
                let FlowGap {
                    behind,
                    branches: own,
                    ..
                } = &mut gaps[gap];
                behind.extend(point.branches.iter().filter(|it| !own.contains(it)));
            }
        }
        for gap in &mut gaps {
            gap.behind.sort_unstable();
            gap.behind.dedup();
        }
        Self {
            graph,
            gaps,
            arrivals,
            needs,
        }
    }

    /// The first line that a gap leads to. In a generated parser that is the grammar's action.
    pub fn destination(&self, gap: &FlowGap) -> Option<&'a SourceLine> {
        let graph = self.graph;
        let way = std::iter::successors(Some(gap.target), |&it| {
            graph.points[it].next.last().copied()
        });
        let mut blocks = way
            .take(MOST_EMPTY_BLOCKS)
            .filter_map(|it| graph.blocks.get(it));
        let lines = &blocks.find(|block| !block.lines.is_empty())?.lines;
        let is_grammar = |line: &&SourceLine| GRAMMARS.iter().any(|it| line.file.ends_with(it));
        lines.iter().find(is_grammar).or(lines.first())
    }

    /// The positions of the gaps without which a point cannot be reached. `None` if it never can.
    pub(super) fn needed_for(&self, point: PointId) -> Option<&[usize]> {
        self.needs[point].as_deref()
    }
}

fn untaken_ways(graph: &ProgramGraph, arrivals: &Arrivals) -> Vec<FlowGap> {
    let mut gaps = IndexMap::new();
    for (block, ways) in graph.blocks.iter().map(|it| &it.ways).enumerate() {
        let counted = ways
            .iter()
            .filter(|&&way| !graph.points[way].branches.is_empty());
        let (taken, untaken): (Vec<PointId>, Vec<PointId>) =
            counted.partition(|&&way| arrivals.reach(way));
        for way in untaken.into_iter().filter(|_| !taken.is_empty()) {
            let target = graph.target_of(way);
            let shared_by = if arrivals.reach(target) { way } else { target };
            gaps.entry(shared_by)
                .or_insert_with(Vec::new)
                .push((block, way));
        }
    }
    let gap = |ways: Vec<(PointId, PointId)>| {
        let neighbours = ways
            .iter()
            .flat_map(|&(block, _)| &graph.blocks[block].ways);
        let counted = neighbours.filter(|&&way| !graph.points[way].branches.is_empty());
        FlowGap {
            target: graph.target_of(ways[0].1),
            branches: ways
                .iter()
                .flat_map(|it| &graph.points[it.1].branches)
                .copied()
                .collect(),
            behind: Vec::new(),
            beside: counted.filter_map(|&way| arrivals.after(way)).collect(),
            entrance: GapEntrance::Ways(ways),
        }
    };
    gaps.into_values().map(gap).collect()
}

fn unmade_calls(graph: &ProgramGraph, arrivals: &Arrivals) -> Vec<FlowGap> {
    let uncalled = graph
        .functions
        .iter()
        .filter(|it| !arrivals.reach(it.blocks.start));
    let gaps = uncalled.filter_map(|function| {
        let entrance = function.by_pointer.as_ref()?;
        let [address, _] = graph.points[entrance.point].both?;
        let mut calls = entrance.calls.iter().filter(|_| arrivals.reach(address));
        let call = calls.find(|call| arrivals.reach(call.block))?.clone();
        Some(FlowGap {
            target: function.blocks.start,
            branches: Vec::new(),
            behind: Vec::new(),
            beside: arrivals.after(call.block).into_iter().collect(),
            entrance: GapEntrance::Pointer {
                call,
                point: entrance.point,
            },
        })
    });
    gaps.collect()
}

/// Dominators, among the gaps alone. A point needs what all ways to it need, and one with `both`
/// what either of those does. The sets only shrink once they are known, and hardly any has two gaps.
fn gaps_needed(
    graph: &ProgramGraph,
    arrivals: &Arrivals,
    gaps: &[FlowGap],
) -> Vec<Option<Vec<usize>>> {
    let points = 0..graph.points.len();
    let mut needs = points
        .clone()
        .map(|it| arrivals.reach(it).then(Vec::new))
        .collect_vec();
    for (position, gap) in gaps.iter().enumerate() {
        for point in gap.points() {
            needs[point] = Some(vec![position]);
        }
    }
    let is_settled = needs.iter().map(Option::is_some).collect_vec();
    let mut pending: VecDeque<_> = points.filter(|&it| is_settled[it]).collect();
    while let Some(point) = pending.pop_front() {
        for &next in graph.points[point]
            .next
            .iter()
            .filter(|&&it| !is_settled[it])
        {
            let needed = match (graph.points[next].both, &needs[next]) {
                (Some(both), _) => match both.map(|it| needs[it].as_ref()) {
                    [Some(one), Some(other)] => {
                        Some(one.iter().merge(other).dedup().copied().collect())
                    }
                    _ => None,
                },
                (None, Some(known)) => {
                    let here = needs[point].iter().flatten();
                    Some(here.filter(|gap| known.contains(gap)).copied().collect())
                }
                (None, None) => needs[point].clone(),
            };
            if needed != needs[next] {
                needs[next] = needed;
                pending.push_back(next);
            }
        }
    }
    needs
}
