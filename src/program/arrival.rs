//! Which points of the code the tests have reached, as far as their branches tell.

use super::graph::{PointId, ProgramGraph};
use crate::coverage::{BranchId, BranchSet};

/// What follows from the covered branches without taking another.
///
/// Nothing is known of the branches outside the scope, so all of those count as taken.
pub struct Arrivals(Vec<Option<Arrival>>);

#[derive(Clone, Copy)]
struct Arrival {
    /// A covered branch from which the point follows. None lies before the start of `main`.
    after: Option<BranchId>,
}

impl Arrivals {
    pub fn new(graph: &ProgramGraph, covered: &BranchSet) -> Self {
        let mut arrivals = Self(vec![None; graph.points.len()]);
        let mut is_open: Vec<_> = graph
            .points
            .iter()
            .map(|it| it.branches.is_empty())
            .collect();
        let (mut taken, mut entries) = (Vec::new(), Vec::new());
        for function in &graph.functions {
            let ways = graph.blocks[function.blocks.clone()]
                .iter()
                .flat_map(|it| &it.ways);
            let taken_before = taken.len();
            taken.extend(ways.filter_map(|&way| {
                let mut branches = graph.points[way].branches.iter();
                Some((way, Some(*branches.find(|&&it| covered.contains(it))?)))
            }));
            if taken.len() > taken_before || &*function.name == "main" {
                entries.push((function.blocks.start, None));
            }
            if let Some(entrance) = &function.by_pointer {
                is_open[entrance.point] = false;
            }
        }
        arrivals.spread(graph, &is_open, taken);
        arrivals.spread(graph, &is_open, entries);
        arrivals
    }

    fn spread(
        &mut self,
        graph: &ProgramGraph,
        is_open: &[bool],
        mut pending: Vec<(PointId, Option<BranchId>)>,
    ) {
        pending.retain(|&(point, _)| !self.reach(point));
        for &(point, after) in &pending {
            self.0[point] = Some(Arrival { after });
        }
        while let Some((point, after)) = pending.pop() {
            for &next in &graph.points[point].next {
                let after = match graph.points[next].both {
                    Some([call, other]) if self.reach(call) && self.reach(other) => {
                        self.after(call)
                    }
                    Some(_) => continue,
                    None => after,
                };
                if is_open[next] && !self.reach(next) {
                    self.0[next] = Some(Arrival { after });
                    pending.push((next, after));
                }
            }
        }
    }

    pub fn reach(&self, point: PointId) -> bool {
        self.0[point].is_some()
    }

    /// A branch whose tests go on to the point.
    pub fn after(&self, point: PointId) -> Option<BranchId> {
        self.0[point]?.after
    }
}
