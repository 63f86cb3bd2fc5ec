//! Which generator a run uses.

use serde::{Deserialize, Serialize};

use super::{Generator, RecordingSpec};
use crate::klee::KleeSpec;

/// A generator with what it is to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum GeneratorSpec {
    Klee(KleeSpec),
    Recording(RecordingSpec),
}

impl GeneratorSpec {
    pub fn generator(&self) -> &dyn Generator {
        match self {
            Self::Klee(klee) => klee,
            Self::Recording(recording) => recording,
        }
    }
}
