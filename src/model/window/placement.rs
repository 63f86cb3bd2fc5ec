//! Where in a seed a trial's windows lie.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use itertools::Itertools;

use super::{InputPart, SymbolicWindow, WindowPlan, WindowedInput, bytes_of, edit, empty_file};
use crate::model::ktest::{KTest, file_names};
use crate::model::{InputFileKind, TestInput};
use crate::space::{SeedPart, WindowChoice, symbolic_length};

/// With [`SeedPart::All`], a larger part has only so many symbolic bytes.
const MOST_OF_A_PART: usize = 64;
/// The positions from here on all stand for a part's end, where an input is most often continued.
const END_FROM: f64 = 0.75;
/// In a larger part the positions lie closer at the start, where formats have their structure.
const EVENLY_UP_TO: usize = 1024;

impl WindowedInput {
    /// Without a seed that can be read, the windows lie in an input of the fixed arguments alone.
    pub fn of_seed(seed: Option<&KTest>, plan: &WindowPlan) -> Self {
        let input = seed.and_then(|seed| seed.clone().decode().ok());
        let bare = || TestInput {
            arguments: plan.fixed.iter().map(Into::into).collect(),
            ..TestInput::default()
        };
        Self::open(input.unwrap_or_else(bare), plan)
    }

    pub(super) fn open(seed: TestInput, plan: &WindowPlan) -> Self {
        let WindowPlan { choice, fixed, .. } = plan;
        let mut this = Self {
            input: seed,
            windows: Vec::new(),
        };
        let is_free = |argument: &OsString| !fixed.iter().any(|it| it.as_str() == argument);
        let free = this.input.arguments.iter().positions(is_free).collect_vec();
        let count = this.input.arguments.len();
        let first_free = free.first().copied().unwrap_or(count);
        for option in plan.options.iter().rev() {
            this.add_option(first_free, option);
        }
        let inserted = this.input.arguments.len() - count;
        let free = free.iter().map(|index| index + inserted).collect_vec();

        let candidates = this.worth_a_window(&free);
        match (choice.part, pick(&candidates, choice.position)) {
            (SeedPart::All, _) => this.open_all(&free, choice),
            (SeedPart::Argument, Some((&index, within))) => {
                this.open_at(InputPart::Argument(index), within, choice);
            }
            (SeedPart::Argument | SeedPart::NewArgument, _) => {
                let index = first_free + inserted + offset_at(choice.position, free.len());
                this.insert_argument(index, OsString::new());
                this.open_at(InputPart::Argument(index), 0.0, choice);
            }
            (SeedPart::File, _) => {
                let (name, within) = this.file_at(choice.position);
                let name = this.give_letter(name);
                this.open_at(InputPart::File(name), within, choice);
            }
            (SeedPart::Stdin, _) => this.open_at(InputPart::Stdin, choice.position, choice),
        }
        this.windows.sort_by(|one, other| one.part.cmp(&other.part));
        this
    }

    /// The arguments that have text of their own: no file's name, and no option without a value. If
    /// there are none, then the options.
    fn worth_a_window(&self, free: &[usize]) -> Vec<usize> {
        let arguments = &self.input.arguments;
        let words = free.iter().filter(|it| !self.names_a_file(**it));
        let (options, texts): (Vec<_>, Vec<_>) =
            words.partition(|it| match arguments[**it].as_bytes() {
                [b'-', b'-', name @ ..] => !name.contains(&b'='),
                word => matches!(word, [b'-', _]),
            });
        if texts.is_empty() { options } else { texts }
    }

    fn open_all(&mut self, free_arguments: &[usize], choice: &WindowChoice) {
        let allows = |part| choice.allowed.contains(&part);
        let mut parts = Vec::new();
        if allows(SeedPart::File) {
            let names = self.plain_files().cloned().collect_vec();
            parts.extend(
                names
                    .into_iter()
                    .map(|it| InputPart::File(self.give_letter(it))),
            );
        }
        if allows(SeedPart::Argument) {
            let arguments = free_arguments.iter().filter(|it| !self.names_a_file(**it));
            parts.extend(arguments.map(|index| InputPart::Argument(*index)));
        }
        if allows(SeedPart::Stdin) && self.input.stdin.is_some() {
            parts.push(InputPart::Stdin);
        }
        for part in parts {
            let size = bytes_of(&self.input, &part).len();
            let replaced = size.min(MOST_OF_A_PART);
            self.open_window(
                part,
                offset_at(choice.position, size - replaced),
                replaced,
                0,
            );
        }
    }

    /// What a part is too short to have replaced is added to it.
    fn open_at(&mut self, part: InputPart, position: f64, choice: &WindowChoice) {
        let size = bytes_of(&self.input, &part).len();
        let replaced = choice.replaces.min(size);
        let length = (choice.replaces + choice.adds).max(1);
        let start = offset_at(position, size - replaced);
        self.open_window(part, start, replaced, length - replaced);
    }

