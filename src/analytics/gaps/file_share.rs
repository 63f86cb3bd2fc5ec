//! What excluding a gap's file would take away.

use std::fmt;

use crate::coverage::{BranchSet, BranchTable};

/// A file is little covered if tests take at most one in this many of its branches.
const LITTLE: u32 = 4;

/// The branches of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileShare {
    pub branches: u32,
    pub covered: u32,
    /// The gap's own, and those behind it.
    pub of_gap: u32,
}

impl FileShare {
    pub fn of(file: &str, table: &BranchTable, covered: &BranchSet, gap: &BranchSet) -> Self {
        let own = table.iter().filter(|(_, branch)| *branch.file == *file);
        let own: BranchSet = own.map(|(id, _)| id).collect();
        Self {
            branches: own.len(),
            covered: (&own & covered).len(),
            of_gap: (&own & gap).len(),
        }
    }

    /// Whether little of the file is covered, and the gap holds most of the rest.
    pub fn is_mostly_the_gap(self) -> bool {
        LITTLE * self.covered <= self.branches && 2 * self.of_gap > self.branches - self.covered
    }
}

impl fmt::Display for FileShare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} branches, {} covered", self.branches, self.covered)
    }
}
