//! Matches an import's branches to a built target's, by place, so that the campaign can go on.

use std::collections::HashMap;

use itertools::Itertools;

use super::Archive;
use crate::coverage::{Branch, BranchId, BranchSet, BranchTable};

/// Each covered branch of an import, as a branch of the target.
#[derive(Debug)]
pub struct BranchMatching(HashMap<BranchId, BranchId>);

/// Why an import's branches cannot be taken for the target's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BranchMismatch {
    #[error("some of its covered branches have no known place")]
    NoPlace,
    #[error("it covers {0}, and the target has no such source file")]
    NoFile(String),
    #[error("it covers {file}, which may be the target's {first} or {second}")]
    TwoFiles {
        file: String,
        first: String,
        second: String,
    },
    #[error("its files {0} and {1} are one file of the target")]
    OneFile(String, String),
    #[error("it has {imported} branches at {file}:{line}, and the target has {built}")]
    Count {
        file: String,
        line: u32,
        imported: usize,
        built: usize,
    },
    #[error("it has {imported} at {file}:{line}, and the target has {built}")]
    Function {
        file: String,
        line: u32,
        imported: String,
        built: String,
    },
}

type LineBranches<'a> = Vec<(BranchId, &'a Branch)>;

impl BranchMatching {
    /// A line's branches pair up in their order, so it must have as many on both sides.
    pub fn new(
        imported: &BranchTable,
        covered: &BranchSet,
        target: &BranchTable,
    ) -> Result<Self, BranchMismatch> {
        let is_placed = |id| {
            imported
                .get(id)
                .is_some_and(|branch| &*branch.file != Archive::UNKNOWN_FILE)
        };
        if !covered.iter().all(is_placed) {
            return Err(BranchMismatch::NoPlace);
        }
        let target_files = target
            .iter()
            .map(|(_, branch)| &*branch.file)
            .dedup()
            .collect_vec();
        let target_lines: HashMap<_, _> = lines(target).into_iter().collect();
        let mut imported_lines = lines(imported);
        imported_lines.retain(|(_, line)| line.iter().any(|(id, _)| covered.contains(*id)));

        let mut claimed: HashMap<&str, &str> = HashMap::new();
        let mut ids = HashMap::new();
        for lines in imported_lines.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((file, _), _) = lines[0];
            let target_file = closest_file(file, &target_files)?;
            if let Some(other) = claimed.insert(target_file, file) {
                return Err(BranchMismatch::OneFile(other.to_owned(), file.to_owned()));
            }
            for ((_, number), line) in lines {
                let built = target_lines
                    .get(&(target_file, *number))
                    .map_or(&[][..], Vec::as_slice);
                check_line(line, built)?;
                ids.extend(
                    line.iter()
                        .zip(built)
                        .map(|((old, _), (new, _))| (*old, *new)),
                );
            }
        }
        Ok(Self(ids))
    }

    /// A set of covered branches, with the target's ids.
    pub fn translate(&self, set: &BranchSet) -> BranchSet {
        set.iter()
            .filter_map(|id| self.0.get(&id).copied())
            .collect()
    }
}

fn lines(table: &BranchTable) -> Vec<((&str, u32), LineBranches<'_>)> {
    let lines = table
        .iter()
        .chunk_by(|(_, branch)| (&*branch.file, branch.line));
    lines
        .into_iter()
        .map(|(place, line)| (place, line.collect()))
        .collect()
}

fn check_line(
    imported: &[(BranchId, &Branch)],
    built: &[(BranchId, &Branch)],
) -> Result<(), BranchMismatch> {
    let (file, line) = (imported[0].1.file.to_string(), imported[0].1.line);
    if imported.len() != built.len() {
        return Err(BranchMismatch::Count {
            file,
            line,
            imported: imported.len(),
            built: built.len(),
        });
    }
    let mut functions = imported
        .iter()
        .zip(built)
        .map(|((_, old), (_, new))| (&old.function, &new.function));
    match functions.find(|(old, new)| !old.is_empty() && old != new) {
        Some((old, new)) => Err(BranchMismatch::Function {
            file,
            line,
            imported: old.to_string(),
            built: new.to_string(),
        }),
        None => Ok(()),
    }
}

/// The one file whose path ends most like this one's, since the two builds lie in different folders.
fn closest_file<'a>(file: &str, candidates: &[&'a str]) -> Result<&'a str, BranchMismatch> {
    let shared_parts = |candidate: &str| {
        let pairs = file.rsplit('/').zip(candidate.rsplit('/'));
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    };
    let namesakes = candidates
        .iter()
        .copied()
        .filter(|candidate| shared_parts(candidate) > 0);
    match namesakes
        .max_set_by_key(|candidate| shared_parts(candidate))
        .as_slice()
    {
        [] => Err(BranchMismatch::NoFile(file.to_owned())),
        [only] => Ok(only),
        [first, second, ..] => Err(BranchMismatch::TwoFiles {
            file: file.to_owned(),
            first: (*first).to_owned(),
            second: (*second).to_owned(),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is a file, its number, a function and a count of branches.
    fn table(lines: &[(&str, u32, &str, u32)]) -> BranchTable {
        let branches = lines.iter().flat_map(|&(file, line, function, count)| {
            (0..count).map(move |index| Branch {
                file: file.into(),
                line,
                function: function.into(),
                index,
            })
        });
        branches.collect()
    }

    fn translate(imported: &[(&str, u32, &str, u32)], covered: &[u32]) -> Result<Vec<u32>, String> {
        let target = table(&[
            ("/b/lib/io.c", 5, "get", 2),
            ("/b/src/io.c", 5, "put", 2),
            ("/b/src/main.c", 7, "main", 4),
        ]);
        let covered = covered.iter().copied().map(BranchId).collect();
        let matching = BranchMatching::new(&table(imported), &covered, &target)
            .map_err(|error| error.to_string())?;
        Ok(matching.translate(&covered).iter().map(|id| id.0).collect())
    }

    #[test]
    fn branches_match_by_the_end_of_their_path_their_line_and_their_order() {
        let imported = [
            ("main.c", 7, "", 4),
            ("p-1.0/src/io.c", 5, "put", 2),
            ("uncovered.c", 1, "", 2),
        ];

        assert_eq!(translate(&imported, &[2, 5]), Ok(vec![3, 6]));
    }

    #[test]
    fn a_covered_branch_without_one_certain_match_is_refused() {
        for (imported, refusal) in [
            (&[][..], "some of its covered branches have no known place"),
            (
                &[("other.c", 5, "", 2)],
                "it covers other.c, and the target has no such source file",
            ),
            (
                &[("io.c", 5, "", 2)],
                "it covers io.c, which may be the target's /b/lib/io.c or /b/src/io.c",
            ),
            (
                &[("main.c", 7, "", 3)],
                "it has 3 branches at main.c:7, and the target has 4",
            ),
            (
                &[("main.c", 8, "", 4)],
                "it has 4 branches at main.c:8, and the target has 0",
            ),
            (
                &[("lib/io.c", 5, "put", 2)],
                "it has put at lib/io.c:5, and the target has get",
            ),
        ] {
            assert_eq!(translate(imported, &[0]), Err(refusal.to_owned()));
        }
        let twice = translate(&[("a/main.c", 7, "", 4), ("b/main.c", 7, "", 4)], &[0, 4]);
        assert_eq!(
            twice.unwrap_err(),
            "its files a/main.c and b/main.c are one file of the target"
        );
    }
}
