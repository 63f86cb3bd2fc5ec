//! A test's objects, turned into the arguments and files that KLEE's POSIX runtime made of them.
//!
//! Like klee-replay, this takes objects by position and checks their sizes. Their names, which
//! differ between KLEE 2 and 3, play no part.

use std::ffi::OsString;
use std::iter::Peekable;
use std::mem::offset_of;
use std::os::unix::ffi::OsStringExt;
use std::vec;

use libc::stat64;

use crate::model::ktest::{KTest, Object};

const SYMBOLIC_STDOUT_BYTES: usize = 1024;
/// One counter each for `read`, `write`, `close`, `ftruncate` and `getcwd`.
const FAILURE_COUNTERS: usize = 5;
/// Files are named by one byte, counting from `A`.
const MOST_FILES: usize = (u8::MAX - b'A') as usize;

/// All that one test gives the target.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Inputs {
    /// Without the program's name.
    pub arguments: Vec<OsString>,
    /// `A`, `B` and so on.
    pub files: Vec<SymbolicFile>,
    pub stdin: Option<SymbolicFile>,
    pub stdout: Option<SymbolicFile>,
    /// The objects that the target made symbolic itself.
    pub harness: Vec<Object>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct SymbolicFile {
    pub contents: Vec<u8>,
    pub kind: FileKind,
    pub permissions: u32,
    pub has_second_link: bool,
    /// Seconds since 1970.
    pub accessed: i64,
    pub modified: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    Regular,
    Link,
    Directory,
    Terminal,
    Pipe,
}

/// Why a well-formed file is no complete test.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum InputError {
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
}

impl Inputs {
    pub fn of(test: KTest) -> Result<Self, InputError> {
        let mut inputs = Self::default();
        let mut objects = Objects(test.objects.into_iter().peekable());
        let mut words = test.arguments.into_iter().skip(1);
        let (mut files, mut stdin_bytes, mut stdout, mut failures) = ([0, 0], 0, false, 0);

        while let Some(word) = words.next() {
            let option = word.strip_prefix(b"--").or(word.strip_prefix(b"-"));
            match option.unwrap_or_default() {
                b"sym-arg" => {
                    let [length] = numbers(&mut words, "--sym-arg")?;
                    inputs.arguments.push(objects.argument(length)?);
                }
                b"sym-args" => {
                    let [least, most, length] = numbers(&mut words, "--sym-args")?;
                    for _ in 0..objects.argument_count(least, most)? {
                        inputs.arguments.push(objects.argument(length)?);
                    }
                }
                b"sym-files" => {
                    files = match numbers(&mut words, "--sym-files")? {
                        given @ [1..=MOST_FILES, 1..=usize::MAX] if files[0] == 0 => given,
                        _ => return Err(InputError::BadOption("--sym-files")),
                    };
                }
                b"sym-stdin" => [stdin_bytes] = numbers(&mut words, "--sym-stdin")?,
                b"sym-stdout" => stdout = true,
                b"max-fail" => [failures] = numbers(&mut words, "--max-fail")?,
                b"fd-fail" => failures = 1,
                b"save-all-writes" => {}
                b"bout-file" => drop(words.next()),
                _ => inputs.arguments.push(argument_from(word)),
            }
        }

        for _ in 0..files[0] {
            inputs.files.push(objects.file(files[1], "a file")?);
        }
        if stdin_bytes > 0 {
            inputs.stdin = Some(objects.file(stdin_bytes, STDIN)?);
        }
        if failures > 0 {
            // No replay can inject them, klee-replay's included.
            for _ in 0..FAILURE_COUNTERS {
                objects.take(size_of::<i32>(), "--max-fail")?;
            }
        }
        if stdout {
            inputs.stdout = Some(objects.file(SYMBOLIC_STDOUT_BYTES, "standard output")?);
        }
        let is_from_klee_2 = objects.0.next_if(|next| next.name == b"model_version");
        if is_from_klee_2.is_none() {
            // KLEE 3's klee-replay takes a mode of 000 for one that the solver left unset.
            let files = inputs
                .files
                .iter_mut()
                .chain(&mut inputs.stdin)
                .chain(&mut inputs.stdout);
            files
                .filter(|file| file.permissions == 0 && file.kind != FileKind::Directory)
                .for_each(|file| file.permissions = 0o644);
        }
        inputs.harness = objects.0.collect();
        Ok(inputs)
    }

