//! The format of AFL++'s inputs, as `harness.c` reads it, and the words that it is given for them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use itertools::Itertools;
use kleetune::generator::{Dictionary, Token};
use kleetune::model::{InputFile, TestInput};
use kleetune::space::symbolic_length;

const SEPARATOR: &[u8] = b"\xfe\xed\xfa\xce";
const MOST_ARGUMENTS: usize = 24;
const MOST_BYTES: usize = 1 << 16;
/// AFL++ refuses a longer one.
const LONGEST_ENTRY: usize = 128;

pub fn decode(bytes: &[u8]) -> TestInput {
    let bytes = &bytes[..bytes.len().min(MOST_BYTES)];
    let ends = memchr::memmem::find_iter(bytes, SEPARATOR).chain([bytes.len()]);
    let mut sections = ends.scan(0, |start, end| {
        Some(&bytes[std::mem::replace(start, end + SEPARATOR.len())..end])
    });
    let words = sections.next().unwrap_or_default();
    let words = words
        .split_inclusive(|byte| *byte == 0)
        .take(MOST_ARGUMENTS);
    let mut files = sections.map(InputFile::regular);
    TestInput {
        arguments: words
            .map(|word| OsString::from_vec(word.strip_suffix(b"\0").unwrap_or(word).into()))
            .collect(),
        files: ["A", "B"]
            .map(OsString::from)
            .into_iter()
            .zip(&mut files)
            .collect(),
        stdin: files.next().or(Some(InputFile::regular([]))),
        ..TestInput::default()
    }
}

/// Inputs with every section, whose arguments are the usual shapes of a command line.
pub fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let with_files = |arguments: &str| {
        [arguments, "a\n", "b\n", "1\n"]
            .map(str::as_bytes)
            .join(SEPARATOR)
    };
    ["", "A", "p\0A", "A\0B"].map(with_files).into_iter()
}

/// All that kleetune's mutation knows, in the syntax of `afl-fuzz -x`. A number is there in each
/// form that mutation would write it in.
pub fn dictionary_file(dictionary: &Dictionary) -> String {
    let options = dictionary.options.iter().map(|option| {
        let words = option.split_whitespace();
        let words = words.map(|word| symbolic_length(word).map_or(word, |_| "1"));
        words.flat_map(|word| word.bytes().chain([0])).collect_vec()
    });
    let tokens = dictionary.tokens().flat_map(|token| match *token {
        Token::Word(ref word) => vec![word.clone()],
        Token::Number(number) => {
            let fits = |width: &usize| matches!(number >> (8 * width), 0 | -1);
            let width = [1, 2, 4].into_iter().find(fits).unwrap_or(8);
            let bytes = &number.to_le_bytes()[..width];
            let reversed = bytes.iter().rev().copied().collect();
            vec![number.to_string().into(), bytes.into(), reversed]
        }
    });
    let structure = [SEPARATOR, b"A\0", b"B\0"].map(Vec::from);
    let entries = options.chain(tokens).chain(structure).unique();
    let line = |entry: Vec<u8>| {
        let escaped = entry
            .iter()
            .format_with("", |byte, put| put(&format_args!("\\x{byte:02x}")));
        format!("\"{escaped}\"\n")
    };
    entries
        .filter(|it| it.len() <= LONGEST_ENTRY)
        .map(line)
        .collect()
}
