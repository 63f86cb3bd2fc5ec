//! How KLEE is given an input of which only some bytes are symbolic.

use std::io::{self, Read, Write};
use std::iter::once;
use std::os::unix::ffi::OsStrExt;

use crate::model::ktest::runtime_stat;
use crate::model::{InputFile, InputPart, WindowedInput};

/// What is put in front of the target's `main`.
pub const ENTRY: &str = include_str!("entry.ll");
/// The hidden verb that passes bitcode through [`write_with_entry`], for a trial that is run by hand.
pub const ENTRY_VERB: &str = "add-window-entry";
/// The file that [`ENTRY`] reads, from KLEE's working folder.
pub const INPUT_PATH: &str = "../window-input";
/// And KLEE's seed for the windows.
pub const SEED_PATH: &str = "../window-seed.ktest";

/// An archive of [`ENTRY`] and the target, which KLEE links before it looks for `main`.
pub fn write_with_entry(mut target: impl Read, mut out: impl Write) -> io::Result<()> {
    let mut bitcode = Vec::new();
    target.read_to_end(&mut bitcode)?;
    out.write_all(b"!<arch>\n")?;
    // LLVM reads a text up to the zero byte after it, and only an odd size is padded.
    let entry = format!("{ENTRY}{}", " ".repeat(1 - ENTRY.len() % 2));
    for (name, bytes) in [("entry.ll/", entry.as_bytes()), ("target.bc/", &bitcode)] {
        let size = bytes.len();
        writeln!(out, "{name:16}{0:<12}{0:<6}{0:<6}{1:<8}{size:<10}`", 0, 644)?;
        out.write_all(bytes)?;
        out.write_all(&[0][..size % 2])?;
    }
    out.flush()
}

/// The file that [`ENTRY`] reads. Its comments give the layout.
pub fn input_file(windowed: &WindowedInput) -> Vec<u8> {
    let input = windowed.input();
    let no_stdin = InputFile::regular([]);
    let arguments = input.arguments.iter().enumerate().map(|(index, argument)| {
        let text = [argument.as_bytes(), b"\0"].concat();
        (Some(InputPart::Argument(index)), text)
    });
    let files = windowed
        .lettered_files()
        .map(|(name, file)| (InputPart::File(name.clone()), file))
        .chain(once((
            InputPart::Stdin,
            input.stdin.as_ref().unwrap_or(&no_stdin),
        )));
    let files = files.zip(1..).flat_map(|((part, file), inode)| {
        [
            (Some(part), file.contents.clone()),
            (None, runtime_stat(file, inode)),
        ]
    });

    let mut numbers = vec![input.arguments.len(), windowed.lettered_files().count()];
    let mut contents = Vec::new();
    for (part, bytes) in arguments.chain(files) {
        let mut windows = windowed.windows().iter();
        let window = windows.find(|window| Some(&window.part) == part.as_ref());
        numbers.push(bytes.len());
        numbers.extend(window.map_or([0; 3], |it| [it.bytes.start, it.bytes.len(), it.replaced]));
        contents.extend(bytes);
    }
    let table = numbers.into_iter().flat_map(|it| (it as u64).to_ne_bytes());
    table.chain(contents).collect()
}
