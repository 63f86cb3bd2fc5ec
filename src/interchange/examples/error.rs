//! The limits on examples, and why some cannot be taken.

use std::io;
use std::path::PathBuf;

use crate::model::ktest::KTestEncodeError;
use crate::replay::TestFileError;

/// Every replay and every seeded trial gets a copy.
pub(super) const MOST_EXAMPLE_BYTES: usize = 16 << 20;
pub(super) const MOST_FILES_OF_AN_EXAMPLE: usize = 1000;
/// What is added at once is held in memory, and stored in one transaction.
pub const MOST_UPLOAD_BYTES: usize = 128 << 20;
pub(super) const MOST_EXAMPLES_AT_ONCE: usize = 10_000;

#[derive(Debug, thiserror::Error)]
pub enum ExampleError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{0} has over {most} MiB, the limit for one example", most = MOST_EXAMPLE_BYTES >> 20)]
    TooLarge(String),
    #[error("{0} has over {MOST_FILES_OF_AN_EXAMPLE} files, the limit for one example")]
    TooManyFiles(String),
    #[error(
        "these are over {MOST_EXAMPLES_AT_ONCE} examples or {} MiB, the limit for one addition; \
         add them in parts",
        MOST_UPLOAD_BYTES >> 20
    )]
    TooMuchAtOnce,
    #[error("{} holds no {what}", path.display())]
    EmptyFolder { path: PathBuf, what: &'static str },
    #[error("{name} is no test of KLEE's: {cause}")]
    NotAKTest { name: String, cause: TestFileError },
    #[error("{name} cannot be an example: {cause}")]
    Impossible {
        name: String,
        cause: KTestEncodeError,
    },
    #[error("{name} cannot be run: {reason}")]
    NotRun { name: String, reason: String },
    #[error("two of the example's files are named {0}")]
    NamedTwice(String),
    #[error("a .ktest file has its own arguments and standard input, so give no others with it")]
    KTestWithMore,
    #[error("@@ stands for each file of a folder, and no folder is given")]
    PlaceholderWithoutFolder,
    #[error(
        "each file would be standard input, which is given already; put @@ among the arguments"
    )]
    StdinTwice,
    #[error("the arguments have a quote that is not closed")]
    OpenQuote,
}
