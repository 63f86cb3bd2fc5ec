//! Pieces of messages about the user's data.

use std::fmt::Display;

use crate::coverage::CoverageScope;

/// The user's text in quotes, cut short enough for a message of one line.
pub(super) fn quoted(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of a list, and how many more there are.
pub(super) fn some_of(items: &[impl Display]) -> String {
    const MOST_ITEMS: usize = 8;
    let shown = itertools::join(items.iter().take(MOST_ITEMS), ", ");
    match items.len().saturating_sub(MOST_ITEMS) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A line for a file in which `#` begins a comment, unless every source file counts.
pub(super) fn scope_comment(scope: &CoverageScope) -> String {
    let comment = scope.summary().map(|it| format!("# Scope: {it}\n"));
    comment.unwrap_or_default()
}
