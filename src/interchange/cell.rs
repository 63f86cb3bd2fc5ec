//! The text of one cell: nothing, a word or a list.
//!
//! A leading apostrophe marks the rest as literal text, as it does in a spreadsheet. That one rule
//! keeps formulas from running, and keeps text such as `007` or `true` from changing its type.

use std::borrow::Cow;

use super::number::NumberReading;
use crate::space::{Repeat, Value};

/// One value as it was written, before its column has a type.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Word<'a> {
    pub text: Cow<'a, str>,
    /// Whether it was marked or quoted as text.
    pub literal: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Empty,
    One(Word<'a>),
    List(Vec<Word<'a>>),
}

impl<'a> Word<'a> {
    pub(super) fn plain(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            literal: false,
        }
    }

    pub(super) fn literal(text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: text.into(),
            literal: true,
        }
    }

    /// Whether it is how R, pandas or a person says that there is no value.
    pub(super) fn is_missing(&self) -> bool {
        const MISSING: [&str; 8] = [
            Value::UNSET,
            "na",
            "n/a",
            "#n/a",
            "nan",
            "null",
            "-",
            "<na>",
        ];
        // Several KLEE options take `none`, so only Python's spelling means nothing.
        let is_missing = |word: &&str| self.text.eq_ignore_ascii_case(word);
        !self.literal && (self.text == "None" || MISSING.iter().any(is_missing))
    }

    /// Whether a spreadsheet put it in place of a value that it took for a formula.
    pub(super) fn is_spreadsheet_error(&self) -> bool {
        !self.literal && self.text.starts_with('#') && self.text.ends_with(['!', '?'])
    }

    /// The truth value, in the words of programs and of the common spreadsheet locales.
    pub(super) fn truth(&self) -> Option<bool> {
        const TRUE: [&str; 8] = [
            "true",
            "on",
            "yes",
            "wahr",
            "vrai",
            "verdadero",
            "vero",
            "verdadeiro",
        ];
        const FALSE: [&str; 6] = ["false", "off", "no", "falsch", "faux", "falso"];
        let among = |words: &[&str]| {
            words
                .iter()
                .any(|word| self.text.eq_ignore_ascii_case(word))
        };
        among(&TRUE)
            .then_some(true)
            .or_else(|| among(&FALSE).then_some(false))
    }
}

impl<'a> Cell<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        if let Some(literal) = text.strip_prefix('\'') {
            return Self::One(Word::literal(literal));
        }
        let text = text.trim();
        match text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(items) => match serde_json::from_str(text) {
                Ok(list) => Self::of(&list),
                Err(_) => Self::List(loose_items(items)),
            },
            None if text.is_empty() => Self::Empty,
            None => Self::One(Word::plain(text)),
        }
    }

    /// The cell of a value that was read from JSON.
    pub(super) fn of(value: &Value) -> Self {
        let word = |item: &Value| match item {
            Value::Text(text) => Word::literal(text.clone()),
            other => Word::plain(other.to_string()),
        };
        match value {
            Value::Unset => Self::Empty,
            Value::List(items) => Self::List(items.iter().map(word).collect()),
            single => Self::One(word(single)),
        }
    }

    pub(super) fn words(&self) -> &[Word<'a>] {
        match self {
            Self::Empty => &[],
            Self::One(word) => std::slice::from_ref(word),
            Self::List(words) => words,
        }
    }
}

/// The items of a list that Python printed or a person typed, up to the first that is too many.
fn loose_items(items: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut rest = items.trim();
    while !rest.is_empty() && words.len() <= Repeat::MOST as usize {
        let in_quotes = rest
            .strip_prefix('\'')
            .and_then(|rest| rest.split_once('\''));
        let (word, after) = match in_quotes {
            Some((text, after)) => (Word::literal(text), after),
            None => {
                let (text, after) = rest.split_once([',', ';']).unwrap_or((rest, ""));
                (Word::plain(text.trim()), after)
            }
        };
        words.push(word);
        rest = after.trim_start_matches([',', ';', ' ']);
    }
    words
}

/// The text that reads back as this value, and that no spreadsheet runs.
pub(super) fn write_value(value: &Value) -> String {
    match value {
        Value::Unset => String::new(),
        Value::Bool(true) => "TRUE".to_owned(),
        Value::Bool(false) => "FALSE".to_owned(),
        Value::Number(_) => value.to_string(),
        Value::Text(text) => write_text(text),
        Value::List(items) => {
            let items = items.iter().map(|item| serde_json::json!(item));
            format!("[{}]", itertools::join(items, ", "))
        }
    }
}

pub(super) fn write_text(text: &str) -> String {
    let word = Word::plain(text);
    let is_formula = text.starts_with([
        '=', '+', '-', '@', '\u{ff1d}', '\u{ff0b}', '\u{ff0d}', '\u{ff20}',
    ]);
    let reads_otherwise = word.is_missing()
        || word.is_spreadsheet_error()
        || word.truth().is_some()
        || NumberReading::of(text) != NumberReading::NotANumber
        || Cell::parse(text) != Cell::One(word);
    if is_formula || reads_otherwise {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_a_spreadsheet_would_run_is_marked_as_text() {
        for text in ["=1+1", "+A1", "-i", "@SUM(A1)", "\t=1", "\r=1", " =1"] {
            let written = write_text(text);
            assert_eq!(written, format!("'{text}"));
            assert_eq!(Cell::parse(&written), Cell::One(Word::literal(text)));
        }
    }

    #[test]
    fn ordinary_values_are_written_as_symetra_writes_them() {
        let values = [
            ("nurs:qc".into(), "nurs:qc"),
            ("2 19".into(), "2 19"),
            ((-1).into(), "-1"),
            (true.into(), "TRUE"),
            (Value::List(vec![15.into(), 15.into()]), "[15, 15]"),
        ];
        for (value, text) in values {
            assert_eq!(write_value(&value), text);
        }
    }

    #[test]
    fn reads_a_list_that_python_printed() {
        let words = vec![
            Word::literal("a, b"),
            Word::plain("4s"),
            Word::literal("-i"),
        ];
        assert_eq!(Cell::parse("['a, b', 4s, '-i']"), Cell::List(words));
    }
}
