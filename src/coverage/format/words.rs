//! What notes and counters have in common: a header, then tagged records of 32-bit words.

use serde::{Deserialize, Serialize};

use super::FormatError;

pub const NOTES_MAGIC: u32 = u32::from_be_bytes(*b"gcno");
pub const COUNTERS_MAGIC: u32 = u32::from_be_bytes(*b"gcda");
pub const FUNCTION_TAG: u32 = 0x0100_0000;

/// The GCC release whose layout a file has, spelt `408*` for 4.8 and `B22*` for 12.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version(pub u32);

impl Version {
    /// The major and the minor number.
    fn release(self) -> (u8, u8) {
        let digit = |character: u8| character.wrapping_sub(b'0').min(9);
        match self.0.to_be_bytes() {
            [tens @ b'A'..=b'Y', units, minor, _] => {
                ((tens - b'A') * 10 + digit(units), digit(minor))
            }
            [major, tens, units, _] => (digit(major), digit(tens) * 10 + digit(units)),
        }
    }

    pub fn major(self) -> u8 {
        self.release().0
    }

    pub fn is_known(self) -> bool {
        let [first, second, third, _] = self.0.to_be_bytes();
        let well_spelt = matches!(first, b'4'..=b'6' | b'A' | b'B')
            && second.is_ascii_digit()
            && third.is_ascii_digit();
        well_spelt && ((4, 8)..(17, 0)).contains(&self.release())
    }

    /// Lengths count words up to GCC 11, and bytes since.
    pub fn bytes_in(self, length: u32) -> usize {
        (length as usize).saturating_mul(if self.major() >= 12 { 1 } else { 4 })
    }
}

/// The first words of a file, which every version has. They tie counters to their notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub version: Version,
    /// Differs from one compilation to the next.
    pub stamp: u32,
}

impl Header {
    pub fn of_notes(bytes: &[u8]) -> Result<Self, FormatError> {
        WordReader::open(bytes, NOTES_MAGIC).map(|(header, _)| header)
    }

    /// Checks all that can be checked of counters in any format.
    pub fn check_counters(self, bytes: &[u8]) -> Result<(), FormatError> {
        self.open_counters(bytes).map(drop)
    }

    pub(super) fn open_counters(self, bytes: &[u8]) -> Result<WordReader<'_>, FormatError> {
        let (header, words) = WordReader::open(bytes, COUNTERS_MAGIC)?;
        if header.version != self.version {
            Err(FormatError::OtherBuild("the compiler differs"))
        } else if header.stamp != self.stamp {
            Err(FormatError::OtherBuild("the stamp differs"))
        } else if !words.rest().ends_with(&[0; 4]) {
            Err(FormatError::Truncated)
        } else {
            Ok(words)
        }
    }
}

/// A cursor over a file or one of its records, in the byte order of this machine.
pub struct WordReader<'a> {
    rest: &'a [u8],
    version: Version,
}

impl<'a> WordReader<'a> {
    pub fn open(bytes: &'a [u8], magic: u32) -> Result<(Header, Self), FormatError> {
        let mut words = Self {
            rest: bytes,
            version: Version(0),
        };
        if words.word()? != magic {
            return Err(FormatError::Corrupt("it does not begin as gcov's files do"));
        }
        words.version = Version(words.word()?);
        let header = Header {
            version: words.version,
            stamp: words.word()?,
        };
        if header.version.major() >= 12 {
            let _object_checksum = words.word()?;
        }
        Ok((header, words))
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn word(&mut self) -> Result<u32, FormatError> {
        let (word, rest) = self
            .rest
            .split_first_chunk()
            .ok_or(FormatError::Truncated)?;
        self.rest = rest;
        Ok(u32::from_ne_bytes(*word))
    }

    /// Splits off as much as a length word announces.
    pub fn take(&mut self, length: u32) -> Result<Self, FormatError> {
        let (taken, rest) = self
            .rest
            .split_at_checked(self.version.bytes_in(length))
            .ok_or(FormatError::Truncated)?;
        self.rest = rest;
        Ok(Self {
            rest: taken,
            version: self.version,
        })
    }

    /// A length, and then that much.
    pub fn record(&mut self) -> Result<Self, FormatError> {
        let length = self.word()?;
        self.take(length)
    }

    pub fn string(&mut self) -> Result<&'a [u8], FormatError> {
        let padded = self.record()?.rest;
        Ok(padded.split(|&byte| byte == 0).next().unwrap_or_default())
    }

    /// Checks what follows a tag of zero: nothing from GCC, and a length of zero from clang.
    pub fn end(self) -> Result<(), FormatError> {
        match self.rest {
            [] | [0, 0, 0, 0] => Ok(()),
            _ => Err(FormatError::Corrupt("it goes on after its end")),
        }
    }
}
