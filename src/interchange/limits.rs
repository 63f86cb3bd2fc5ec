//! How much an import may hold. Each limit is ten times the largest real use, or more.

const MIB: u64 = 1 << 20;

pub(super) const CSV_BYTES: u64 = 256 * MIB;
pub(super) const JSON_BYTES: u64 = 256 * MIB;
pub(super) const COVERAGE_BYTES: u64 = 4096 * MIB;
pub(super) const TRIALS: usize = 250_000;
pub(super) const PARAMETERS: usize = 1_000;
pub(super) const CELLS: usize = 20_000_000;
/// The distinct values of a parameter that is not a number.
pub(super) const CATEGORIES: usize = 10_000;
pub(super) const ITERATIONS: u32 = 10_000;
pub(super) const BRANCH_ID: u32 = 10_000_000;
