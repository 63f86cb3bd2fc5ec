//! Just enough of LLVM's bitcode to tell who wrote a file, whether it is whole, and what it holds.

mod body;
pub mod code;
mod constants;
mod contents;
mod instruction;
mod metadata;
mod module;
mod stream;
mod types;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use contents::MODULE_BLOCK;
pub use contents::{ModuleContents, SymbolBinding};
use stream::{MAGIC, StreamBlock};

/// Darwin's toolchains put a header of five words before the magic.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";
const WRAPPER_BYTES: usize = 20;

const IDENTIFICATION_BLOCK: u64 = 13;

/// Why KLEE could not load a file.
#[derive(Debug, thiserror::Error)]
pub enum BitcodeError {
    #[error("cannot read the bitcode {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is not LLVM bitcode; {way_out}", path.display())]
    NotBitcode {
        path: PathBuf,
        way_out: &'static str,
    },
    #[error("the bitcode {} is cut short or damaged; build it again", path.display())]
    Damaged { path: PathBuf },
    #[error(
        "{} was written by LLVM {written_by}, and this KLEE reads only up to LLVM {klee_reads}; \
         build it again with clang {klee_reads}",
        path.display()
    )]
    NewerLlvm {
        path: PathBuf,
        written_by: String,
        klee_reads: u32,
    },
}

/// A file of whole bitcode, from whichever LLVM.
#[derive(Debug)]
pub struct BitcodeFile {
    /// What follows the magic.
    stream: Vec<u8>,
}

impl BitcodeFile {
    pub fn read(path: &Path) -> Result<Self, BitcodeError> {
        let path = path.to_owned();
        let file = match fs::read(&path) {
            Ok(file) => file,
            Err(cause) => return Err(BitcodeError::Unreadable { path, cause }),
        };
        let unwrapped = match file.get(WRAPPER_BYTES..) {
            Some(rest) if file.starts_with(WRAPPER_MAGIC) => rest,
            _ => &file,
        };
        let Some(stream) = unwrapped.strip_prefix(MAGIC) else {
            let way_out = way_to_bitcode(&file);
            return Err(BitcodeError::NotBitcode { path, way_out });
        };
        let stream = stream.to_vec();
        if !blocks(&stream).any(|block| block.id == MODULE_BLOCK) {
            return Err(BitcodeError::Damaged { path });
        }
        Ok(Self { stream })
    }

    /// The version of the LLVM that wrote it. Vendors' and very old ones do not give it.
    pub fn llvm_version(&self) -> Option<String> {
        let block = blocks(&self.stream).find(|block| block.id == IDENTIFICATION_BLOCK)?;
        let producer = String::from_utf8(block.records().next()?.bytes()).ok()?;
        producer.strip_prefix("LLVM").map(str::to_owned)
    }

    pub fn contents(&self) -> Option<ModuleContents> {
        ModuleContents::of_stream(&self.stream)
    }

    pub fn code(&self) -> Option<code::ModuleCode> {
        module::code_of(&self.stream)
    }

    pub fn lines_of(&self, function: &str) -> Option<BTreeSet<u32>> {
        contents::lines_of(&self.stream, function)
    }

    /// Whether it has a function or a variable of this name, or refers to one.
    pub fn has_symbol(&self, name: &str) -> bool {
        let contents = self.contents().unwrap_or_default();
        contents.symbols.iter().any(|symbol| symbol.name == name)
    }

    /// Whether it has any function or variable, as far as can be told.
    pub fn has_code(&self) -> bool {
        self.contents().is_some_and(|it| !it.symbols.is_empty())
    }

    /// The functions and variables that it needs from elsewhere.
    pub fn imports(&self) -> BTreeSet<String> {
        let contents = self.contents().unwrap_or_default();
        contents
            .names(SymbolBinding::Imported)
            .map(str::to_owned)
            .collect()
    }
}

/// The files that a linker has put one after the other, perhaps with zeros between them.
pub fn split_modules(mut section: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        section = &section[section.iter().position(|&byte| byte != 0)?..];
        let mut rest = section.strip_prefix(MAGIC)?;
        while StreamBlock::take(&mut rest).is_some() {}
        section.split_off(..section.len() - rest.len())
    })
}

/// What one of those files holds, or nothing if that cannot be told.
pub fn contents_of(module: &[u8]) -> ModuleContents {
    let stream = module.strip_prefix(MAGIC);
    stream
        .and_then(ModuleContents::of_stream)
        .unwrap_or_default()
}

fn blocks(mut stream: &[u8]) -> impl Iterator<Item = StreamBlock<'_>> {
    iter::from_fn(move || StreamBlock::take(&mut stream))
}

fn way_to_bitcode(file: &[u8]) -> &'static str {
    if file.starts_with(b"\x7fELF") {
        "it is a native binary: name the .bc file that `extract-bc` or `clang -emit-llvm -c` writes"
    } else if file.starts_with(b"!<arch>") {
        "it is an archive: link its members into one file with `llvm-link`"
    } else if file.starts_with(b"; ModuleID") {
        "it is LLVM's text format: assemble it with `llvm-as`"
    } else {
        "name the .bc file that `extract-bc` or `clang -emit-llvm -c` writes"
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// How clang 14.0.6 opens every file, and then a module block of one word.
    const FROM_CLANG_14: &[u8] =
        b"BC\xC0\xDE\x35\x14\0\0\x05\0\0\0\x62\x0c\x30\x24\x4a\x59\xbe\x66\
        \x8d\xfb\xb4\xaf\x0b\x51\x80\x4c\x01\0\0\0\x21\x0c\0\0\x01\0\0\0\0\0\0\0";

    fn version_of(bytes: &[u8]) -> Result<Option<String>, BitcodeError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        Ok(BitcodeFile::read(file.path())?.llvm_version())
    }

    #[test]
    fn the_writer_is_read_from_the_identification_block() {
        assert_eq!(version_of(FROM_CLANG_14).unwrap().unwrap(), "14.0.6");
    }

    #[test]
    fn bitcode_cut_short_anywhere_is_refused() {
        for length in 0..FROM_CLANG_14.len() {
            assert!(version_of(&FROM_CLANG_14[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn modules_that_a_linker_joined_are_split_again() {
        let joined = [FROM_CLANG_14, FROM_CLANG_14, &[0; 7], FROM_CLANG_14, &[0]].concat();
        assert_eq!(
            split_modules(&joined).collect::<Vec<_>>(),
            [FROM_CLANG_14; 3]
        );
    }

    #[test]
    fn a_native_binary_is_named_as_one() {
        let error = version_of(b"\x7fELF\x02\x01").unwrap_err();
        assert!(error.to_string().contains("native binary"), "{error}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_byte_never_panics(place in 0..FROM_CLANG_14.len(), byte: u8) {
            let mut bytes = FROM_CLANG_14.to_vec();
            bytes[place] = byte;
            let read = version_of(&bytes);
            prop_assert!(place >= MAGIC.len() || bytes == FROM_CLANG_14 || read.is_err());
        }
    }
}
