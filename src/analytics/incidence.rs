//! Which set holds which branch, as a dense matrix of bits.
//!
//! Compressed sets suit storage, but an analysis visits every set many times, and a pass over plain
//! words is tens of times faster. Only branches that some set holds get a column.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::coverage::{BranchId, BranchSet};

/// One row of bits for each set.
#[derive(Debug)]
pub(super) struct Incidence {
    pub columns: Columns,
    pub rows: Vec<FixedBitSet>,
}

/// The branches that have a column, in the order of their ids.
#[derive(Debug)]
pub(super) struct Columns {
    branches: Vec<BranchId>,
    /// Each branch's column, by id.
    lookup: Vec<Option<u32>>,
}

impl Incidence {
    pub fn of(sets: &[&BranchSet]) -> Self {
        const SETS_PER_TASK: usize = 512;
        let union = sets
            .par_chunks(SETS_PER_TASK)
            .map(|sets| BranchSet::union_of(sets.iter().copied()))
            .reduce(BranchSet::new, |a, b| &a | &b);
        let columns = Columns::of(&union);
        let rows = sets.par_iter().map(|set| columns.row(set)).collect();
        Self { columns, rows }
    }
}

impl Columns {
    /// An import may number its branches as it likes, and a huge id must not make a huge table.
    const LOOKUP_LIMIT: u32 = 1 << 20;

    fn of(union: &BranchSet) -> Self {
        let branches: Vec<BranchId> = union.iter().collect();
        let mut lookup = Vec::new();
        for (column, branch) in (0..).zip(&branches) {
            if branch.0 < Self::LOOKUP_LIMIT {
                lookup.resize(branch.0 as usize, None);
                lookup.push(Some(column));
            }
        }
        Self { branches, lookup }
    }

    pub fn position(&self, branch: BranchId) -> Option<usize> {
        match self.lookup.get(branch.0 as usize) {
            Some(column) => column.map(|column| column as usize),
            None => self.branches.binary_search(&branch).ok(),
        }
    }

    /// The set as a row, less its branches that have no column.
    pub fn row(&self, set: &BranchSet) -> FixedBitSet {
        let mut row = self.empty_row();
        set.iter()
            .filter_map(|branch| self.position(branch))
            .for_each(|column| row.insert(column));
        row
    }

    pub fn empty_row(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.branches.len())
    }
}
