//! A set of trials, as bits.

use fixedbitset::FixedBitSet;

/// Some of the trials of one [`Population`](super::Population), by their positions in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Members(pub(super) FixedBitSet);

impl Members {
    pub(super) fn at(positions: impl IntoIterator<Item = usize>, population: usize) -> Self {
        let mut bits = FixedBitSet::with_capacity(population);
        bits.extend(positions);
        Self(bits)
    }

    pub fn count(&self) -> u32 {
        self.0.count_ones(..) as u32
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub(in crate::analytics) fn intersection(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    pub(in crate::analytics) fn without(&self, other: &Self) -> Self {
        let mut rest = self.0.clone();
        rest.difference_with(&other.0);
        Self(rest)
    }

    pub(in crate::analytics) fn count_shared(&self, other: &Self) -> u32 {
        self.0.intersection_count(&other.0) as u32
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        self.0.ones()
    }
}
