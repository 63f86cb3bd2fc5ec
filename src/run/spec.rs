//! What a trial process is told to do.

use serde::{Deserialize, Serialize};

use crate::klee::KleeSpec;
use crate::replay::ReplaySpec;
use crate::sandbox::SandboxSpec;

/// Everything one trial needs. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSpec {
    pub klee: KleeSpec,
    pub replay: ReplaySpec,
    pub sandbox: SandboxSpec,
}
