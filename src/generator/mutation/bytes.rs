//! One change to a stretch of bytes. Text gets words and numbers, and other data LibAFL's mutators.

use std::ops::Range;

use libafl::mutators::{
    HavocMutationsNoCrossoverType, MutatorsTuple, havoc_mutations_no_crossover,
};
use libafl::state::{HasMaxSize, HasRand};
use libafl_bolts::HasLen;
use libafl_bolts::rands::StdRand;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_pcg::Pcg64;

use super::dictionary::{Dictionary, Token};
use super::parts::all_bytes;
use crate::coverage::Branch;
use crate::model::TestInput;

/// No part grows past this, unless it is larger already.
const LARGEST_GROWTH: usize = 4096;
/// How many of the first bytes tell text from other data.
const SAMPLE: usize = 256;

/// What a change can draw on.
#[derive(Clone, Copy)]
pub(super) struct Material<'a> {
    pub dictionary: &'a Dictionary,
    /// The branch for whose sake the input was chosen.
    pub branch: Option<&'a Branch>,
    /// Another input, to splice from.
    pub partner: &'a TestInput,
}

#[derive(Clone, Copy)]
enum ByteChange {
    Havoc,
    Token,
    Letter,
    Number,
    Splice,
    Line,
    Delete,
}

impl ByteChange {
    /// Each with its weight for text, and for other data.
    const ALL: [(Self, u32, u32); 7] = [
        (Self::Havoc, 3, 12),
        (Self::Token, 6, 6),
        (Self::Letter, 6, 2),
        (Self::Number, 2, 0),
        (Self::Splice, 4, 3),
        (Self::Line, 1, 0),
        (Self::Delete, 2, 0),
    ];
}

pub(super) struct ByteEditor {
    havoc: HavocMutationsNoCrossoverType,
    state: HavocState,
}

/// All that LibAFL's byte mutators ask of a fuzzer's state.
struct HavocState {
    rand: StdRand,
    max_size: usize,
}

impl ByteEditor {
    pub fn new(seed: u64) -> Self {
        Self {
            havoc: havoc_mutations_no_crossover(),
            state: HavocState {
                rand: StdRand::with_seed(seed),
                max_size: LARGEST_GROWTH,
            },
        }
    }

    pub fn change(&mut self, bytes: &mut Vec<u8>, material: Material, rng: &mut Pcg64) {
        let (is_text, largest) = (is_text(bytes), LARGEST_GROWTH.max(bytes.len()));
        let weight = |(_, text, data): &(_, u32, u32)| if is_text { *text } else { *data };
        let chosen = ByteChange::ALL.choose_weighted(rng, weight);
        match chosen.map_or(ByteChange::Havoc, |(change, ..)| *change) {
            ByteChange::Havoc => {
                self.state.max_size = largest;
                let mutator = rng.random_range(0..self.havoc.len());
                // One that does not apply leaves the bytes as they are.
                let _ = self
                    .havoc
                    .get_and_mutate(mutator.into(), &mut self.state, bytes);
            }
            ByteChange::Token => put(bytes, &token(material, is_text, rng), rng),
            ByteChange::Letter => put(bytes, &[letter(rng)], rng),
            ByteChange::Number => {
                let digits = digits_in(bytes, rng);
                bytes.splice(digits, number(rng).into_bytes());
            }
            ByteChange::Splice => {
                let source = part_of(material.partner, rng);
                put(bytes, &source[stretch(source.len(), rng)], rng);
            }
            ByteChange::Line => {
                let lines = part_of(material.partner, rng).split(|byte| *byte == b'\n');
                let line = lines.choose(rng).unwrap_or_default();
                let ends = memchr::memchr_iter(b'\n', bytes).map(|end| end + 1);
                let start = ends.chain([0]).choose(rng).unwrap_or(0);
                bytes.splice(start..start, [line, b"\n"].concat());
            }
            ByteChange::Delete => drop(bytes.drain(stretch(bytes.len(), rng))),
        }
        bytes.truncate(largest);
    }
}

