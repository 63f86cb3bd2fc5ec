//! A probe: a quick run of the target that guides a search. Only a replay counts toward Acc.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::ReplayEnding;
use crate::coverage::BranchId;

/// What one probe showed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Probe {
    pub ending: ReplayEnding,
    #[serde(serialize_with = "pack", deserialize_with = "unpack")]
    pub passes: Vec<BranchPass>,
    pub time: Duration,
    /// Why it had to be an ordinary replay, which is several times slower.
    pub slowness: Option<String>,
}

/// A branch that was taken, and roughly how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchPass(u32);

impl BranchPass {
    /// The least count of each band but the first.
    const BANDS: [u64; 7] = [2, 3, 4, 8, 16, 32, 128];
    pub const PER_BRANCH: usize = Self::BANDS.len() + 1;

    pub fn new(branch: BranchId, count: u64) -> Self {
        let band = Self::BANDS.partition_point(|least| *least <= count);
        Self(branch.0 * Self::PER_BRANCH as u32 + band as u32)
    }

    pub fn branch(self) -> BranchId {
        BranchId(self.0 / Self::PER_BRANCH as u32)
    }

    /// Its place in a table that has all passes of a branch side by side.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// As a JSON list, thousands of numbers would cost a tenth of a probe's time.
fn pack<S: Serializer>(passes: &[BranchPass], serializer: S) -> Result<S::Ok, S::Error> {
    let words: Vec<_> = passes.iter().map(|it| it.0.to_ne_bytes()).collect();
    serializer.serialize_str(&BASE64_STANDARD.encode(words.as_flattened()))
}

fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<BranchPass>, D::Error> {
    let text = <&str>::deserialize(deserializer)?;
    let bytes = BASE64_STANDARD.decode(text).map_err(de::Error::custom)?;
    let words = bytes.as_chunks().0.iter();
    Ok(words
        .map(|it| BranchPass(u32::from_ne_bytes(*it)))
        .collect())
}
