//! KLEE's command line, back to the options and inputs that it stands for.

use std::path::Path;

use indexmap::IndexMap;

use crate::interchange::cell::Word;
use crate::interchange::error::ImportFault;
use crate::interchange::names;
use crate::space::{Input, takes_path};

/// Each option and input by its parameter's name, with a word for each time it was given.
pub(super) type GivenOptions = IndexMap<String, Vec<Word<'static>>>;

pub(super) struct CommandLine {
    /// The bitcode's file name.
    pub program: String,
    pub given: GivenOptions,
}

impl CommandLine {
    /// `info` joins the words with spaces and no quotes. A test has the exact words after the
    /// bitcode, which `exact_arguments` takes.
    pub(super) fn parse(
        words: &[String],
        exact_arguments: Option<Vec<String>>,
    ) -> Result<Self, ImportFault> {
        let is_operand = |word: &String| !word.starts_with('-');
        let is_bitcode =
            |word: &String| is_operand(word) && (word.ends_with(".bc") || word.ends_with(".ll"));
        let words = words.get(1..).unwrap_or_default();
        let bitcode = words
            .iter()
            .position(is_bitcode)
            .or_else(|| words.iter().position(is_operand))
            .ok_or(ImportFault::NoCommandLine)?;
        let mut given = GivenOptions::new();
        add_options(&mut given, &words[..bitcode]);
        add_inputs(
            &mut given,
            &exact_arguments.unwrap_or_else(|| words[bitcode + 1..].to_vec()),
        );
        let program = words[bitcode].rsplit('/').next().unwrap_or_default();
        Ok(Self {
            program: program.to_owned(),
            given,
        })
    }

    /// Starts each relative path from the first of `folders` from which it leads somewhere.
    pub(super) fn resolve_paths(&mut self, folders: &[&Path]) {
        let options = self.given.iter_mut().filter(|(name, _)| takes_path(name));
        for word in options.flat_map(|(_, words)| words) {
            let mut paths = folders.iter().map(|folder| folder.join(&*word.text));
            if let Some(found) = paths.find(|path| path.exists()) {
                *word = Word::literal(found.to_string_lossy().into_owned());
            }
        }
    }
}

fn add_options(given: &mut GivenOptions, words: &[String]) {
    // Any other word between options is the rest of a path with a space in it.
    let is_option = |word: &String| word.starts_with('-') && word.parse::<f64>().is_err();
    for group in words
        .chunk_by(|_, next| !is_option(next))
        .filter(|group| is_option(&group[0]))
    {
        let option = group[0].trim_start_matches('-');
        let (name, value) = match (option.split_once('='), group.get(1)) {
            (Some(pair), _) => pair,
            (None, Some(value))
                if !value.contains('/') || option.contains("dir") || option.contains("file") =>
            {
                (option, value.as_str())
            }
            (None, _) => (option, "true"),
        };
        given
            .entry(name.to_owned())
            .or_default()
            .push(Word::plain(value.to_owned()));
    }
}

/// One input, with the words that stand for it.
struct GivenInput<'a> {
    input: Input,
    words: &'a [String],
}

fn add_inputs(given: &mut GivenOptions, words: &[String]) {
    let (mut arguments, others): (Vec<_>, Vec<_>) = split_inputs(words)
        .into_iter()
        .partition(|it| it.input < Input::ArgAfter);
    if let Some(last) = arguments.iter().rposition(|it| it.input.is_symbolic()) {
        for later in &mut arguments[last + 1..] {
            later.input = Input::ArgAfter;
        }
    }
    // A space gives its inputs in one order. Those that stand in another are kept word for word.
    let is_in_order = |start: &usize| arguments[*start..].is_sorted_by_key(|it| it.input);
    let in_order = (0..arguments.len()).find(is_in_order).unwrap_or_default();
    for earlier in &mut arguments[..in_order] {
        earlier.input = Input::Arg;
    }

    for GivenInput { input, words } in arguments.into_iter().chain(others) {
        let verbatim = || words.iter().cloned().map(Word::literal).collect();
        let option = words[0].trim_start_matches('-');
        let (name, values): (_, Vec<_>) = match input {
            Input::Arg => (names::ARG, verbatim()),
            Input::ArgAfter => (names::ARG_AFTER, verbatim()),
            _ if input.is_flag() => (option, vec![Word::plain("true")]),
            _ => (option, vec![Word::literal(words[1..].join(" "))]),
        };
        given.entry(name.to_owned()).or_default().extend(values);
    }
}

fn split_inputs(mut words: &[String]) -> Vec<GivenInput<'_>> {
    let mut inputs = Vec::new();
    while let [word, ..] = words {
        let name = word.trim_start_matches('-');
        let named = Input::named(name).filter(|_| word.starts_with('-') && !name.contains(' '));
        let (input, count) = match named {
            Some(input @ Input::SymArgs) => (input, 4),
            Some(input @ Input::SymFiles) => (input, 3),
            Some(input @ (Input::SymArg | Input::SymStdin | Input::MaxFail)) => (input, 2),
            Some(input) if input.is_flag() && input.is_symbolic() => (input, 1),
            _ => (Input::Arg, 1),
        };
        let (input, count) = match count <= words.len() {
            true => (input, count),
            false => (Input::Arg, 1),
        };
        let (own, rest) = words.split_at(count);
        inputs.push(GivenInput { input, words: own });
        words = rest;
    }
    inputs
}
