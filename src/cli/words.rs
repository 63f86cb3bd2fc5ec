//! A command as one argument of the command line.

use std::path::Path;
use std::str::FromStr;

/// A program with its arguments, which is never empty.
#[derive(Clone)]
pub struct CommandWords(pub Vec<String>);

impl FromStr for CommandWords {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let words = match Path::new(text).is_file() {
            true => Some(vec![text.to_owned()]),
            false => shlex::split(text).filter(|words| !words.is_empty()),
        };
        words.map(Self).ok_or("it is neither a path nor a command")
    }
}
