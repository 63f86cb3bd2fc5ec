//! The branches of a program, numbered by where they are.

use serde::{Deserialize, Serialize};

use super::location::{SourceLocation, names_file};
use super::{Branch, BranchId, BranchSet};

/// Every branch of a program, sorted, so that an id depends on the program alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BranchTable(Vec<Branch>);

/// A place that has no branch, so that nothing could be said of it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the target has no branch in {place:?}; name a source file, a function, \
     or FILE:LINE of a line with a condition, within the scope"
)]
pub struct NoBranchError {
    pub place: String,
}

impl BranchTable {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, id: BranchId) -> Option<&Branch> {
        self.0.get(id.0 as usize)
    }

    pub fn id_of(&self, branch: &Branch) -> Option<BranchId> {
        let position = self.0.binary_search(branch).ok()?;
        Some(BranchId(position as u32))
    }

    pub(super) fn has_file(&self, file: &str) -> bool {
        let found = self.0.binary_search_by(|branch| (*branch.file).cmp(file));
        found.is_ok()
    }

    /// The branches on that line of every file that the location names.
    pub fn on_line(&self, location: &SourceLocation) -> impl Iterator<Item = (BranchId, &Branch)> {
        self.iter()
            .filter(|(_, branch)| branch.line == location.line && location.is_in(&branch.file))
    }

    /// The branches of a `FILE:LINE`, a function or a `FILE`, which may be the end of a path.
    pub fn at(&self, place: &str) -> BranchSet {
        if let Ok(location) = place.parse() {
            return self.on_line(&location).map(|(id, _)| id).collect();
        }
        let is_function = |branch: &Branch| !place.is_empty() && *branch.function == *place;
        self.iter()
            .filter(|(_, branch)| is_function(branch) || names_file(place, &branch.file))
            .map(|(id, _)| id)
            .collect()
    }

    /// The branches [at](Self::at) any of these places.
    pub fn at_any<'a>(&self, places: impl IntoIterator<Item = &'a String>) -> BranchSet {
        places
            .into_iter()
            .fold(BranchSet::new(), |all, place| &all | &self.at(place))
    }

    pub fn check_place(&self, place: &str) -> Result<(), NoBranchError> {
        if self.at(place).is_empty() {
            let place = place.to_owned();
            return Err(NoBranchError { place });
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (BranchId, &Branch)> {
        (0..).map(BranchId).zip(&self.0)
    }
}

/// Equal branches collapse: a header's inline function counts once, however many files include it.
impl FromIterator<Branch> for BranchTable {
    fn from_iter<I: IntoIterator<Item = Branch>>(branches: I) -> Self {
        let mut branches: Vec<Branch> = branches.into_iter().collect();
        branches.sort_unstable();
        branches.dedup();
        Self(branches)
    }
}
