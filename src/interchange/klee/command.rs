//! KLEE's command line, back to the options and inputs that it stands for.

use indexmap::IndexMap;

use crate::interchange::cell::Word;
use crate::interchange::error::ImportFault;
use crate::interchange::names;
use crate::space::Input;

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

fn add_inputs(given: &mut GivenOptions, mut words: &[String]) {
    while let [word, rest @ ..] = words {
        let name = word.trim_start_matches('-');
        let count =
            match Input::named(name).filter(|_| word.starts_with('-') && !name.contains(' ')) {
                Some(Input::SymArgs) => Some(3),
                Some(Input::SymFiles) => Some(2),
                Some(Input::SymArg | Input::SymStdin | Input::MaxFail) => Some(1),
                input => input.filter(|input| input.is_flag()).map(|_| 0),
            };
        let (name, value, rest) = match count.and_then(|count| rest.split_at_checked(count)) {
            Some(([], rest)) => (name, Word::plain("true"), rest),
            Some((values, rest)) => (name, Word::literal(values.join(" ")), rest),
            None => (names::ARG, Word::literal(word.clone()), rest),
        };
        given.entry(name.to_owned()).or_default().push(value);
        words = rest;
    }
}
