//! Which branches each of some trials was the first to cover, and which it alone covered.

use fixedbitset::FixedBitSet;

pub(super) struct Novelty {
    /// For each trial, the branches that no earlier one covered.
    pub new_branches: Vec<u32>,
    /// For each trial, the branches that no other one covered.
    pub unique_branches: Vec<u32>,
    /// The branches that exactly two trials covered.
    pub seen_twice: u32,
}

impl Novelty {
    /// From the trials' rows of one incidence matrix, in the order of the trials.
    pub fn of<'a>(rows: impl Iterator<Item = &'a FixedBitSet> + Clone) -> Self {
        let [mut once, mut twice, mut thrice] = [const { FixedBitSet::new() }; 3];
        let mut new_branches = Vec::new();
        for row in rows.clone() {
            new_branches.push(row.difference_count(&once) as u32);
            thrice |= &twice & row;
            twice |= &once & row;
            once |= row;
        }
        let unique = |row: &FixedBitSet| row.difference_count(&twice) as u32;
        Self {
            new_branches,
            unique_branches: rows.map(unique).collect(),
            seen_twice: twice.difference_count(&thrice) as u32,
        }
    }
}
