//! The words and numbers that the target is known to look for.

use std::collections::HashMap;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use crate::coverage::Branch;
use crate::program::bitcode::code::{BranchCondition, Deed, ModuleCode, Operand, ValueCheck};

/// Longer strings are messages.
const LONGEST_WORD: usize = 24;
/// How many comparisons on either side of a branch count as near it.
const NEARBY: usize = 12;
const CHANCE_OF_NEARBY: f64 = 0.4;
const CHANCE_OF_WORD: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    Word(Vec<u8>),
    Number(i64),
}

/// What mutation puts into tests.
#[derive(Default)]
pub struct Dictionary {
    /// As the parameter `option` spells them.
    pub options: Vec<String>,
    words: Vec<Token>,
    numbers: Vec<Token>,
    /// By function, what it compares with, in the order of the lines.
    compared: HashMap<String, Vec<(u32, Token)>>,
}

impl Dictionary {
    /// `texts` are the program's string constants.
    pub fn new(options: &[String], texts: Vec<Vec<u8>>, code: &ModuleCode) -> Self {
        let mut options = options.to_vec();
        let mut compared = HashMap::<_, Vec<_>>::new();
        for symbol in &code.symbols {
            for step in symbol.steps.iter().flatten() {
                options.extend(options_in(&step.deed));
                if let (Deed::Branch(condition), Some(place)) = (&step.deed, &step.place) {
                    let tokens = tokens_in(condition).into_iter().map(|it| (place.line, it));
                    compared
                        .entry(symbol.name.clone())
                        .or_default()
                        .extend(tokens);
                }
            }
        }
        let in_order = code
            .symbols
            .iter()
            .filter_map(|it| compared.get(&it.name))
            .flatten();
        let numbers = in_order.filter(|(_, token)| matches!(token, Token::Number(_)));
        let numbers = numbers.map(|(_, token)| token.clone()).unique().collect();
        for tokens in compared.values_mut() {
            tokens.sort_by_key(|(line, _)| *line);
        }
        let words = texts
            .into_iter()
            .filter(|it| (1..=LONGEST_WORD).contains(&it.len()));
        let name = |option: &String| option.split(' ').next().map(str::to_owned);
        Self {
            options: options.into_iter().unique_by(name).collect(),
            words: words.unique().map(Token::Word).collect(),
            numbers,
            compared,
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.words.iter().chain(&self.numbers)
    }

    /// Often one that is compared near `branch`.
    pub(super) fn token(&self, branch: Option<&Branch>, rng: &mut Pcg64) -> Option<&Token> {
        let nearby = branch.map_or(&[][..], |it| self.near(it));
        if !nearby.is_empty() && rng.random_bool(CHANCE_OF_NEARBY) {
            return nearby.choose(rng).map(|(_, token)| token);
        }
        let is_word = self.numbers.is_empty() || rng.random_bool(CHANCE_OF_WORD);
        if is_word { &self.words } else { &self.numbers }.choose(rng)
    }

    fn near(&self, branch: &Branch) -> &[(u32, Token)] {
        let all = self
            .compared
            .get(&*branch.function)
            .map_or(&[][..], Vec::as_slice);
        let before = all.partition_point(|(line, _)| *line < branch.line);
        let through = all.partition_point(|(line, _)| *line <= branch.line);
        &all[before.saturating_sub(NEARBY)..all.len().min(through + NEARBY)]
    }
}

fn tokens_in(BranchCondition { subject, check }: &BranchCondition) -> Vec<Token> {
    if let Operand::Answer(call) = subject
        && let Some(text) = &call.text
    {
        return vec![Token::Word(text.clone().into())];
    }
    let numbers = match check {
        ValueCheck::Equality(0) | ValueCheck::Other => Vec::new(),
        ValueCheck::Equality(number) => vec![*number],
        ValueCheck::Order(number) => vec![number.wrapping_sub(1), *number, number.wrapping_add(1)],
        ValueCheck::Cases(cases) => cases.iter().map(|(number, _)| *number).collect(),
    };
    numbers.into_iter().map(Token::Number).collect()
}

/// Those of a call of `getopt`, which the target's help may not list.
fn options_in(deed: &Deed) -> impl Iterator<Item = String> {
    let parsed = match deed {
        Deed::Store(_, Operand::Answer(call))
        | Deed::Branch(BranchCondition {
            subject: Operand::Answer(call),
            ..
        }) => &call.options[..],
        _ => &[],
    };
    parsed.iter().map(|option| match option.takes_value {
        true => format!("{} ?1", option.name),
        false => option.name.clone(),
    })
}