    fn open_window(&mut self, part: InputPart, start: usize, replaced: usize, added: usize) {
        let end = start + replaced;
        if replaced + added > 0 {
            edit(&mut self.input, &part, |bytes| {
                bytes.splice(end..end, vec![0; added]);
            });
            self.windows.push(SymbolicWindow {
                part,
                bytes: start..end + added,
                replaced,
            });
        }
    }

    /// An option that has no value, and that the seed has already, is not repeated.
    fn add_option(&mut self, index: usize, option: &str) {
        if self.input.arguments.iter().any(|it| it == option) {
            return;
        }
        for word in option.split_whitespace().rev() {
            let length = symbolic_length(word);
            self.insert_argument(index, length.map_or(word, |_| "").into());
            self.open_window(
                InputPart::Argument(index),
                0,
                0,
                length.unwrap_or(0) as usize,
            );
        }
    }

    fn insert_argument(&mut self, index: usize, argument: OsString) {
        self.input.arguments.insert(index, argument);
        for window in &mut self.windows {
            if let InputPart::Argument(later) = &mut window.part {
                *later += usize::from(*later >= index);
            }
        }
    }

    /// The files that can have a window: those with a letter, and those that an argument names.
    fn plain_files(&self) -> impl Iterator<Item = &OsString> {
        let lettered = self.lettered_files().map(|(name, _)| name).collect_vec();
        let files = self.input.files.iter();
        files
            .filter(|(_, file)| file.kind == InputFileKind::Regular)
            .map(|(name, _)| name)
            .filter(move |name| lettered.contains(name) || self.is_named(name))
    }

    /// With a symbolic name, the target would hardly ever find the file.
    fn names_a_file(&self, argument: usize) -> bool {
        let mut files = self.input.files.keys();
        files.any(|file| before_name(&self.input.arguments[argument], file).is_some())
    }

    fn is_named(&self, file: &OsStr) -> bool {
        let mut arguments = self.input.arguments.iter();
        arguments.any(|argument| before_name(argument, file).is_some())
    }

    /// A file that an argument names, and the position in it. If there is none, one becomes the last argument.
    fn file_at(&mut self, position: f64) -> (OsString, f64) {
        let named = self
            .plain_files()
            .filter(|it| self.is_named(it))
            .collect_vec();
        if let Some((name, within)) = pick(&named, position) {
            return ((*name).clone(), within);
        }
        let unnamed = self.plain_files().next().cloned();
        let name = unnamed.unwrap_or_else(|| self.free_letter());
        self.input
            .files
            .entry(name.clone())
            .or_insert_with(empty_file);
        self.input.arguments.push(name.clone());
        (name, position)
    }

    /// KLEE's runtime has symbolic bytes only in files that are named by one letter.
    fn give_letter(&mut self, name: OsString) -> OsString {
        if self.lettered_files().any(|(lettered, _)| *lettered == name) {
            return name;
        }
        let letter = self.free_letter();
        let file = self.input.files.remove(&name);
        self.input
            .files
            .extend(file.map(|file| (letter.clone(), file)));
        for argument in &mut self.input.arguments {
            if let Some(start) = before_name(argument, &name) {
                *argument = OsString::from_vec([start, letter.as_bytes()].concat());
            }
        }
        letter
    }

    fn free_letter(&self) -> OsString {
        let next = file_names().nth(self.lettered_files().count());
        next.unwrap_or_else(|| "A".into())
    }
}

/// What precedes a file's name in an argument that names it, as `notes` and `--file=notes` do.
fn before_name<'a>(argument: &'a OsStr, file: &OsStr) -> Option<&'a [u8]> {
    let start = argument.as_bytes().strip_suffix(file.as_bytes())?;
    // The runtime finds `A`, and not `./A`.
    let start = start.strip_suffix(b"./").unwrap_or(start);
    matches!(start, [] | [.., b'='] | [b'-', _]).then_some(start)
}

/// The item whose share of the positions has this one, and the position within that share.
fn pick<T>(items: &[T], position: f64) -> Option<(&T, f64)> {
    let scaled = position * items.len() as f64;
    let index = (scaled as usize).min(items.len().checked_sub(1)?);
    Some((&items[index], scaled - index as f64))
}

/// An offset from 0 to `last`.
fn offset_at(position: f64, last: usize) -> usize {
    let (share, count) = (position / END_FROM, last as f64 + 1.0);
    let offset = if last <= EVENLY_UP_TO {
        share * count
    } else {
        count.powf(share) - 1.0
    };
    (offset as usize).min(last)
}
