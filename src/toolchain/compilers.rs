//! The compilers that build a target: a clang that matches KLEE, and the native ones.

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
            format!("clang-{wanted}.0"),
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

    /// The folder of the headers that come with it, such as `fuzzer/FuzzedDataProvider.h`.
    pub(super) fn own_headers(&self) -> Option<PathBuf> {
        let mut command = Command::new(&self.path);
        let answer = ask(command.arg("-print-resource-dir"), ANSWER_LIMIT).ok()?;
        Some(Path::new(answer.text.trim()).join("include")).filter(|it| it.is_dir())
    }
}

/// The compiler of the binary that is measured.
pub fn native_compiler() -> Result<PathBuf, CompilerError> {
    ["gcc", "cc", "clang"]
        .into_iter()
        .find_map(find_program)
        .ok_or(CompilerError::NoNativeCompiler)
}

/// The C++ compiler that goes with the [`native_compiler`], so that both write one format of notes.
pub(super) fn cxx_compiler_beside(c: &Path) -> Option<PathBuf> {
    let name = match c.file_name()?.to_str()? {
        "gcc" => "g++",
        "clang" => "clang++",
        _ => "c++",
    };
    find_program(c.with_file_name(name)).or_else(|| find_program(name))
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

/// A C++ function's name as its source has it, if `c++filt` is there to tell.
pub fn demangled(symbol: &str) -> String {
    let answer = ask(Command::new("c++filt").args(["-p", symbol]), ANSWER_LIMIT);
    let answer = answer.ok().filter(|answer| answer.status.success());
    answer.map_or_else(|| symbol.to_owned(), |it| it.text.trim().to_owned())
}

pub(super) fn accepts_flag(compiler: &Path, flag: &str) -> bool {
    let mut command = Command::new(compiler);
    command.args([flag, "-E", "-x", "c", "/dev/null"]);
    ask(&mut command, ANSWER_LIMIT).is_ok_and(|answer| answer.status.success())
}
