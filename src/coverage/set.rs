//! Sets of branches.

use std::io;
use std::ops::{BitAnd, BitOr, BitOrAssign, RangeInclusive, Sub};

use roaring::RoaringBitmap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::BranchId;

/// The branches that a test, a trial or a group covers. In JSON it is a sorted list of ids.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BranchSet(RoaringBitmap);

impl BranchSet {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn union_of<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        Self(roaring::MultiOps::union(sets.into_iter().map(|set| &set.0)))
    }

    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, branch: BranchId) -> bool {
        self.0.contains(branch.0)
    }

    pub fn has_any_of(&self, branches: &RangeInclusive<BranchId>) -> bool {
        self.0
            .range(branches.start().0..=branches.end().0)
            .next()
            .is_some()
    }

    pub fn insert(&mut self, branch: BranchId) -> bool {
        self.0.insert(branch.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = BranchId> {
        self.0.iter().map(BranchId)
    }

    /// How many of these branches `other` lacks.
    pub fn count_beyond(&self, other: &Self) -> u32 {
        self.0.difference_len(&other.0) as u32
    }

    /// Roaring's portable format, which the store keeps.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut compact = self.0.clone();
        compact.optimize();
        let mut bytes = Vec::with_capacity(compact.serialized_size());
        compact
            .serialize_into(&mut bytes)
            .expect("writing to a vector cannot fail");
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        RoaringBitmap::deserialize_from(bytes).map(Self)
    }
}

impl FromIterator<BranchId> for BranchSet {
    fn from_iter<I: IntoIterator<Item = BranchId>>(branches: I) -> Self {
        Self(branches.into_iter().map(|branch| branch.0).collect())
    }
}

impl BitOr for &BranchSet {
    type Output = BranchSet;

    fn bitor(self, other: Self) -> BranchSet {
        BranchSet(&self.0 | &other.0)
    }
}

impl BitAnd for &BranchSet {
    type Output = BranchSet;

    fn bitand(self, other: Self) -> BranchSet {
        BranchSet(&self.0 & &other.0)
    }
}

impl Sub for &BranchSet {
    type Output = BranchSet;

    fn sub(self, other: Self) -> BranchSet {
        BranchSet(&self.0 - &other.0)
    }
}

impl BitOrAssign<&Self> for BranchSet {
    fn bitor_assign(&mut self, other: &Self) {
        self.0 |= &other.0;
    }
}

impl Serialize for BranchSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

impl<'de> Deserialize<'de> for BranchSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<BranchId>::deserialize(deserializer).map(Self::from_iter)
    }
}
