//! A test's objects, turned into the arguments and files that KLEE's POSIX runtime made of them.
//!
//! Like klee-replay, this takes objects by position and checks their sizes. Their names, which
//! differ between KLEE 2 and 3, play no part, but for those that kleetune reserves.

use std::iter::Peekable;
use std::mem::offset_of;
use std::vec;

use libc::stat64;

use super::KTest;
use super::extension::ExtensionObject;
use super::runtime::{
    KLEE_2_MARK, MOST_FILES, RuntimeOption, STDOUT_BYTES, UNUSED_STDIN, argument_from, file_names,
};
use crate::model::{InputFile, InputFileKind, SymbolicObject, TestInput, TestInputError};

/// One counter each for `read`, `write`, `close`, `ftruncate` and `getcwd`.
const FAILURE_COUNTERS: usize = 5;

/// Why a well-formed file is no complete test.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KTestDecodeError {
    #[error("its {0} is one that KLEE's runtime refuses")]
    BadOption(&'static str),
    #[error("it has no object for {0}")]
    MissingObject(&'static str),
    #[error("its object for {what} has {found} bytes, not {expected}")]
    WrongSize {
        what: &'static str,
        expected: usize,
        found: usize,
    },
    #[error(transparent)]
    Impossible(#[from] TestInputError),
}

impl KTest {
    /// The input that KLEE's runtime makes of this test.
    pub fn decode(mut self) -> Result<TestInput, KTestDecodeError> {
        let extensions: Vec<_> = self
            .objects
            .extract_if(.., |it| ExtensionObject::named(&it.name).is_some())
            .filter_map(|it| Some((ExtensionObject::named(&it.name)?, it.bytes)))
            .collect();
        let cuts_arguments = extensions
            .iter()
            .all(|(role, _)| *role != ExtensionObject::WholeArguments);
        let argument = |word| argument_from(word, cuts_arguments);
        let mut input = TestInput::default();
        let mut objects = RemainingObjects(self.objects.into_iter().peekable());
        let mut words = self.arguments.into_iter().skip(1);
        let (mut files, mut stdin_bytes, mut stdout, mut failures) = ([0, 0], 0, false, 0);

        while let Some(word) = words.next() {
            match RuntimeOption::parse(&word) {
                Some(RuntimeOption::SymArg) => {
                    let [length] = numbers(&mut words, "--sym-arg")?;
                    input.arguments.push(argument(objects.argument(length)?));
                }
                Some(RuntimeOption::SymArgs) => {
                    let [least, most, length] = numbers(&mut words, "--sym-args")?;
                    for _ in 0..objects.argument_count(least, most)? {
                        input.arguments.push(argument(objects.argument(length)?));
                    }
                }
                Some(RuntimeOption::SymFiles) => {
                    files = match numbers(&mut words, "--sym-files")? {
                        given @ [1..=MOST_FILES, 1..=usize::MAX] if files[0] == 0 => given,
                        _ => return Err(KTestDecodeError::BadOption("--sym-files")),
                    };
                }
                Some(RuntimeOption::SymStdin) => {
                    [stdin_bytes] = numbers(&mut words, "--sym-stdin")?;
                }
                Some(RuntimeOption::SymStdout) => stdout = true,
                Some(RuntimeOption::MaxFail) => [failures] = numbers(&mut words, "--max-fail")?,
                Some(RuntimeOption::FdFail) => failures = 1,
                Some(RuntimeOption::SaveAllWrites) => {}
                Some(RuntimeOption::BoutFile) => drop(words.next()),
                None => input.arguments.push(argument(word)),
            }
        }

        for name in file_names().take(files[0]) {
            input.files.insert(name, objects.file(files[1], "a file")?);
        }
        if stdin_bytes > 0 {
            input.stdin = Some(objects.file(stdin_bytes, STDIN)?);
        }
        if failures > 0 {
            // No replay can inject them, klee-replay's included.
            for _ in 0..FAILURE_COUNTERS {
                objects.take(size_of::<i32>(), "--max-fail")?;
            }
        }
        if stdout {
            input.stdout = Some(objects.file(STDOUT_BYTES, "standard output")?);
        }
        let is_from_klee_2 = objects.0.next_if(|next| next.name == KLEE_2_MARK);
        if is_from_klee_2.is_none() {
            // KLEE 3's klee-replay takes a mode of 000 for one that the solver left unset.
            let files = input
                .files
                .values_mut()
                .chain(&mut input.stdin)
                .chain(&mut input.stdout);
            files
                .filter(|file| file.permissions == 0 && file.kind != InputFileKind::Directory)
                .for_each(|file| file.permissions = 0o644);
        }
        input.objects = objects.0.collect();
        add_extensions(&mut input, extensions)?;
        drop_unused_stdin(&mut input);
        input.check()?;
        Ok(input)
    }
}

const STDIN: &str = "standard input";
const STAT: &str = "a file's stat";

fn add_extensions(
    input: &mut TestInput,
    extensions: Vec<(ExtensionObject, Vec<u8>)>,
) -> Result<(), KTestDecodeError> {
    for (role, mut bytes) in extensions {
        let file = |what| -> Result<_, KTestDecodeError> {
            let size = bytes.len().checked_sub(size_of::<stat64>());
            let stat = bytes.split_off(size.ok_or(KTestDecodeError::MissingObject(STAT))?);
            Ok(file_with(bytes, &stat, what))
        };
        match role {
            ExtensionObject::File(name) => drop(input.files.insert(name, file("a file")?)),
            ExtensionObject::Stdin => input.stdin = Some(file(STDIN)?),
            ExtensionObject::Stdout => input.stdout = Some(file("standard output")?),
            ExtensionObject::WholeArguments => {}
        }
    }
    Ok(())
}

/// Leaves as standard input just what a fuzz entry point was given.
pub fn drop_unused_stdin(input: &mut TestInput) {
    for object in input.objects.extract_if(.., |it| it.name == UNUSED_STDIN) {
        if let (Some(stdin), Ok(bytes)) = (&mut input.stdin, object.bytes.try_into()) {
            let unused = u32::from_ne_bytes(bytes) as usize;
            let used = stdin.contents.len().saturating_sub(unused);
            stdin.contents.truncate(used);
        }
    }
}

fn numbers<const COUNT: usize>(
    words: &mut impl Iterator<Item = Vec<u8>>,
    option: &'static str,
) -> Result<[usize; COUNT], KTestDecodeError> {
    let mut numbers = [0; COUNT];
    for number in &mut numbers {
        let parsed = words
            .next()
            .and_then(|word| str::from_utf8(&word).ok()?.parse::<u32>().ok());
        *number = parsed.ok_or(KTestDecodeError::BadOption(option))? as usize;
    }
    Ok(numbers)
}

struct RemainingObjects(Peekable<vec::IntoIter<SymbolicObject>>);

impl RemainingObjects {
    fn take(&mut self, expected: usize, what: &'static str) -> Result<Vec<u8>, KTestDecodeError> {
        let SymbolicObject { bytes, .. } =
            self.0.next().ok_or(KTestDecodeError::MissingObject(what))?;
        match bytes.len() {
            found if found == expected => Ok(bytes),
            found => Err(KTestDecodeError::WrongSize {
                what,
                expected,
                found,
            }),
        }
    }

    fn argument(&mut self, length: usize) -> Result<Vec<u8>, KTestDecodeError> {
        let mut bytes = self.take(length + 1, "an argument")?;
        // The runtime overwrites the last byte with the terminator.
        bytes.pop();
        Ok(bytes)
    }

    fn argument_count(&mut self, least: usize, most: usize) -> Result<usize, KTestDecodeError> {
        let count = if least == most {
            least
        } else {
            let bytes = self.take(size_of::<u32>(), "the number of arguments")?;
            u32::from_ne_bytes(field(&bytes, 0)) as usize
        };
        if most > 0 && (least..=most).contains(&count) {
            Ok(count)
        } else {
            Err(KTestDecodeError::BadOption("--sym-args"))
        }
    }

    fn file(&mut self, length: usize, what: &'static str) -> Result<InputFile, KTestDecodeError> {
        let contents = self.take(length, what)?;
        let stat = self.take(size_of::<stat64>(), STAT)?;
        Ok(file_with(contents, &stat, what))
    }
}

fn file_with(contents: Vec<u8>, stat: &[u8], what: &str) -> InputFile {
    let mode = u32::from_ne_bytes(field(stat, offset_of!(stat64, st_mode)));
    let links = libc::nlink_t::from_ne_bytes(field(stat, offset_of!(stat64, st_nlink)));
    InputFile {
        contents,
        kind: match mode & libc::S_IFMT {
            libc::S_IFLNK => InputFileKind::Link,
            libc::S_IFDIR => InputFileKind::Directory,
            libc::S_IFCHR => InputFileKind::Terminal,
            libc::S_IFIFO => InputFileKind::Pipe,
            0 if what == STDIN => InputFileKind::Pipe,
            _ => InputFileKind::Regular,
        },
        permissions: mode & 0o777,
        has_second_link: links > 1,
        accessed: i64::from_ne_bytes(field(stat, offset_of!(stat64, st_atime))),
        modified: i64::from_ne_bytes(field(stat, offset_of!(stat64, st_mtime))),
    }
}

/// A field of an object whose size has been checked.
fn field<const BYTES: usize>(object: &[u8], offset: usize) -> [u8; BYTES] {
    std::array::from_fn(|index| object[offset + index])
}
