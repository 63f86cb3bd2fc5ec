//! A line of the target's source, as people and tools write it.

use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `FILE:LINE`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, derive_more::Display)]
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
