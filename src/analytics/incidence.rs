//! Which set holds which branch, as a dense matrix of bits.
//!
//! Compressed sets suit storage, but an analysis visits every set many times, and a pass over plain
//! words is tens of times faster. Only branches that some set holds get a column.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::coverage::{BranchId, BranchSet};

const WORD_BITS: usize = usize::BITS as usize;
const SETS_PER_TASK: usize = 512;

/// One row of bits for each set.
#[derive(Debug)]
pub(super) struct Incidence {
    pub columns: BranchColumns,
    pub rows: Vec<FixedBitSet>,
}

/// The branches that have a column. New ones go at the end, so that old rows stay valid.
#[derive(Clone, Debug, Default)]
pub(super) struct BranchColumns {
    branches: Vec<BranchId>,
    by_small_id: Vec<Option<u32>>,
    /// An import may number its branches as it likes, and a huge id must not make a huge table.
    by_large_id: HashMap<BranchId, u32>,
}

impl Incidence {
    pub fn of(sets: &[&BranchSet]) -> Self {
        Self::reusing(sets, BranchColumns::default(), |_| None)
    }

    /// Like [`Self::of`], given the columns of an earlier matrix and its rows for some of the sets.
    pub fn reusing<'a>(
        sets: &[&BranchSet],
        mut columns: BranchColumns,
        known_row: impl Fn(usize) -> Option<&'a FixedBitSet> + Sync,
    ) -> Self {
        let unknown = (0..sets.len())
            .into_par_iter()
            .filter(|&at| known_row(at).is_none());
        let union = unknown
            .collect::<Vec<_>>()
            .par_chunks(SETS_PER_TASK)
            .map(|chunk| BranchSet::union_of(chunk.iter().map(|&at| sets[at])))
            .reduce(BranchSet::new, |a, b| &a | &b);
        union.iter().for_each(|branch| columns.add(branch));
        let row = |(at, set): (usize, &&BranchSet)| match known_row(at) {
            Some(known) => columns.row_of_words(known.as_slice().iter().copied()),
            None => columns.row(set),
        };
        let rows = sets.par_iter().enumerate().map(row).collect();
        Self { columns, rows }
    }

    /// For each column, how many sets hold its branch.
    pub fn hits(&self) -> Vec<u32> {
        let count = |holders: FixedBitSet| holders.count_ones(..) as u32;
        self.transposed().into_iter().map(count).collect()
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

impl BranchColumns {
    const SMALL_IDS: usize = 1 << 20;

    fn add(&mut self, branch: BranchId) {
        if self.position(branch).is_some() {
            return;
        }
        let (id, column) = (branch.0 as usize, self.branches.len() as u32);
        self.branches.push(branch);
        if id < Self::SMALL_IDS {
            let length = self.by_small_id.len().max(id + 1);
            self.by_small_id.resize(length, None);
            self.by_small_id[id] = Some(column);
        } else {
            self.by_large_id.insert(branch, column);
        }
    }

    /// In the order of their columns.
    pub fn branches(&self) -> &[BranchId] {
        &self.branches
    }

    #[inline]
    pub fn position(&self, branch: BranchId) -> Option<usize> {
        let column = match self.by_small_id.get(branch.0 as usize) {
            Some(column) => *column,
            None => self.by_large_id.get(&branch).copied(),
        };
        column.map(|column| column as usize)
    }

    /// The set as a row, less its branches that have no column.
    pub fn row(&self, set: &BranchSet) -> FixedBitSet {
        let mut row = self.empty_row();
        set.iter()
            .filter_map(|branch| self.position(branch))
            .for_each(|column| row.insert(column));
        row
    }

    fn row_of_words(&self, words: impl Iterator<Item = usize>) -> FixedBitSet {
        FixedBitSet::with_capacity_and_blocks(self.branches.len(), words)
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
