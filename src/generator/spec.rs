//! Which generator a run uses.

use serde::{Deserialize, Serialize};

use super::{Generator, MutationSpec, OutsideSpec, ReachSpec, RecordingSpec};
use crate::klee::KleeSpec;

/// A generator with what it is to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GeneratorSpec {
    Klee(KleeSpec),
    Mutation(MutationSpec),
    Outside(OutsideSpec),
    Reach(ReachSpec),
    Recording(RecordingSpec),
}

impl GeneratorSpec {
    pub fn generator(&self) -> &dyn Generator {
        match self {
            Self::Klee(klee) => klee,
            Self::Mutation(mutation) => mutation,
            Self::Outside(outside) => outside,
            Self::Reach(reach) => reach,
            Self::Recording(recording) => recording,
        }
    }
}
