//! What can go wrong in preparing a meter, and in reading one test's counters.

use std::io;
use std::path::{Path, PathBuf};

use crate::coverage::format::FormatError;
use crate::coverage::gcov::GcovError;

/// The target cannot be measured at all.
#[derive(Debug, thiserror::Error)]
pub enum MeterError {
    #[error("cannot {action} {path}: {cause}")]
    Io {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
    #[error(
        "{0} is a script, perhaps libtool's wrapper; name the program itself, built with \
         --coverage and configured with --disable-shared"
    )]
    Script(PathBuf),
    #[error(
        "{0} was not built for coverage; compile and link it with `-g -O0 --coverage`, \
         as `kleetune prepare` does"
    )]
    NotInstrumented(PathBuf),
    #[error(
        "{binary} needs the notes {notes}, which are neither there nor near the binary; keep the \
         .gcno files with the build, or rebuild it with --coverage and without -fprofile-dir"
    )]
    MissingNotes { binary: PathBuf, notes: PathBuf },
    #[error("the notes {notes} are of another compilation than {binary}; rebuild the target")]
    StaleNotes { binary: PathBuf, notes: PathBuf },
    #[error("cannot use the notes {notes}: {cause}; rebuild the target")]
    BadNotes { notes: PathBuf, cause: FormatError },
    #[error(
        "two objects of {0} write their counters to one file, or above the root; rebuild it with \
         a plain name of its own for each object"
    )]
    Inseparable(PathBuf),
    #[error("the notes {notes} are in a format that only gcov can read, but {cause}")]
    NoFallback { notes: PathBuf, cause: GcovError },
    #[error("{0} is damaged, or was saved by another version of kleetune; delete it and run again")]
    BadSave(PathBuf),
}

impl MeterError {
    pub(super) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            action,
            path: path.to_owned(),
            cause,
        }
    }
}

/// One test cannot be measured.
#[derive(Debug, thiserror::Error)]
pub enum CounterError {
    #[error("cannot use the counters {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("cannot use the counters {path}: {cause}")]
    Invalid { path: PathBuf, cause: FormatError },
    #[error("the counters {0} are missing while others are there; the target was cut off")]
    Incomplete(PathBuf),
    #[error(transparent)]
    Notes(#[from] MeterError),
    #[error(transparent)]
    Gcov(#[from] GcovError),
    #[error(
        "gcov and kleetune list different branches at {file}:{line}; check that gcov matches the \
         compiler, and if it does, report this as a bug in kleetune"
    )]
    Disagreement { file: String, line: u32 },
}
