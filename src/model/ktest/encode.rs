//! A test input, turned into the words and objects from which KLEE's POSIX runtime would make it.

use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;

use libc::stat64;

use super::KTest;
use super::extension::{ExtensionObject, StockParts, is_reserved};
use super::runtime::{KLEE_2_MARK, RuntimeOption};
use crate::model::{InputFile, InputFileKind, SymbolicObject, TestInput, TestInputError};

/// It stands where KLEE writes the bitcode's path. No replay reads it.
const PROGRAM: &[u8] = b"target";

/// Why a test input cannot be stored.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KTestEncodeError {
    #[error(transparent)]
    Impossible(#[from] TestInputError),
    #[error("the name of its object {0:?} is kleetune's own")]
    ReservedName(String),
}

impl KTest {
    /// The test that [`Self::decode`] turns back into `input`, if a program can be given that at
    /// all. What KLEE's runtime has a form for gets that form.
    pub fn encode(input: &TestInput) -> Result<Self, KTestEncodeError> {
        input.check()?;
        if let Some(object) = input.objects.iter().find(|it| is_reserved(&it.name)) {
            let name = String::from_utf8_lossy(&object.name).into();
            return Err(KTestEncodeError::ReservedName(name));
        }
        let mut test = Self {
            arguments: vec![PROGRAM.into()],
            objects: Vec::new(),
        };
        let stock = StockParts::of(input);
        for argument in &input.arguments {
            test.add_argument(argument.as_bytes());
        }
        test.add_stock_files(input, &stock);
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
        test.add_extensions(input, &stock);
        Ok(test)
    }

    fn add_argument(&mut self, word: &[u8]) {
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
    }

    fn add_stock_files(&mut self, input: &TestInput, stock: &StockParts) {
        if let Some(first) = input.files.values().next().filter(|_| stock.files) {
            self.add_option("--sym-files", &[input.files.len(), first.contents.len()]);
            for (name, file) in &input.files {
                self.add_file(&[name.as_bytes(), b"_data"].concat(), file);
            }
        }
        if let Some(stdin) = input.stdin.as_ref().filter(|_| stock.stdin) {
            self.add_option("--sym-stdin", &[stdin.contents.len()]);
            self.add_file(b"stdin", stdin);
        }
        if let Some(stdout) = input.stdout.as_ref().filter(|_| stock.stdout) {
            self.add_option("--sym-stdout", &[]);
            self.add_file(b"stdout", stdout);
        }
    }

    fn add_extensions(&mut self, input: &TestInput, stock: &StockParts) {
        if !stock.arguments {
            self.add_object(ExtensionObject::WholeArguments.name(), []);
        }
        let mut add = |role: ExtensionObject, file: &InputFile| {
            self.add_object(role.name(), [&file.contents[..], &stat_of(file)].concat());
        };
        for (name, file) in input.files.iter().filter(|_| !stock.files) {
            add(ExtensionObject::File(name.clone()), file);
        }
        if let Some(stdin) = input.stdin.as_ref().filter(|_| !stock.stdin) {
            add(ExtensionObject::Stdin, stdin);
        }
        if let Some(stdout) = input.stdout.as_ref().filter(|_| !stock.stdout) {
            add(ExtensionObject::Stdout, stdout);
        }
    }

    /// The same test, marked as one that no trial's KLEE wrote, as [`Self::encode`] marks its own.
    pub fn into_brought(mut self) -> Self {
        self.arguments
            .splice(..self.arguments.len().min(1), [PROGRAM.into()]);
        self
    }

    /// Whether it is as a trial's KLEE wrote it, of that trial's symbolic inputs alone.
    pub fn is_klees_own(&self) -> bool {
        self.arguments.first().is_none_or(|first| first != PROGRAM)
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

/// The `stat` of a file that KLEE's runtime holds in memory. A test leaves these fields to the replay.
pub fn runtime_stat(file: &InputFile, inode: u64) -> Vec<u8> {
    const BLOCK: libc::blksize_t = 4096;
    let size = file.contents.len() as u64;
    let mut stat = stat_of(file);
    let mut set =
        |offset: usize, bytes: &[u8]| stat[offset..][..bytes.len()].copy_from_slice(bytes);
    set(offset_of!(stat64, st_ino), &inode.to_ne_bytes());
    set(offset_of!(stat64, st_size), &size.to_ne_bytes());
    set(offset_of!(stat64, st_blksize), &BLOCK.to_ne_bytes());
    set(
        offset_of!(stat64, st_blocks),
        &size.div_ceil(512).to_ne_bytes(),
    );
    stat
}
