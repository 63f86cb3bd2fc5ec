//! A module's symbols and constants, which share one numbering.

use std::collections::HashSet;

use super::code::{Operand, ParsedOption, Variable};
use super::stream::StreamBlock;
use super::types::TypeTable;

const SET_TYPE_RECORD: u64 = 1;
const NULL_RECORD: u64 = 2;
const INTEGER_RECORD: u64 = 4;
const AGGREGATE_RECORD: u64 = 7;
pub(super) const C_STRING_RECORD: u64 = 9;
const CAST_RECORD: u64 = 11;
/// `getelementptr`, whose type is followed by flags in the later two.
const ELEMENT_RECORDS: [u64; 2] = [12, 20];
const FLAGGED_ELEMENT_RECORDS: [u64; 2] = [24, 32];

/// Casts nest no deeper than this, unless the file is damaged.
const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct ConstantTable(pub Vec<Constant>);

/// Other constants are given by their numbers.
pub(super) enum Constant {
    /// A function or a variable, whose number is that of its symbol.
    Symbol {
        initial: Option<usize>,
    },
    Number(i64),
    Text(Vec<u8>),
    Aggregate {
        of_type: u64,
        items: Vec<usize>,
    },
    /// A cast, or an alias.
    Same(usize),
    /// The address of a part of `base`.
    Element {
        of_type: u64,
        base: usize,
        indices: Vec<usize>,
    },
    Other,
}

impl ConstantTable {
    pub fn read(&mut self, block: StreamBlock) {
        let mut of_type = 0;
        let element = |of_type, typed_values: &[u64]| {
            let mut values = typed_values
                .iter()
                .skip(1)
                .step_by(2)
                .map(|&it| it as usize);
            values
                .next()
                .map_or(Constant::Other, |base| Constant::Element {
                    of_type,
                    base,
                    indices: values.collect(),
                })
        };
        for record in block.records() {
            self.0.push(match (record.code, &record.fields[..]) {
                (SET_TYPE_RECORD, &[number]) => {
                    of_type = number;
                    continue;
                }
                (NULL_RECORD, _) => Constant::Number(0),
                (INTEGER_RECORD, &[number]) => Constant::Number(signed(number)),
                (C_STRING_RECORD, _) => Constant::Text(record.bytes()),
                (AGGREGATE_RECORD, items) => Constant::Aggregate {
                    of_type,
                    items: items.iter().map(|&item| item as usize).collect(),
                },
                (CAST_RECORD, &[_, _, value]) => Constant::Same(value as usize),
                (code, [whole, rest @ ..]) if ELEMENT_RECORDS.contains(&code) => {
                    element(*whole, rest)
                }
                (code, [whole, _, rest @ ..]) if FLAGGED_ELEMENT_RECORDS.contains(&code) => {
                    element(*whole, rest)
                }
                _ => Constant::Other,
            });
        }
    }

    pub fn number(&self, value: usize) -> Option<i64> {
        match self.0.get(value)? {
            Constant::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn operand(&self, value: usize) -> Operand {
        self.number(value).map_or(Operand::Unknown, Operand::Number)
    }

    /// The symbol that the value is the address of, or points into.
    pub fn symbol(&self, mut value: usize) -> Option<usize> {
        for _ in 0..DEEPEST {
            match self.0.get(value)? {
                Constant::Symbol { .. } => return Some(value),
                Constant::Same(base) | Constant::Element { base, .. } => value = *base,
                _ => break,
            }
        }
        None
    }

    /// The variable that the value is the address of.
    pub fn variable(&self, value: usize, types: &TypeTable) -> Option<Variable> {
        match self.0.get(value)? {
            Constant::Symbol { .. } => Some(Variable::Global(value)),
            Constant::Element {
                of_type, indices, ..
            } => self.member(*of_type, indices, types),
            _ => None,
        }
    }

    /// The member that `getelementptr` chooses with these indices.
    pub fn member(&self, of_type: u64, indices: &[usize], types: &TypeTable) -> Option<Variable> {
        let &[_, index] = indices else { return None };
        types.is_structure(of_type).then_some(Variable::Member {
            structure: of_type as usize,
            index: self.number(index)?.try_into().ok()?,
        })
    }

    /// The symbols whose addresses are within a constant.
    pub fn symbols_in(&self, value: usize) -> Vec<usize> {
        let (mut symbols, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![value]);
        while let Some(value) = pending.pop() {
            match self.0.get(value).filter(|_| seen.insert(value)) {
                Some(Constant::Aggregate { items, .. }) => pending.extend(items),
                Some(_) => symbols.extend(self.symbol(value)),
                None => {}
            }
        }
        symbols
    }

    fn pointee(&self, value: usize) -> Option<&Constant> {
        match self.0.get(self.symbol(value)?)? {
            Constant::Symbol { initial } => self.0.get((*initial)?),
            _ => None,
        }
    }

    /// The string that the value points to.
    pub fn text(&self, value: usize) -> Option<String> {
        match self.pointee(value)? {
            Constant::Text(text) => Some(String::from_utf8_lossy(text).into_owned()),
            _ => None,
        }
    }

    /// The options of a call of `getopt` or `getopt_long` with these arguments, the short ones first.
    pub fn options(&self, arguments: &[usize]) -> Vec<ParsedOption> {
        let letters = arguments.get(2).and_then(|&it| self.text(it));
        let letters = letters.unwrap_or_default();
        let short = letters.char_indices().filter_map(|(at, letter)| {
            let colons = letters[at + letter.len_utf8()..].bytes();
            (!"+-:;".contains(letter)).then(|| ParsedOption {
                answer: letter as i64,
                name: format!("-{letter}"),
                takes_value: colons.take_while(|&it| it == b':').count() == 1,
            })
        });
        let table = match arguments.get(3).and_then(|&it| self.pointee(it)) {
            Some(Constant::Aggregate { items, .. }) => &items[..],
            _ => &[],
        };
        let long = table.iter().filter_map(|&row| self.long_option(row));
        short.chain(long).collect()
    }

    /// Reads a `struct option`.
    fn long_option(&self, row: usize) -> Option<ParsedOption> {
        let Constant::Aggregate { items, .. } = self.0.get(row)? else {
            return None;
        };
        let [name, has_value, flag, answer] = items[..] else {
            return None;
        };
        (self.number(flag) == Some(0)).then_some(ParsedOption {
            answer: self.number(answer)?,
            name: format!("--{}", self.text(name)?),
            takes_value: self.number(has_value)? == 1,
        })
    }
}

/// The sign is in the lowest bit.
pub(super) fn signed(number: u64) -> i64 {
    let size = (number >> 1).cast_signed();
    if number & 1 == 0 { size } else { -size }
}
