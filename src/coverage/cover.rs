//! Greedy set cover: a few sets that reach everything the whole collection reaches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::BranchSet;

/// One step of a greedy cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    /// The set's position in the input.
    pub index: usize,
    /// The branches it adds to the earlier picks.
    pub gain: u32,
}

/// Picks the set that adds most, the earliest among equals, until none adds anything.
pub fn greedy_cover<'a>(sets: impl IntoIterator<Item = &'a BranchSet>) -> Vec<Pick> {
    let sets: Vec<&BranchSet> = sets.into_iter().collect();
    // A gain only shrinks, so a stale one is an upper bound and only the top needs a recount.
    let mut bounds: BinaryHeap<(u32, Reverse<usize>)> = sets
        .iter()
        .enumerate()
        .map(|(index, set)| (set.len(), Reverse(index)))
        .collect();
    let mut covered = BranchSet::new();
    let mut picks = Vec::new();
    while let Some((bound, Reverse(index))) = bounds.pop() {
        match sets[index].count_beyond(&covered) {
            0 => {}
            gain if gain < bound => bounds.push((gain, Reverse(index))),
            gain => {
                covered |= sets[index];
                picks.push(Pick { index, gain });
            }
        }
    }
    picks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::BranchId;

    #[test]
    fn picks_by_what_a_set_adds_and_not_by_its_size() {
        let sets = [
            &[1, 2, 3][..],
            &[1, 2, 3, 4],
            &[],
            &[5],
            &[4, 5, 6],
            &[5, 6],
        ]
        .map(|ids| ids.iter().copied().map(BranchId).collect::<BranchSet>());

        let picks = greedy_cover(&sets);

        assert_eq!(
            picks,
            [Pick { index: 1, gain: 4 }, Pick { index: 4, gain: 2 }]
        );
    }
}