    pub fn has_any(&self, kinds: &[FileKind]) -> bool {
        let mut files = self.files.iter().chain(&self.stdin).chain(&self.stdout);
        files.any(|file| kinds.contains(&file.kind))
    }
}

const STDIN: &str = "standard input";

fn numbers<const COUNT: usize>(
    words: &mut impl Iterator<Item = Vec<u8>>,
    option: &'static str,
) -> Result<[usize; COUNT], InputError> {
    let mut numbers = [0; COUNT];
    for number in &mut numbers {
        let parsed = words
            .next()
            .and_then(|word| str::from_utf8(&word).ok()?.parse::<u32>().ok());
        *number = parsed.ok_or(InputError::BadOption(option))? as usize;
    }
    Ok(numbers)
}

fn argument_from(mut bytes: Vec<u8>) -> OsString {
    if let Some(end) = bytes.iter().position(|&byte| byte == 0) {
        bytes.truncate(end);
    }
    // klee-replay reads `A` and any one byte as the file `A`, and the numbers must match its own.
    if let [b'A', _] = bytes[..] {
        bytes.pop();
    }
    OsString::from_vec(bytes)
}

struct Objects(Peekable<vec::IntoIter<Object>>);

impl Objects {
    fn take(&mut self, expected: usize, what: &'static str) -> Result<Vec<u8>, InputError> {
        let Object { bytes, .. } = self.0.next().ok_or(InputError::MissingObject(what))?;
        match bytes.len() {
            found if found == expected => Ok(bytes),
            found => Err(InputError::WrongSize {
                what,
                expected,
                found,
            }),
        }
    }

    fn argument(&mut self, length: usize) -> Result<OsString, InputError> {
        let mut bytes = self.take(length + 1, "an argument")?;
        // The runtime overwrites the last byte with the terminator.
        bytes.pop();
        Ok(argument_from(bytes))
    }

    fn argument_count(&mut self, least: usize, most: usize) -> Result<usize, InputError> {
        let count = if least == most {
            least
        } else {
            let bytes = self.take(size_of::<u32>(), "the number of arguments")?;
            u32::from_ne_bytes(field(&bytes, 0)) as usize
        };
        if most > 0 && (least..=most).contains(&count) {
            Ok(count)
        } else {
            Err(InputError::BadOption("--sym-args"))
        }
    }

    fn file(&mut self, length: usize, what: &'static str) -> Result<SymbolicFile, InputError> {
        let contents = self.take(length, what)?;
        let stat = self.take(size_of::<stat64>(), "a file's stat")?;
        let mode = u32::from_ne_bytes(field(&stat, offset_of!(stat64, st_mode)));
        let links = libc::nlink_t::from_ne_bytes(field(&stat, offset_of!(stat64, st_nlink)));
        Ok(SymbolicFile {
            contents,
            kind: match mode & libc::S_IFMT {
                libc::S_IFLNK => FileKind::Link,
                libc::S_IFDIR => FileKind::Directory,
                libc::S_IFCHR => FileKind::Terminal,
                libc::S_IFIFO => FileKind::Pipe,
                0 if what == STDIN => FileKind::Pipe,
                _ => FileKind::Regular,
            },
            permissions: mode & 0o777,
            has_second_link: links > 1,
            accessed: i64::from_ne_bytes(field(&stat, offset_of!(stat64, st_atime))),
            modified: i64::from_ne_bytes(field(&stat, offset_of!(stat64, st_mtime))),
        })
    }
}

/// A field of an object whose size has been checked.
fn field<const BYTES: usize>(object: &[u8], offset: usize) -> [u8; BYTES] {
    std::array::from_fn(|index| object[offset + index])
}

#[cfg(test)]
mod tests;
