//! How much an import may hold. Each limit is ten times the largest real use, or more.

use crate::space::SpaceLimit;

const MIB: u64 = 1 << 20;

pub(super) const CSV_BYTES: u64 = 256 * MIB;
pub(super) const JSON_BYTES: u64 = 256 * MIB;
pub(super) const COVERAGE_BYTES: u64 = 4096 * MIB;
pub(super) const CELL_BYTES: u64 = MIB;
/// A line of the coverage file.
pub(super) const SET_BYTES: u64 = 32 * MIB;
/// Each takes far more memory than text.
pub(super) const JSON_VALUES: usize = 4_000_000;
pub(super) const TRIALS: usize = 250_000;
pub(super) const PARAMETERS: usize = SpaceLimit::Options.most();
pub(super) const CELLS: usize = 20_000_000;
/// The distinct values of a parameter that is not a number.
pub(super) const CATEGORIES: usize = SpaceLimit::Values.most();
pub(super) const ITERATIONS: u32 = 10_000;
pub(super) const BRANCH_ID: u32 = 10_000_000;
/// The parameters and their values, summed over the iterations, each of which has its own space.
pub(super) const SPACE_ENTRIES: usize = 5_000_000;
pub(super) const DRAFT_EDITS: usize = 10_000;
/// Those that have a place, and those that are covered.
pub(super) const BRANCHES: usize = 2_000_000;
pub(super) const COMMAND_WORDS: usize = 10_000;
