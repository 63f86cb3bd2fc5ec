//! A test input, turned into the words and objects from which KLEE's POSIX runtime would make it.

use std::ffi::OsString;
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;

use libc::stat64;

use super::KTest;
use super::runtime::{KLEE_2_MARK, RuntimeOption, STDOUT_BYTES, argument_from, file_names};
use crate::model::{InputFile, InputFileKind, SymbolicObject, TestInput};

/// It stands where KLEE writes the bitcode's path. No replay reads it.
const PROGRAM: &[u8] = b"target";

/// Why the format cannot hold a test input.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KTestEncodeError {
    #[error("a replay would cut the argument {0:?} short")]
    Argument(OsString),
    #[error("the files of a .ktest are named A, B and so on, and not {0:?}")]
    FileName(OsString),
    #[error("the files of a .ktest have one size, and are not empty")]
    FileSizes,
    #[error("the standard input of a .ktest is absent or not empty")]
    EmptyStdin,
    #[error("the standard output of a .ktest has {STDOUT_BYTES} bytes")]
    StdoutSize,
}

impl KTest {
    /// The test that [`Self::decode`] turns back into `input`.
    pub fn encode(input: &TestInput) -> Result<Self, KTestEncodeError> {
        let mut test = Self {
            arguments: vec![PROGRAM.into()],
            objects: Vec::new(),
        };
        for argument in &input.arguments {
            test.add_argument(argument)?;
        }
        test.add_named_files(input)?;
        test.add_streams(input)?;
        // Only KLEE 2's form keeps a mode of 000, or a harness's object with the name of its mark.
        if input.all_files().any(|file| file.permissions == 0)
            || input
                .objects
                .iter()
                .any(|object| object.name == KLEE_2_MARK)
        {
            test.add_object(KLEE_2_MARK, 1_u32.to_ne_bytes());
        }
        test.objects.extend_from_slice(&input.objects);
        Ok(test)
    }

    fn add_argument(&mut self, argument: &OsString) -> Result<(), KTestEncodeError> {
        let word = argument.as_bytes();
        if argument_from(word.into()) != *argument {
            return Err(KTestEncodeError::Argument(argument.clone()));
        }
        // The runtime would act on these words, but does not look into a symbolic argument.
        if RuntimeOption::parse(word).is_some() || word == b"--help" {
            self.add_option("--sym-arg", &[word.len()]);
            self.add_object(
                format!("arg{:02}", self.objects.len()),
                [word, b"\0"].concat(),
            );
        } else {
            self.arguments.push(word.into());
        }
        Ok(())
    }

    fn add_named_files(&mut self, input: &TestInput) -> Result<(), KTestEncodeError> {
        let Some(size) = input.files.values().next().map(|file| file.contents.len()) else {
            return Ok(());
        };
        self.add_option("--sym-files", &[input.files.len(), size]);
        let mut names = file_names();
        for (name, file) in &input.files {
            if names.next().as_ref() != Some(name) {
                return Err(KTestEncodeError::FileName(name.clone()));
            }
            if size == 0 || file.contents.len() != size {
                return Err(KTestEncodeError::FileSizes);
            }
            self.add_file(&[name.as_bytes(), b"_data"].concat(), file);
        }
        Ok(())
    }

    fn add_streams(&mut self, input: &TestInput) -> Result<(), KTestEncodeError> {
        if let Some(stdin) = &input.stdin {
            if stdin.contents.is_empty() {
                return Err(KTestEncodeError::EmptyStdin);
            }
            self.add_option("--sym-stdin", &[stdin.contents.len()]);
            self.add_file(b"stdin", stdin);
        }
        if let Some(stdout) = &input.stdout {
            if stdout.contents.len() != STDOUT_BYTES {
                return Err(KTestEncodeError::StdoutSize);
            }
            self.add_option("--sym-stdout", &[]);
            self.add_file(b"stdout", stdout);
        }
        Ok(())
    }

    fn add_option(&mut self, option: &str, numbers: &[usize]) {
        self.arguments.push(option.into());
        self.arguments
            .extend(numbers.iter().map(|number| number.to_string().into()));
    }

    fn add_file(&mut self, name: &[u8], file: &InputFile) {
        self.add_object(name, file.contents.clone());
        self.add_object([name, b"_stat"].concat(), stat_of(file));
    }

    fn add_object(&mut self, name: impl Into<Vec<u8>>, bytes: impl Into<Vec<u8>>) {
        self.objects.push(SymbolicObject {
            name: name.into(),
            bytes: bytes.into(),
        });
    }
}

pub(super) fn stat_of(file: &InputFile) -> Vec<u8> {
    let kind = match file.kind {
        InputFileKind::Regular => libc::S_IFREG,
        InputFileKind::Link => libc::S_IFLNK,
        InputFileKind::Directory => libc::S_IFDIR,
        InputFileKind::Terminal => libc::S_IFCHR,
        InputFileKind::Pipe => libc::S_IFIFO,
    };
    let links = 1 + libc::nlink_t::from(file.has_second_link);
    let mut stat = vec![0; size_of::<stat64>()];
    let mut set =
        |offset: usize, bytes: &[u8]| stat[offset..][..bytes.len()].copy_from_slice(bytes);
    // The runtime assumes that it is not zero.
    set(offset_of!(stat64, st_ino), &1_u64.to_ne_bytes());
    set(
        offset_of!(stat64, st_mode),
        &(kind | file.permissions).to_ne_bytes(),
    );
    set(offset_of!(stat64, st_nlink), &links.to_ne_bytes());
    set(offset_of!(stat64, st_atime), &file.accessed.to_ne_bytes());
    set(offset_of!(stat64, st_mtime), &file.modified.to_ne_bytes());
    stat
}
