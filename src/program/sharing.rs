//! The uncovered code that gaps lead to together, and which so lies behind none of them.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::gaps::{FlowGap, GapMap};
use super::graph::PointId;
use crate::coverage::BranchId;

/// Code that more gaps lead to, such as error reports, says nothing for any one of them.
const MOST_SHARERS: usize = 4;

impl GapMap<'_> {
    /// For each gap, how many uncovered branches only it and up to three others lead to.
    pub fn counts_shared(&self) -> Vec<u32> {
        let mut sharers = vec![Vec::new(); self.graph.points.len()];
        for (position, gap) in self.gaps.iter().enumerate() {
            self.explore(gap, |point| {
                let has_room = sharers[point].len() <= MOST_SHARERS;
                sharers[point].extend(has_room.then_some(position));
                has_room
            });
        }
        let mut counts = vec![0; self.gaps.len()];
        for (point, sharers) in sharers.iter().enumerate() {
            let is_own = |gap| self.needed_for(point).is_some_and(|it| it.contains(gap));
            for gap in sharers
                .iter()
                .filter(|it| sharers.len() <= MOST_SHARERS && !is_own(it))
            {
                counts[*gap] += self.graph.points[point].branches.len() as u32;
            }
        }
        counts
    }

    /// How many uncovered branches a gap leads to, however many others do.
    pub fn count_beyond(&self, gap: &FlowGap) -> u32 {
        let mut count = 0;
        self.explore(gap, |point| {
            count += self.graph.points[point].branches.len();
            true
        });
        count.max(gap.behind.len()) as u32
    }

    /// For each covered branch beside a gap, how many uncovered branches the ways not taken there
    /// would open, with a part of those that they share. A test with such a branch is a promising seed.
    pub fn promise(&self) -> BTreeMap<BranchId, u32> {
        let mut promise = BTreeMap::new();
        for (gap, shared) in self.gaps.iter().zip(self.counts_shared()) {
            let opened = gap.all_branches().count() as u32 + shared / MOST_SHARERS as u32;
            for &branch in &gap.beside {
                *promise.entry(branch).or_default() += opened;
            }
        }
        promise
    }

    /// Visits the unreached points that a gap leads to, and goes on from those that `visit` accepts.
    fn explore(&self, gap: &FlowGap, mut visit: impl FnMut(PointId) -> bool) {
        let mut seen = FixedBitSet::with_capacity(self.graph.points.len());
        let mut pending = gap.points();
        while let Some(point) = pending.pop() {
            for &next in &self.graph.points[point].next {
                // A function returns only to the calls that have been made.
                let is_made =
                    |[call, _]: [PointId; 2]| seen.contains(call) || self.arrivals.reach(call);
                let is_open = self.graph.points[next].both.is_none_or(is_made)
                    && self.needed_for(next).is_some()
                    && !self.arrivals.reach(next);
                if is_open && !seen.put(next) && visit(next) {
                    pending.push(next);
                }
            }
        }
    }
}
