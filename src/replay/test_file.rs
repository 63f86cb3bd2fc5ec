//! Reading a test from its file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::model::TestInput;
use crate::model::ktest::{KTest, KTestDecodeError, KTestError};
use std::path::PathBuf;

/// Room for the largest example, and for what a solver adds to it.
const MOST_BYTES: u64 = 32 << 20;

/// The file that the patches among a folder's tests are patches on.
pub const PATCHED_SEED: &str = "seed";

/// Why a file gives no test input.
#[derive(Debug, thiserror::Error)]
pub enum TestFileError {
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error(transparent)]
    Malformed(#[from] KTestError),
    #[error(transparent)]
    Incomplete(#[from] KTestDecodeError),
}

/// The bytes of a test file, unless it is too large or no regular file.
pub fn read_ktest(path: &Path) -> Result<Vec<u8>, TestFileError> {
    // Opening a pipe would wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(KTestError::NotAKTest.into());
    }
    if metadata.len() > MOST_BYTES {
        return Err(KTestError::TooLarge.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The same, but a patch is applied to the seed beside it.
pub(super) fn read_whole_ktest(path: &Path) -> Result<Vec<u8>, TestFileError> {
    let bytes = read_ktest(path)?;
    let Some(patch) = KTest::parse(&bytes).ok().filter(KTest::is_patch) else {
        return Ok(bytes);
    };
    let seed = KTest::parse(&read_ktest(&path.with_file_name(PATCHED_SEED))?)?;
    Ok(patch.applied_to(&seed)?.to_bytes())
}

pub fn input_of(ktest: &[u8]) -> Result<TestInput, TestFileError> {
    Ok(KTest::parse(ktest)?.decode()?)
}

/// The `.ktest` files of a folder, in the order KLEE wrote them.
pub fn tests_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut tests = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "ktest") && path.to_str().is_some() {
            tests.push(path);
        }
    }
    tests.sort_unstable();
    Ok(tests)
}
