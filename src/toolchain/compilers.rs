//! The compilers that build a target: a clang that matches KLEE, and what wraps it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::command::ask;
use crate::klee::{major, version_after};
use crate::sandbox::find_program;

const ANSWER_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum CompilerError {
    #[error(
        "KLEE uses LLVM {0}, and no clang {0} is on PATH; install it (clang-{0} and llvm-{0} on \
         Debian and Ubuntu), or give --clang"
    )]
    NoMatchingClang(u32),
    #[error("{} does not answer as clang does; name clang's executable", .0.display())]
    NotClang(PathBuf),
    #[error("there is no llvm-link beside {}; install LLVM's tools", .0.display())]
    NoLinker(PathBuf),
    #[error(
        "building bitcode with a project's own build needs wllvm or gllvm; `pipx install wllvm` \
         needs no root"
    )]
    NoWrapper,
    #[error("there is no C compiler on PATH; install gcc")]
    NoNativeCompiler,
}

/// A clang, with LLVM's tools beside it.
#[derive(Clone, Debug)]
pub struct Clang {
    pub path: PathBuf,
    pub version: String,
}

impl Clang {
    /// The clang of this LLVM's major version, with the linker that building bitcode needs.
    pub fn matching(llvm_version: &str) -> Result<Self, CompilerError> {
        let wanted = major(llvm_version).unwrap_or_default();
        let names = [
            format!("clang-{wanted}"),
            format!("/usr/lib/llvm-{wanted}/bin/clang"),
            "clang".to_owned(),
        ];
        let clang = names
            .iter()
            .flat_map(|name| Self::at(Path::new(name)))
            .find(|clang| major(&clang.version) == Some(wanted))
            .ok_or(CompilerError::NoMatchingClang(wanted))?;
        clang.linker()?;
        Ok(clang)
    }

    pub fn at(name: &Path) -> Result<Self, CompilerError> {
        let found = || {
            // Distributions link `clang-14` to a folder in which no tool has a suffix.
            let path = find_program(name)?.canonicalize().ok()?;
            let version = version_after(&version_line(&path)?, "clang version ")?.to_owned();
            Some(Self { path, version })
        };
        found().ok_or_else(|| CompilerError::NotClang(name.to_owned()))
    }

    pub fn linker(&self) -> Result<PathBuf, CompilerError> {
        let suffixed = format!("llvm-link-{}", major(&self.version).unwrap_or_default());
        find_program(self.path.with_file_name("llvm-link"))
            .or_else(|| find_program(suffixed))
            .ok_or_else(|| CompilerError::NoLinker(self.path.clone()))
    }
}

/// wllvm or gllvm, which keep each object's bitcode while a project builds as usual.
#[derive(Clone, Debug)]
pub struct BitcodeWrapper {
    pub compiler: PathBuf,
    pub extractor: PathBuf,
}

impl BitcodeWrapper {
    pub fn find() -> Result<Self, CompilerError> {
        [("gclang", "get-bc"), ("wllvm", "extract-bc")]
            .into_iter()
            .find_map(|(compiler, extractor)| {
                Some(Self {
                    compiler: find_program(compiler)?,
                    extractor: find_program(extractor)?,
                })
            })
            .ok_or(CompilerError::NoWrapper)
    }
}

/// The compiler of the binary that is measured.
pub fn native_compiler() -> Result<PathBuf, CompilerError> {
    ["gcc", "cc", "clang"]
        .into_iter()
        .find_map(find_program)
        .ok_or(CompilerError::NoNativeCompiler)
}

/// The first line that a tool prints for `--version`.
pub fn version_line(program: &Path) -> Option<String> {
    let answer = ask(Command::new(program).arg("--version"), ANSWER_LIMIT).ok()?;
    let line = answer
        .text
        .lines()
        .next()
        .filter(|_| answer.status.success())?;
    Some(line.trim().to_owned())
}

pub(super) fn accepts_flag(compiler: &Path, flag: &str) -> bool {
    let mut command = Command::new(compiler);
    command.args([flag, "-E", "-x", "c", "/dev/null"]);
    ask(&mut command, ANSWER_LIMIT).is_ok_and(|answer| answer.status.success())
}
