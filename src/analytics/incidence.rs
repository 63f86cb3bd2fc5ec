//! Which set holds which branch, as a dense matrix of bits.
//!
//! Compressed sets suit storage, but an analysis visits every set many times, and a pass over plain
//! words is tens of times faster. Only branches that some set holds get a column.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::coverage::{BranchId, BranchSet};

const WORD_BITS: usize = usize::BITS as usize;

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
    /// For each column, how many sets hold its branch.
    pub fn hits(&self) -> Vec<u32> {
        let mut hits = vec![0; self.columns.branches.len()];
        for column in self.rows.iter().flat_map(FixedBitSet::ones) {
            hits[column] += 1;
        }
        hits
    }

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

    /// For each column, the rows that have it.
    pub fn transposed(&self) -> Vec<FixedBitSet> {
        let mut holders =
            vec![FixedBitSet::with_capacity(self.rows.len()); self.columns.branches.len()];
        holders
            .par_chunks_mut(WORD_BITS)
            .enumerate()
            .for_each(|(column_word, holders)| {
                for (row_word, rows) in self.rows.chunks(WORD_BITS).enumerate() {
                    let mut square = [0; WORD_BITS];
                    for (word, row) in square.iter_mut().zip(rows) {
                        *word = row.as_slice()[column_word];
                    }
                    transpose(&mut square);
                    for (holder, word) in holders.iter_mut().zip(square) {
                        holder.as_mut_slice()[row_word] = word;
                    }
                }
            });
        holders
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

    pub fn branches(&self) -> &[BranchId] {
        &self.branches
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

/// Transposes a square of bits by swapping its off-diagonal halves, then quarters, and so on.
fn transpose(square: &mut [usize; WORD_BITS]) {
    let mut width = WORD_BITS / 2;
    let mut low_halves = usize::MAX >> width;
    while width > 0 {
        for block in square.chunks_exact_mut(2 * width) {
            let (upper, lower) = block.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = ((*upper >> width) ^ *lower) & low_halves;
                *upper ^= differing << width;
                *lower ^= differing;
            }
        }
        width /= 2;
        low_halves ^= low_halves << width;
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::analytics::fixtures::families;

    #[test]
    fn a_branch_is_held_by_exactly_the_sets_that_contain_it() {
        let trials = families(3, 150);
        let sets = trials.iter().flat_map(|t| &t.branches).collect_vec();
        let incidence = Incidence::of(&sets);

        let holders = incidence.transposed();

        assert_eq!(holders.len(), 30 + 3 * 60);
        for (branch, holders) in incidence.columns.branches().iter().zip_eq(holders) {
            let expected = sets.iter().positions(|set| set.contains(*branch));
            itertools::assert_equal(holders.ones(), expected);
        }
    }
}
