//! Building a program twice: as bitcode for KLEE, and with `--coverage` for measuring.
//!
//! ```text
//! source/      a copy, so that the user's tree is never written to and may change
//! obj-llvm/    the bitcode's build, with its log in obj-llvm.log
//! obj-gcov/    the binary's, with obj-gcov.log
//! ```

mod files;
mod project;
mod side;
mod source;

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use project::System;
use serde::Serialize;
pub use source::program_name;

use super::compilers::{Clang, CompilerError};

/// Optimised enough that KLEE may optimise it, with no pass run and no libc call inlined.
const BITCODE_FLAGS: [&str; 7] = [
    "-g",
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-D__NO_STRING_INLINES",
    "-D_FORTIFY_SOURCE=0",
    "-U__OPTIMIZE__",
];
const COVERAGE_FLAGS: [&str; 3] = ["-g", "-O0", "--coverage"];

pub struct Build<'a> {
    /// A folder, an archive of one, or a C file.
    pub source: &'a Path,
    /// A new folder.
    pub out: &'a Path,
    /// Without one, C files give only the binary.
    pub clang: Option<&'a Clang>,
    /// For `configure`, `cmake`, `make`, or the compilers.
    pub args: &'a [String],
}

#[derive(Clone, Debug, Serialize)]
pub struct Program {
    pub bitcode: PathBuf,
    pub binary: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The source or the folder that the user named will not do.
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Compiler(#[from] CompilerError),
    #[error("`{command}` failed ({cause}); {} ends:\n{tail}", log.display())]
    Step {
        command: String,
        cause: String,
        log: PathBuf,
        tail: String,
    },
    #[error("cannot use {}: {cause}", path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

type Result<T = ()> = std::result::Result<T, BuildError>;

fn disk(path: &Path) -> impl FnOnce(io::Error) -> BuildError {
    move |cause| BuildError::Disk {
        path: path.to_owned(),
        cause,
    }
}

impl Build<'_> {
    /// Returns every executable that the build made.
    pub fn run(&self) -> Result<Vec<Program>> {
        let workshop = source::Workshop::open(self.source, self.out)?;
        let programs = match (System::of(&workshop.source), self.clang) {
            (Some(system), Some(clang)) => project::build(system, &workshop, clang, self.args)?,
            _ => {
                let name = program_name(self.source);
                vec![files::build(&name, &workshop, self.clang, self.args)?]
            }
        };
        workshop.finish()?;
        Ok(programs)
    }
}

/// The plain files under `folder`, relative to it and sorted, less those in hidden folders.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name();
    entries
        .into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_ok(|entry| entry.file_type().is_file())
        .filter_map_ok(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()))
        .map(|file| file.map_err(|error| disk(folder)(error.into())))
        .collect()
}
