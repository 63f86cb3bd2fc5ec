//! Causes of syntax errors that a parser's own message does not name.

/// Something that people paste or type into a TOML or JSON file, and that neither format has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StrayText {
    #[error("JSON has no comments; remove this one")]
    JsonComment,
    #[error("this is Markdown's ``` fence; remove it, and the one at the end")]
    MarkdownFence,
    #[error("this line has a no-break space; type a plain space in its place")]
    NoBreakSpace,
    #[error("this line has a curly quotation mark; type a straight one in its place")]
    CurlyQuote,
}

impl StrayText {
    /// What stopped a JSON parser, if it is one of these.
    pub fn in_json(text: &str, error: &serde_json::Error) -> Option<Self> {
        let line = text
            .lines()
            .nth(error.line().checked_sub(1)?)
            .filter(|_| error.is_syntax())?;
        let rest = line.get(error.column().saturating_sub(1)..)?;
        let is_comment = ["//", "/*", "#"].iter().any(|mark| rest.starts_with(mark));
        is_comment
            .then_some(Self::JsonComment)
            .or_else(|| Self::in_line(line))
    }

    /// What stopped a parser on this line, if it is one of these.
    pub(super) fn in_line(line: &str) -> Option<Self> {
        // Within quotes, and after them in a comment, any letter is allowed.
        let bare = line.split(['"', '\'', '#']).next()?;
        if bare.starts_with("```") {
            Some(Self::MarkdownFence)
        } else if bare.contains(['\u{a0}', '\u{202f}']) {
            Some(Self::NoBreakSpace)
        } else if bare.contains(['\u{2018}', '\u{2019}', '\u{201c}', '\u{201d}']) {
            Some(Self::CurlyQuote)
        } else {
            None
        }
    }
}
