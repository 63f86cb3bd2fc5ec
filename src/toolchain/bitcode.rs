//! Just enough of LLVM's bitstream format to tell who wrote a file, and whether it is whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

const MAGIC: &[u8] = b"BC\xC0\xDE";
/// Darwin's toolchains put a header of five words before the magic.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";
const WRAPPER_BYTES: usize = 20;

const MODULE_BLOCK: u64 = 8;
const IDENTIFICATION_BLOCK: u64 = 13;

const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATED_RECORD: u64 = 4;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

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

/// Checks that `path` is whole bitcode, from whichever LLVM.
pub fn check_is_bitcode(path: &Path) -> Result<(), BitcodeError> {
    llvm_version(path).map(drop)
}

/// The version of the LLVM that wrote `path`. Vendors' and very old ones do not give it.
pub(super) fn llvm_version(path: &Path) -> Result<Option<String>, BitcodeError> {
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
    let mut stream = Bits::new(stream);
    let mut producer = None;
    loop {
        match stream.block() {
            Some(block) if block.id == MODULE_BLOCK => break,
            Some(block) if block.id == IDENTIFICATION_BLOCK => producer = block.producer(),
            Some(_) => {}
            None => return Err(BitcodeError::Damaged { path }),
        }
    }
    Ok(producer.and_then(|producer| Some(producer.strip_prefix("LLVM")?.to_owned())))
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

/// A block at the top level of a stream.
struct Block<'a> {
    id: u64,
    /// The width of the number that opens each of its entries.
    entry_width: u64,
    body: Bits<'a>,
}

impl Block<'_> {
    /// The text of an identification block's first record, in either form that LLVM writes.
    fn producer(mut self) -> Option<String> {
        let body = &mut self.body;
        loop {
            match body.fixed(self.entry_width)? {
                DEFINE_ABBREVIATION => body.skip_abbreviation()?,
                PLAIN_RECORD => {
                    let _code = body.variable(6)?;
                    return (0..body.variable(6)?)
                        .map(|_| u8::try_from(body.variable(6)?).ok().map(char::from))
                        .collect();
                }
                FIRST_ABBREVIATED_RECORD => {
                    return (0..body.variable(6)?)
                        .map(|_| Some(char::from(CHAR6[body.fixed(6)? as usize])))
                        .collect();
                }
                _ => return None,
            }
        }
    }
}

/// A reader of bits, lowest first. Every read past the end gives `None`.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    fn fixed(&mut self, width: u64) -> Option<u64> {
        (0..width).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u64::from(bit).checked_shl(place.try_into().ok()?)?)
        })
    }

    /// A number in chunks of `width` bits, the highest of which says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(width as usize - 1) {
            value |= self.fixed(width - 1)? << shift;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
        }
        None
    }

    fn block(&mut self) -> Option<Block<'a>> {
        self.fixed(2).filter(|&entry| entry == ENTER_BLOCK)?;
        let id = self.variable(8)?;
        let entry_width = self.variable(4)?;
        self.position = self.position.next_multiple_of(32);
        let length = usize::try_from(self.fixed(32)? * 4).ok()?;
        let body = self.bytes.get(self.position / 8..)?.get(..length)?;
        self.position += length * 8;
        Some(Block {
            id,
            entry_width,
            body: Bits::new(body),
        })
    }

    fn skip_abbreviation(&mut self) -> Option<()> {
        for _ in 0..self.variable(5)? {
            let is_literal = self.fixed(1)? == 1;
            if is_literal {
                self.variable(8)?;
            } else if matches!(self.fixed(3)?, 1 | 2) {
                // Of the encodings, only the fixed and the variable one have a width.
                self.variable(5)?;
            }
        }
        Some(())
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
        llvm_version(file.path())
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
