//! Why a target could not be built.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::toolchain::compilers::CompilerError;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Unfit(#[from] UnfitInput),
    #[error(transparent)]
    Compiler(#[from] CompilerError),
    #[error("`{command}` failed ({cause}); {} ends:\n{tail}", log.display())]
    Step {
        command: String,
        cause: StepFailure,
        log: PathBuf,
        tail: String,
    },
    #[error("cannot use {}: {cause}", path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

/// Why the source or the folder that the user named will not do.
#[derive(Debug, thiserror::Error)]
pub enum UnfitInput {
    #[error("{path}: {cause}")]
    MissingSource { path: PathBuf, cause: io::Error },
    #[error("{0}: it is no folder, tar archive or C file")]
    UnknownSource(PathBuf),
    #[error("{0} is empty")]
    EmptySource(PathBuf),
    #[error("the source has no configure, CMakeLists.txt, Makefile or C file")]
    NothingToBuild,
    #[error(
        "the build in {0} made no executable with the compiler in CC; \
         name the right target after `--`, or write a harness for a library"
    )]
    NoExecutable(PathBuf),
    #[error("{0}: the source is in it; name another folder with --out")]
    OutHoldsSource(PathBuf),
    #[error("{0}: it is within one of the source's folders; name another with --out")]
    OutWithinSource(PathBuf),
    #[error(
        "{0}: it is not empty, and a campaign may use it; delete it, or name another with --out"
    )]
    OutNotEmpty(PathBuf),
    #[error("{0} has a space in it, which make cannot bear; name another folder with --out")]
    OutHasSpace(PathBuf),
}

/// How one command of a build failed.
#[derive(Debug, thiserror::Error)]
pub enum StepFailure {
    #[error("{0}")]
    Status(ExitStatus),
    #[error("{0}; is it installed?")]
    NotStarted(io::Error),
}

pub(super) type Result<T = ()> = std::result::Result<T, BuildError>;

pub(super) fn disk(path: &Path) -> impl FnOnce(io::Error) -> BuildError {
    move |cause| BuildError::Disk {
        path: path.to_owned(),
        cause,
    }
}
