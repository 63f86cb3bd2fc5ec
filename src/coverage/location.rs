//! A line of the target's source, as people and tools write it.

use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// `FILE:LINE`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, derive_more::Display,
)]
#[display("{file}:{line}")]
pub struct SourceLocation {
    /// A source file's whole path, or its last parts.
    pub file: String,
    pub line: u32,
}

/// A text that is not `FILE:LINE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write it like src/grep.c:120")]
pub struct ParseLocationError;

impl SourceLocation {
    pub fn is_in(&self, path: &str) -> bool {
        names_file(&self.file, path)
    }
}

impl FromStr for SourceLocation {
    type Err = ParseLocationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.rsplit_once(':') {
            Some((file, line)) if !file.is_empty() => Ok(Self {
                file: file.to_owned(),
                line: line.parse().map_err(|_| ParseLocationError)?,
            }),
            _ => Err(ParseLocationError),
        }
    }
}

/// Why a path stands for no one source file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SourceMismatch {
    #[error("is none of the target's source files")]
    Unknown,
    #[error("matches {}; give more of its path", .0.join(" and "))]
    Ambiguous(Vec<Arc<str>>),
    #[error("has other contents than {0}, from which the target was built")]
    Differs(Arc<str>),
}

/// The source whose path ends most like this one, which may be from another build or another machine.
pub fn closest_source<'a>(
    path: &Path,
    sources: &'a [Arc<str>],
) -> Result<&'a Arc<str>, SourceMismatch> {
    let path = normalise(path);
    let shared_parts = |source: &&Arc<str>| {
        let pairs = path.iter().rev().zip(Path::new(&***source).iter().rev());
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    };
    let namesakes = sources.iter().filter(|it| shared_parts(it) > 0);
    match namesakes.max_set_by_key(shared_parts)[..] {
        [] => Err(SourceMismatch::Unknown),
        [only] => Ok(only),
        ref several => Err(SourceMismatch::Ambiguous(
            several.iter().copied().cloned().collect(),
        )),
    }
}

/// The source that a user or an analyser means. A namesake will not do: a path from the top of the tree must
/// agree in all its parts, and a file that is on this machine must have the source's contents.
pub fn source_named(name: &str, sources: &[Arc<str>]) -> Result<Arc<str>, SourceMismatch> {
    let path = normalise(Path::new(name));
    let source = Arc::clone(closest_source(&path, sources)?);
    let differs = |given: &Path| {
        let sizes = [given, Path::new(&*source)].map(|it| {
            it.metadata()
                .ok()
                .filter(Metadata::is_file)
                .map(|it| it.len())
        });
        matches!(sizes, [Some(one), Some(other)] if one != other || fs::read(given).ok() != fs::read(&*source).ok())
    };
    match path.components().next() {
        Some(Component::Normal(_)) if !Path::new(&*source).ends_with(&path) => {
            Err(SourceMismatch::Unknown)
        }
        Some(Component::RootDir) if differs(&path) => Err(SourceMismatch::Differs(source)),
        _ => Ok(source),
    }
}

/// Removes `.`, and `..` with the folder before it.
pub(super) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// Whether `name` is `path` or its last whole parts, so that `io.c` does not name `stdio.c`.
pub(super) fn names_file(name: &str, path: &str) -> bool {
    !name.is_empty() && Path::new(path).ends_with(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_names_a_file_by_whole_parts_of_its_path() {
        let location: SourceLocation = "a:b/io.c:12".parse().unwrap();

        assert_eq!(location.line, 12);
        assert!(location.is_in("/src/a:b/io.c"));
        assert!(!location.is_in("/src/aa:b/io.c"));
    }

    #[test]
    fn a_location_needs_a_file_and_a_line_number() {
        for text in ["io.c", ":12", "io.c:", "io.c:-1", "Parser::next"] {
            assert_eq!(text.parse::<SourceLocation>(), Err(ParseLocationError));
        }
    }
}
