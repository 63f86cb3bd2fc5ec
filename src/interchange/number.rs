//! Numbers as spreadsheets write them: with a decimal comma, or with digits in groups.

use super::error::ImportFault;
use crate::space::Number;

/// What separates a number's whole part from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

/// What a word is worth with each decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NumberReading {
    NotANumber,
    /// `12`, or `0,5`, which also shows the mark that its file uses.
    Certain(Number, Option<DecimalMark>),
    /// `1,234` or `1.234`.
    Ambiguous {
        point: Number,
        comma: Number,
    },
}

impl NumberReading {
    pub(super) fn of(word: &str) -> Self {
        if let Ok(whole) = word.parse::<i32>()
            && let Some(number) = Number::new(whole.into())
        {
            return Self::Certain(number, None);
        }
        match (parse(word, '.', ','), parse(word, ',', '.')) {
            (None, None) => Self::NotANumber,
            (Some(point), None) => Self::Certain(point, Some(DecimalMark::Point)),
            (None, Some(comma)) => Self::Certain(comma, Some(DecimalMark::Comma)),
            (Some(point), Some(comma)) if point == comma => Self::Certain(point, None),
            (Some(point), Some(comma)) => Self::Ambiguous { point, comma },
        }
    }
}

/// What a file shows of how it writes numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Notation {
    /// Present if the numbers that leave no doubt all agree.
    mark: Option<DecimalMark>,
    /// Programs write `1.234` between commas, and never mean a thousand by it.
    comma_separated: bool,
}

impl Notation {
    /// That of command lines and JSON.
    pub(super) const PLAIN: Self = Self {
        mark: Some(DecimalMark::Point),
        comma_separated: true,
    };

    pub(super) fn of<'a>(words: impl Iterator<Item = &'a str>, comma_separated: bool) -> Self {
        let mut marks = words.filter_map(|word| match NumberReading::of(word.trim()) {
            NumberReading::Certain(_, mark) => mark,
            _ => None,
        });
        let mark = marks
            .next()
            .filter(|first| marks.all(|mark| mark == *first));
        Self {
            mark,
            comma_separated,
        }
    }

    /// The word's number, if it is one. `whole` says that it cannot have a fraction.
    pub(super) fn read(self, word: &str, whole: bool) -> Result<Option<Number>, ImportFault> {
        let (point, comma) = match NumberReading::of(word) {
            NumberReading::NotANumber => return Ok(None),
            NumberReading::Certain(number, _) => return Ok(Some(number)),
            NumberReading::Ambiguous { point, comma } => (point, comma),
        };
        match self.mark {
            Some(DecimalMark::Point) => Ok(Some(point)),
            Some(DecimalMark::Comma) => Ok(Some(comma)),
            None if self.comma_separated && word.contains('.') => Ok(Some(point)),
            None if whole => Ok([point, comma]
                .into_iter()
                .max_by(|a, b| a.get().abs().total_cmp(&b.get().abs()))),
            None => Err(ImportFault::AmbiguousNumber {
                word: word.to_owned(),
                point: point.get(),
                comma: comma.get(),
            }),
        }
    }
}

fn parse(word: &str, mark: char, separator: char) -> Option<Number> {
    let (sign, digits) = match word.strip_prefix(['-', '\u{2212}']) {
        Some(digits) => ("-", digits),
        None => ("", word.strip_prefix('+').unwrap_or(word)),
    };
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
        return None;
    }
    let (whole, fraction) = match digits.split_once(mark) {
        Some((whole, fraction)) => (whole, format!(".{fraction}")),
        None => (digits, String::new()),
    };
    let groups: Vec<&str> = whole
        .split([separator, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'])
        .collect();
    if let [first, rest @ ..] = groups.as_slice()
        && !rest.is_empty()
    {
        let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
        if !(1..=3).contains(&first.len()) || first.starts_with('0') || !rest.iter().all(is_group) {
            return None;
        }
    }
    let plain = format!("{sign}{}{fraction}", groups.concat());
    Number::new(plain.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &[&str], whole: bool) -> Result<Option<f64>, String> {
        let notation = Notation::of(file.iter().copied(), false);
        let number = notation
            .read(file[0], whole)
            .map_err(|fault| fault.to_string())?;
        Ok(number.map(Number::get))
    }

    #[test]
    fn a_number_that_leaves_no_doubt_needs_no_other() {
        for (word, number) in [
            ("0,619", 0.619),
            ("7,5E-05", 0.000_075),
            ("1.234,5", 1234.5),
            ("1,234,567", 1_234_567.0),
            ("2\u{a0}717", 2717.0),
            ("\u{2212}3", -3.0),
            (".5", 0.5),
        ] {
            assert_eq!(read(&[word], false), Ok(Some(number)), "{word}");
        }
    }

    #[test]
    fn the_other_numbers_of_a_file_settle_an_ambiguous_one() {
        assert_eq!(read(&["1,234", "0,5"], false), Ok(Some(1.234)));
        assert_eq!(read(&["1,234", "0.5"], false), Ok(Some(1234.0)));
        assert_eq!(read(&["1.234", "0,5"], false), Ok(Some(1234.0)));
    }

    #[test]
    fn an_ambiguous_number_is_refused_unless_it_is_a_count() {
        assert_eq!(read(&["1,234", "7"], true), Ok(Some(1234.0)));
        let refusal = read(&["1,234", "7"], false).unwrap_err();
        assert!(refusal.contains("1234 or 1.234"), "{refusal}");
    }

    #[test]
    fn other_words_are_not_numbers() {
        for word in [
            "2 19", "1.2.3", "inf", "NaN", "4s", "1e999", "-", ".", "1,2,3",
        ] {
            assert_eq!(read(&[word], false), Ok(None), "{word}");
        }
    }
}
