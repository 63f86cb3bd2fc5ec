//! Why a target could not be built.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use itertools::Itertools;

use crate::toolchain::compilers::{CompilerError, demangled};

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Unfit(#[from] UnfitInput),
    #[error(transparent)]
    Compiler(#[from] CompilerError),
    #[error("this source needs {}, which PATH lacks; install that first", .0.join(", "))]
    MissingTools(Vec<&'static str>),
    #[error(transparent)]
    Step(FailedStep),
    #[error("`{command}` failed before it had made any executable; see {}", log.display())]
    NothingMade { command: String, log: PathBuf },
    #[error("the other build failed")]
    Cancelled,
    #[error("cannot use {}: {cause}", path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

/// Why the source or the folder that the user named will not do.
#[derive(Debug, thiserror::Error)]
pub enum UnfitInput {
    #[error("{path}: {cause}")]
    MissingSource { path: PathBuf, cause: io::Error },
    #[error("{0}: it is no folder, tar archive, C file or C++ file")]
    UnknownSource(PathBuf),
    #[error("{0} is empty")]
    EmptySource(PathBuf),
    #[error(
        "the source has no configure, CMakeLists.txt, meson.build, Makefile, C file or C++ file"
    )]
    NothingToBuild,
    #[error(
        "the build in {0} made no executable with the compiler in CC; name the right target after \
         `--`, or give a library a harness or a libFuzzer entry point"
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
    #[error(
        "{link}: this link leaves the source for {target}, which cannot be copied because {fault}; \
         remove the link, or replace it with what the build needs"
    )]
    Link {
        link: PathBuf,
        target: PathBuf,
        fault: LinkFault,
    },
}

/// The most that is copied in place of all the links that leave a source.
pub(super) const MOST_LINKED_MIB: u64 = 256;

/// Why a copy cannot take the place of a link.
#[derive(Debug, thiserror::Error)]
pub enum LinkFault {
    #[error("the source or the builds are in it")]
    HoldsSource,
    #[error("it is neither a file nor a folder")]
    Special,
    #[error("such links lead to more than {MOST_LINKED_MIB} MiB")]
    TooLarge,
}

/// What went wrong in a build that goes on.
#[derive(Debug, thiserror::Error)]
pub enum BuildWarning {
    #[error("{0}\nThe build goes on with what does not depend on that step.")]
    PartFailed(FailedStep),
    #[error("one program is left out, because {0}")]
    ProgramFailed(FailedStep),
    #[error(
        "the source uses KLEE's functions, and there is no include/klee/klee.h beside KLEE; if the \
         build misses it, name its `include` folder in CPATH"
    )]
    NoKleeHeader,
    #[error(
        "{program} may not behave as in your own build: its shared libraries are linked into it, so \
         all of it uses the first of several definitions of `{}`, though a library hides its own; if \
         they differ, rename them or make them static",
        names.iter().map(|name| demangled(name)).join("`, `")
    )]
    MergedNames {
        program: PathBuf,
        names: Vec<String>,
    },
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("`{command}` failed ({cause}); {} ends:\n{tail}", log.display())]
pub struct FailedStep {
    pub(super) command: String,
    pub(super) cause: StepFailure,
    pub(super) log: PathBuf,
    pub(super) tail: String,
}

/// How one command of a build failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StepFailure {
    #[error("{0}")]
    Status(ExitStatus),
    #[error("{0}; is it installed?")]
    NotStarted(io::ErrorKind),
}

pub(super) type Result<T = ()> = std::result::Result<T, BuildError>;

pub(super) fn disk(path: &Path) -> impl FnOnce(io::Error) -> BuildError {
    move |cause| BuildError::Disk {
        path: path.to_owned(),
        cause,
    }
}
