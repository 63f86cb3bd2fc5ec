//! One branch, and the number that stands for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A branch's position in its [`BranchTable`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
pub struct BranchId(pub u32);

/// One outcome of a conditional jump, as `gcov -b` lists it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Branch {
    /// The source file: an absolute path for a measured build, the given text for an import.
    pub file: Arc<str>,
    pub line: u32,
    /// Empty where an import does not name it.
    pub function: Arc<str>,
    /// Tells apart the branches that share a file, line and function, from 0.
    pub index: u32,
}
