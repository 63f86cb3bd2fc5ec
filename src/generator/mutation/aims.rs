//! Which covered branches are worth going on from: those beside a gap, and those in focus.

use itertools::Itertools;

use crate::coverage::{BranchSet, BranchTable};
use crate::program::{GapMap, ProgramGraph};

/// The worth of a branch with no gap beside it. It may still be on the way to one.
const PLAIN: f64 = 0.2;
const IN_FOCUS: f64 = 20.0;
/// How many of the largest gaps are handed on to KLEE.
const GAPS_FOR_KLEE: usize = 32;

pub(super) struct Aims<'a> {
    /// Absent if only gcov can read the build's notes.
    pub graph: Option<ProgramGraph>,
    pub table: &'a BranchTable,
    pub focus: &'a BranchSet,
}

impl Aims<'_> {
    /// By branch.
    pub fn worths(&self, covered: &BranchSet) -> Vec<f64> {
        let mut worths = vec![PLAIN; self.table.len()];
        for gap in self
            .graph
            .iter()
            .flat_map(|it| GapMap::new(it, covered).gaps)
        {
            let is_wanted = gap.all_branches().any(|it| self.focus.contains(it));
            let size = (gap.all_branches().count() as f64).sqrt();
            let worth = if is_wanted { IN_FOCUS * size } else { size };
            for branch in &gap.beside {
                worths[branch.0 as usize] += worth / gap.beside.len() as f64;
            }
        }
        worths
    }

    /// For each of the largest gaps, a branch whose tests stop there.
    pub fn at_largest_gaps(&self, covered: &BranchSet) -> BranchSet {
        let gaps = self
            .graph
            .iter()
            .flat_map(|it| GapMap::new(it, covered).gaps);
        gaps.k_largest_by_key(GAPS_FOR_KLEE, |gap| gap.behind.len())
            .filter_map(|gap| gap.beside.first().copied())
            .collect()
    }
}
