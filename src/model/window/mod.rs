//! A seed of which only some bytes are symbolic, and the tests that KLEE's values for those make of it.

mod placement;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use serde::{Deserialize, Serialize};

use super::ktest::{KLEE_2_MARK, KTest, file_names, klee_2_mark};
use super::{InputFile, SymbolicObject, TestInput};
use crate::space::{SeedPart, WindowChoice};

/// The name that `klee/window/entry.ll` gives each window's object.
const OBJECT_NAME: &[u8] = b"kleetune_window";
/// KLEE soon comes to the seed's own values for so many bytes without being shown them.
const FOUND_UNAIDED: usize = 4;
const SHOWN_AROUND: usize = 40;

/// How a trial goes on from its seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowPlan {
    pub choice: WindowChoice,
    /// The target's options to put in front of the seed's, as in `-m ?2`.
    pub options: Vec<String>,
    /// The arguments that every trial of its kind is given. They stay concrete.
    pub fixed: Vec<String>,
}

impl WindowPlan {
    /// Whether KLEE first takes the seed's own path.
    pub fn follows_seed(&self) -> bool {
        self.choice.part == SeedPart::All || self.choice.replaces > FOUND_UNAIDED
    }
}

/// One argument, file or stream. They are ordered as KLEE gets them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputPart {
    Argument(usize),
    File(OsString),
    Stdin,
}

/// A stretch of symbolic bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolicWindow {
    pub part: InputPart,
    pub bytes: Range<usize>,
    /// How many of them, from the first, stand for bytes of the seed. The others are new.
    pub replaced: usize,
}

/// An input with at most one window in each part. New bytes are zero in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowedInput {
    input: TestInput,
    /// In the order of their parts.
    windows: Vec<SymbolicWindow>,
}

impl WindowedInput {
    pub fn input(&self) -> &TestInput {
        &self.input
    }

    pub fn windows(&self) -> &[SymbolicWindow] {
        &self.windows
    }

    /// The files that KLEE's runtime can hold in memory: `A`, `B` and so on, up to the first that is missing.
    pub fn lettered_files(&self) -> impl Iterator<Item = (&OsString, &InputFile)> {
        file_names().map_while(|name| self.input.files.get_key_value(&name))
    }

    /// The others, which KLEE reads from its working folder.
    pub fn real_files(&self) -> impl Iterator<Item = (&OsString, &InputFile)> {
        let files = self.input.files.iter();
        files.filter(|(name, _)| self.lettered_files().all(|(lettered, _)| lettered != *name))
    }

    /// The seed with which KLEE takes the path of the input as it is. KLEE 2 needs its mark first.
    pub fn to_seed(&self, with_mark: bool) -> KTest {
        let mark = with_mark.then(klee_2_mark);
        let windows = self.windows.iter().map(|window| SymbolicObject {
            name: OBJECT_NAME.into(),
            bytes: bytes_of(&self.input, &window.part)[window.bytes.clone()].to_vec(),
        });
        KTest {
            arguments: Vec::new(),
            objects: mark
                .into_iter()
                .chain(windows)
                .chain(self.input.objects.clone())
                .collect(),
        }
    }

    /// The arguments, and each file that has a window, with `?` for a symbolic byte. Of a long part,
    /// only the bytes around its window are shown.
    pub fn outline(&self) -> Vec<String> {
        let show = |part: InputPart| {
            let bytes = bytes_of(&self.input, &part);
            let window = self.windows.iter().find(|window| window.part == part);
            let Range { start, end } = window.map_or(0..0, |window| window.bytes.clone());
            let from = start.saturating_sub(SHOWN_AROUND);
            let to = (end + SHOWN_AROUND).min(bytes.len());
            let cut = |is_cut| if is_cut { "…" } else { "" };
            format!(
                "{}\"{}{}{}\"{}",
                cut(from > 0),
                bytes[from..start].escape_ascii(),
                "?".repeat(end - start),
                bytes[end..to].escape_ascii(),
                cut(to < bytes.len())
            )
        };
        let arguments = (0..self.input.arguments.len()).map(InputPart::Argument);
        let arguments = arguments.map(show).collect::<Vec<_>>().join(" ");
        let files = self
            .windows
            .iter()
            .filter_map(|SymbolicWindow { part, bytes, .. }| {
                let name = match part {
                    InputPart::Argument(_) => return None,
                    InputPart::File(name) => format!("file {}", name.display()),
                    InputPart::Stdin => "standard input".to_owned(),
                };
                Some(format!(
                    "{name}, from byte {}: {}",
                    bytes.start,
                    show(part.clone())
                ))
            });
        let arguments = (!arguments.is_empty()).then(|| format!("arguments: {arguments}"));
        arguments.into_iter().chain(files).collect()
    }

    /// The input with these bytes in its windows.
    pub fn filled_by(&self, mut byte: impl FnMut() -> u8) -> TestInput {
        let values = self.windows.iter().map(|window| SymbolicObject {
            name: OBJECT_NAME.into(),
            bytes: window.bytes.clone().map(|_| byte()).collect(),
        });
        self.filled_with(values.chain(self.input.objects.clone()).collect())
    }

    /// The input that a test of KLEE's stands for. A test that was written before a window was made
    /// symbolic leaves that window as it is.
    pub fn filled_with(&self, objects: Vec<SymbolicObject>) -> TestInput {
        let mut objects = objects.into_iter().peekable();
        objects.next_if(|first| first.name == KLEE_2_MARK);
        let (values, others): (Vec<_>, _) = objects.partition(|it| it.name == OBJECT_NAME);
        let mut input = TestInput {
            objects: others,
            ..self.input.clone()
        };
        for (window, value) in self.windows.iter().zip(values) {
            edit(&mut input, &window.part, |bytes| {
                bytes.splice(window.bytes.clone(), value.bytes);
            });
        }
        for argument in &mut input.arguments {
            let text = argument.as_bytes().split(|byte| *byte == 0).next();
            *argument = OsStr::from_bytes(text.unwrap_or_default()).into();
        }
        input
    }
}

fn bytes_of<'a>(input: &'a TestInput, part: &InputPart) -> &'a [u8] {
    let file = match part {
        InputPart::Argument(index) => return input.arguments[*index].as_bytes(),
        InputPart::File(name) => input.files.get(name),
        InputPart::Stdin => input.stdin.as_ref(),
    };
    file.map_or(&[], |file| &file.contents)
}

fn edit(input: &mut TestInput, part: &InputPart, change: impl FnOnce(&mut Vec<u8>)) {
    let file = match part {
        InputPart::Argument(index) => {
            let mut bytes = std::mem::take(&mut input.arguments[*index]).into_vec();
            change(&mut bytes);
            input.arguments[*index] = OsString::from_vec(bytes);
            return;
        }
        InputPart::File(name) => input.files.entry(name.clone()).or_insert_with(empty_file),
        InputPart::Stdin => input.stdin.get_or_insert_with(empty_file),
    };
    change(&mut file.contents);
}

fn empty_file() -> InputFile {
    InputFile::regular(Vec::new())
}
