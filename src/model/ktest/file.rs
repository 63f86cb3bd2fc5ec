//! The `.ktest` file: the words that KLEE gave the target, and the bytes of each symbolic object.
//!
//! Every length is checked against the bytes that remain, so a corrupt one allocates nothing.

use crate::model::SymbolicObject;

const MAGIC: &[u8] = b"KTEST";
/// What the format was called before version 3.
const OLD_MAGIC: &[u8] = b"BOUT\n";
const NEWEST_VERSION: u32 = 3;
const MOST_ITEMS: u32 = 1 << 16;

/// One test, as KLEE writes it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KTest {
    /// The bitcode's path and the words after it, with `--sym-*` options unexpanded.
    pub arguments: Vec<Vec<u8>>,
    /// In the order they were made symbolic.
    pub objects: Vec<SymbolicObject>,
}

/// Why a file is not a test.
#[derive(Debug, thiserror::Error)]
pub enum KTestError {
    #[error("it is not a .ktest file")]
    NotAKTest,
    #[error("its format, version {0}, is newer than KLEE 3's; set replay = \"klee-replay\"")]
    UnknownVersion(u32),
    #[error("it ends in the middle of {0}")]
    Truncated(&'static str),
    #[error("it is too large to be a test")]
    TooLarge,
    #[error("it is a patch on another test than its seed")]
    OtherSeed,
}

impl KTest {
    pub fn parse(bytes: &[u8]) -> Result<Self, KTestError> {
        let mut fields = bytes
            .strip_prefix(MAGIC)
            .or_else(|| bytes.strip_prefix(OLD_MAGIC))
            .map(UnreadFields)
            .ok_or(KTestError::NotAKTest)?;
        let version = fields.number("the header")?;
        if version > NEWEST_VERSION {
            return Err(KTestError::UnknownVersion(version));
        }
        let arguments = fields.list("the arguments", |fields| fields.bytes("an argument"))?;
        if version >= 2 {
            // Two counts that KLEE no longer fills in.
            fields.number("the header")?;
            fields.number("the header")?;
        }
        let objects = fields.list("the objects", |fields| {
            Ok(SymbolicObject {
                name: fields.bytes("an object's name")?,
                bytes: fields.bytes("an object")?,
            })
        })?;
        Ok(Self { arguments, objects })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        fn number(file: &mut Vec<u8>, number: usize) {
            file.extend((number as u32).to_be_bytes());
        }
        fn bytes(file: &mut Vec<u8>, bytes: &[u8]) {
            number(file, bytes.len());
            file.extend(bytes);
        }
        let mut file = [MAGIC, &NEWEST_VERSION.to_be_bytes()].concat();
        number(&mut file, self.arguments.len());
        for argument in &self.arguments {
            bytes(&mut file, argument);
        }
        file.extend([0; 8]);
        number(&mut file, self.objects.len());
        for object in &self.objects {
            bytes(&mut file, &object.name);
            bytes(&mut file, &object.bytes);
        }
        file
    }
}

/// The unread rest of a file.
struct UnreadFields<'a>(&'a [u8]);

impl UnreadFields<'_> {
    fn number(&mut self, what: &'static str) -> Result<u32, KTestError> {
        let (number, rest) = self
            .0
            .split_first_chunk()
            .ok_or(KTestError::Truncated(what))?;
        self.0 = rest;
        Ok(u32::from_be_bytes(*number))
    }

    fn bytes(&mut self, what: &'static str) -> Result<Vec<u8>, KTestError> {
        let length = self.number(what)? as usize;
        let bytes = self.0.split_off(..length);
        bytes.map(Vec::from).ok_or(KTestError::Truncated(what))
    }

    fn list<T>(
        &mut self,
        what: &'static str,
        item: impl Fn(&mut Self) -> Result<T, KTestError>,
    ) -> Result<Vec<T>, KTestError> {
        match self.number(what)? {
            count @ ..=MOST_ITEMS => (0..count).map(|_| item(self)).collect(),
            _ => Err(KTestError::TooLarge),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FILE: &[u8] = b"KTEST\0\0\0\x03\0\0\0\x01\0\0\0\x04a.bc\0\0\0\0\0\0\0\0\
        \0\0\0\x01\0\0\0\x01x\0\0\0\x02\x07\xff";

    fn expected() -> KTest {
        KTest {
            arguments: vec![b"a.bc".into()],
            objects: vec![SymbolicObject {
                name: b"x".into(),
                bytes: vec![7, 255],
            }],
        }
    }

    #[test]
    fn reads_and_writes_klees_layout() {
        assert_eq!(KTest::parse(FILE).unwrap(), expected());
        assert_eq!(expected().to_bytes(), FILE);
    }

    #[test]
    fn reads_the_first_version_which_has_a_shorter_header() {
        let file = b"BOUT\n\0\0\0\x01\0\0\0\x01\0\0\0\x04a.bc\
            \0\0\0\x01\0\0\0\x01x\0\0\0\x02\x07\xff";

        assert_eq!(KTest::parse(file).unwrap(), expected());
    }

    #[test]
    fn refuses_a_file_cut_anywhere() {
        for length in 0..FILE.len() {
            assert!(KTest::parse(&FILE[..length]).is_err(), "cut at {length}");
        }
    }

    #[test]
    fn names_what_is_wrong() {
        let error = |file: &[u8]| KTest::parse(file).unwrap_err().to_string();

        assert_eq!(error(b"\x7fELF\x02\x01"), "it is not a .ktest file");
        assert!(error(b"KTEST\0\0\0\x09").contains("version 9"));
        assert!(error(b"KTEST\0\0\0\x03\xff\xff\xff\xff").contains("too large"));
        assert_eq!(
            error(b"KTEST\0\0\0\x03\0\0\0\x01\xff\xff\xff\xffa"),
            "it ends in the middle of an argument"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(3),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_damaged_file_never_yields_more_than_it_holds(
            damage in prop::collection::vec((0..FILE.len(), any::<u8>()), 1..4),
        ) {
            let mut file = FILE.to_vec();
            for (position, byte) in damage {
                file[position] = byte;
            }
            if let Ok(test) = KTest::parse(&file) {
                // Version 1 lacks eight bytes of header.
                prop_assert!(test.to_bytes().len() <= file.len() + 8);
            }
        }
    }
}
