//! Gives the cells of one parameter a type, and reads them as values of it.

use std::collections::HashSet;

use super::cell::{Cell, Word};
use super::error::ImportFault;
use super::names;
use super::number::{Notation, NumberReading};
use crate::space::{Domain, Kind, Parameter, Repeat, Value};

/// One parameter's cell in each trial.
pub(super) struct ImportedColumn<'a> {
    pub name: String,
    pub cells: Vec<Cell<'a>>,
}

/// One parameter's value in each trial.
pub(super) struct ImportedValues {
    pub name: String,
    pub kind: Kind,
    pub values: Vec<Value>,
}

/// A cell that holds no value of its column's type.
pub(super) struct BadCell {
    /// The trial's position, from 0.
    pub trial: usize,
    pub cause: ImportFault,
}

impl ImportedColumn<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.words().next().is_none()
    }

    pub(super) fn read(
        &self,
        declared: Option<&Parameter>,
        notation: Notation,
    ) -> Result<ImportedValues, BadCell> {
        let kind = match declared {
            Some(parameter) => parameter.kind,
            None => self.infer_kind(notation),
        };
        let reader = ValueReader {
            name: &self.name,
            kind,
            listed: match declared.map(|parameter| &parameter.domain) {
                Some(Domain::Values { values }) => values.iter().collect(),
                _ => HashSet::new(),
            },
            notation,
        };
        let repeated = declared.is_some_and(|parameter| parameter.repeat.is_some())
            || self.cells.iter().any(|cell| matches!(cell, Cell::List(_)));
        let values = self.cells.iter().enumerate().map(|(trial, cell)| {
            reader
                .read_cell(cell, repeated)
                .map_err(|cause| BadCell { trial, cause })
        });
        Ok(ImportedValues {
            name: self.name.clone(),
            kind,
            values: values.collect::<Result<_, _>>()?,
        })
    }

    /// Every word that stands for a value.
    fn words(&self) -> impl Iterator<Item = &Word<'_>> {
        let words = self.cells.iter().flat_map(Cell::words);
        words.filter(|word| !word.is_missing())
    }

    fn infer_kind(&self, notation: Notation) -> Kind {
        if let Some(kind) = names::conventional_kind(&self.name) {
            return kind;
        }
        if self.words().any(|word| Value::is_zero_padded(&word.text)) {
            return Kind::Categorical;
        }
        let kind_of = |word: &Word| match notation.read(&word.text, false) {
            _ if word.literal => Kind::Categorical,
            Ok(Some(number)) if number.as_integer().is_some() => Kind::Integer,
            Ok(Some(_)) | Err(_) => Kind::Float,
            Ok(None) if word.truth().is_some() => Kind::Boolean,
            Ok(None) if seconds(&word.text).is_some() => Kind::Duration,
            Ok(None) if has_foreign_unit(&word.text) => Kind::Float,
            Ok(None) => Kind::Categorical,
        };
        let kinds: Vec<Kind> = self.words().map(kind_of).collect();
        let count = |test: fn(Kind) -> bool| kinds.iter().filter(|kind| test(**kind)).count();
        // A stray word among numbers is a slip, and reading it is what reports it.
        let nearly_all = |count: usize| count > 0 && count * 10 >= kinds.len() * 9;
        // Of an option that is known to take numbers, fewer are enough to tell.
        let numbers = count(Kind::is_numeric);
        let is_numeric =
            nearly_all(numbers) || numbers * 2 > kinds.len() && names::takes_numbers(&self.name);
        let negative = || self.words().any(|word| word.text.starts_with('-'));
        if nearly_all(count(|kind| kind == Kind::Boolean)) {
            Kind::Boolean
        } else if !is_numeric {
            Kind::Categorical
        } else if kinds.contains(&Kind::Duration) || names::is_duration(&self.name) && !negative() {
            Kind::Duration
        } else if kinds.contains(&Kind::Float) {
            Kind::Float
        } else {
            Kind::Integer
        }
    }
}

/// Reads words as values of one parameter.
pub(super) struct ValueReader<'a> {
    pub name: &'a str,
    pub kind: Kind,
    /// The values that the parameter is declared to have.
    pub listed: HashSet<&'a Value>,
    pub notation: Notation,
}

impl ValueReader<'_> {
    pub(super) fn read_cell(&self, cell: &Cell, repeated: bool) -> Result<Value, ImportFault> {
        let words = cell.words().iter();
        if !repeated {
            return words
                .map(|word| self.read(word))
                .next()
                .unwrap_or(Ok(Value::Unset));
        }
        if words.len() > Repeat::MOST as usize {
            return Err(ImportFault::ListTooLong(self.name.to_owned()));
        }
        let mut items = words
            .map(|word| self.read(word))
            .collect::<Result<Vec<_>, _>>()?;
        items.retain(|item| *item != Value::Unset);
        Ok(if items.is_empty() {
            Value::Unset
        } else {
            Value::List(items)
        })
    }

    pub(super) fn read(&self, word: &Word) -> Result<Value, ImportFault> {
        let (name, text) = (self.name, &*word.text);
        if word.is_spreadsheet_error() {
            return Err(ImportFault::SpreadsheetError {
                name: name.to_owned(),
                text: text.to_owned(),
            });
        }
        if self.kind == Kind::Categorical || word.literal && names::is_verbatim(name) {
            return Ok(self.category(word));
        }
        if word.is_missing() {
            return Ok(Value::Unset);
        }
        let number = self.notation.read(text, self.kind == Kind::Integer)?;
        let value = match (self.kind, number) {
            (_, Some(number)) => self.kind.read(&Value::Number(number)),
            (Kind::Boolean, None) => word.truth().map(Value::Bool),
            (Kind::Duration, None) => seconds(text),
            _ => None,
        };
        value.ok_or_else(|| ImportFault::WrongKind {
            name: name.to_owned(),
            kind: self.kind,
            text: text.to_owned(),
        })
    }

    fn category(&self, word: &Word) -> Value {
        let text = Value::from(&*word.text);
        if word.literal {
            return text;
        }
        // The target sees `007` and `7` as different arguments.
        let is_verbatim = names::is_verbatim(self.name) || Value::is_zero_padded(&word.text);
        let guess = if is_verbatim {
            Value::as_written(&word.text)
        } else {
            Value::guess(&word.text)
        };
        let local_number = match NumberReading::of(&word.text) {
            NumberReading::Certain(number, _) if !is_verbatim => Some(Value::Number(number)),
            _ => None,
        };
        let readings = [Some(&guess), Some(&text), local_number.as_ref()];
        let listed = readings
            .into_iter()
            .flatten()
            .find(|reading| self.listed.contains(reading));
        if let Some(listed) = listed {
            listed.clone()
        } else if word.is_missing() {
            Value::Unset
        } else if is_verbatim {
            text
        } else {
            guess
        }
    }
}

/// A duration with a unit, as a number of seconds.
fn seconds(text: &str) -> Option<Value> {
    let text = text.replace(',', ".");
    let duration = humantime::parse_duration(&text).ok()?;
    Some(Value::number(duration.as_secs_f64()))
}

/// Whether it is like `40%` or `2 GB`, whose plain number is not ours to guess.
fn has_foreign_unit(text: &str) -> bool {
    let number = ["%", "KB", "MB", "GB", "KiB", "MiB", "GiB"]
        .iter()
        .find_map(|unit| text.strip_suffix(unit));
    number.is_some_and(|number| NumberReading::of(number.trim()) != NumberReading::NotANumber)
}