/// A word of the dictionary, or one of its numbers as text or data would hold it.
pub(super) fn token(material: Material, is_text: bool, rng: &mut Pcg64) -> Vec<u8> {
    match material.dictionary.token(material.branch, rng) {
        None => vec![letter(rng)],
        Some(Token::Word(word)) => word.clone(),
        // Most such numbers were letters in the source.
        Some(&Token::Number(code @ 1..=255)) if rng.random_bool(0.7) => vec![code as u8],
        Some(Token::Number(number)) if is_text && rng.random_bool(0.8) => number.to_string().into(),
        Some(&Token::Number(number)) => {
            let fits = |width: &usize| *width == 8 || matches!(number >> (8 * width), 0 | -1);
            let width = [1, 2, 4, 8].into_iter().filter(fits).take(2).choose(rng);
            let mut bytes = number.to_le_bytes()[..width.unwrap_or(8)].to_vec();
            if rng.random() {
                bytes.reverse();
            }
            bytes
        }
    }
}

/// In decimal, and more often small than large.
pub(super) fn number(rng: &mut Pcg64) -> String {
    let bound = [3, 13, 13, 32, 100, 400, 3000, 10_000, 1_i64 << 33].choose(rng);
    let sign = if rng.random_bool(0.1) { -1 } else { 1 };
    (sign * rng.random_range(0..*bound.unwrap_or(&1))).to_string()
}

pub(super) fn letter(rng: &mut Pcg64) -> u8 {
    match rng.random_range(0..32) {
        0 => b'\n',
        _ => rng.random_range(b' '..=b'~'),
    }
}

/// One of the input's parts that is not empty, if there is any.
pub(super) fn part_of<'a>(input: &'a TestInput, rng: &mut Pcg64) -> &'a [u8] {
    all_bytes(input)
        .filter(|it| !it.is_empty())
        .choose(rng)
        .unwrap_or_default()
}

fn is_text(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE)];
    let is_odd = |byte: &&u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
    3 * sample.iter().filter(is_odd).count() <= sample.len()
}

/// Inserts, overwrites or appends.
fn put(bytes: &mut Vec<u8>, new: &[u8], rng: &mut Pcg64) {
    let start = rng.random_range(0..=bytes.len());
    let replaced = match rng.random_range(0..8) {
        0..3 => start..start,
        3..6 => start..bytes.len().min(start + new.len()),
        6 => stretch(bytes.len(), rng),
        _ => bytes.len()..bytes.len(),
    };
    bytes.splice(replaced, new.iter().copied());
}

/// Short ones are the most likely, and now and then it is everything.
fn stretch(size: usize, rng: &mut Pcg64) -> Range<usize> {
    let longest = 2_usize << rng.random_range(0..8);
    let length = rng.random_range(1..=longest).min(size);
    let start = rng.random_range(0..=size - length);
    start..start + length
}

/// A whole number in the text, or else a place for one.
fn digits_in(bytes: &[u8], rng: &mut Pcg64) -> Range<usize> {
    let from = rng.random_range(0..=bytes.len());
    let Some(found) = bytes[from..].iter().position(u8::is_ascii_digit) else {
        return from..from;
    };
    let (before, after) = bytes.split_at(from + found);
    let is_digit = |byte: &&u8| byte.is_ascii_digit();
    let start = before.len() - before.iter().rev().take_while(is_digit).count();
    start..before.len() + after.iter().take_while(is_digit).count()
}

impl HasRand for HavocState {
    type Rand = StdRand;

    fn rand(&self) -> &StdRand {
        &self.rand
    }

    fn rand_mut(&mut self) -> &mut StdRand {
        &mut self.rand
    }
}

impl HasMaxSize for HavocState {
    fn max_size(&self) -> usize {
        self.max_size
    }

    fn set_max_size(&mut self, max_size: usize) {
        self.max_size = max_size;
    }
}
