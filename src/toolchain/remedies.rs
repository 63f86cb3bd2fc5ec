//! Making a changed copy of the target's bitcode, by the LLVM tools that match KLEE.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use itertools::Itertools;
use tempfile::TempDir;

use super::command::{CommandError, ask};
use super::compilers::Clang;
use super::klee::{Klee, KleeSource};
use super::klee_headers::klee_headers;
use crate::klee::major;
use crate::program::remedies::{ProgramOutline, RemediedModule, RemedyRefusal, SupportCode};
use crate::space::Remedy;

const TOOL_LIMIT: Duration = Duration::from_secs(300);
const MOST_LINES_OF_A_MESSAGE: usize = 12;

/// Why there is no copy of the bitcode with some remedies.
#[derive(Debug, thiserror::Error)]
pub enum RemedyError {
    #[error(
        "changing the bitcode needs clang and llvm-link of LLVM {0}, which KLEE uses; install them (clang-{0} \
         and llvm-{0} on Debian and Ubuntu), or put them on the PATH of kleetune's daemon"
    )]
    NoTools(u32),
    #[error("the demo replays a recording of KLEE, so it has no bitcode to change")]
    Recorded,
    #[error("cannot {remedy}: {cause}")]
    Inapplicable {
        remedy: Box<Remedy>,
        cause: Box<Self>,
    },
    #[error(transparent)]
    Refused(#[from] RemedyRefusal),
    #[error("{tool} says:\n{message}")]
    Rejected { tool: &'static str, message: String },
    #[error("{tool} {cause}")]
    NoAnswer {
        tool: &'static str,
        cause: CommandError,
    },
    #[error("cannot write the changed copy of the bitcode: {0}")]
    Disk(#[from] io::Error),
}

type Result<T> = std::result::Result<T, RemedyError>;

/// The tools that change bitcode for one KLEE. Each method blocks while they run.
pub struct BitcodeEditor {
    clang: PathBuf,
    linker: PathBuf,
    klee_headers: Option<PathBuf>,
    scratch: TempDir,
}

impl BitcodeEditor {
    pub fn for_klee(klee: &Klee) -> Result<Self> {
        let KleeSource::Installed { command, .. } = &klee.source else {
            return Err(RemedyError::Recorded);
        };
        let version = &klee.build.llvm_version;
        let (linker, clang) = Clang::matching(version)
            .and_then(|clang| Ok((clang.linker()?, clang.path)))
            .map_err(|_| RemedyError::NoTools(major(version).unwrap_or_default()))?;
        Ok(Self {
            clang,
            linker,
            klee_headers: klee_headers(command),
            scratch: tempfile::tempdir()?,
        })
    }

    pub fn outline(&self, bitcode: &Path) -> Result<ProgramOutline> {
        Ok(ProgramOutline::of(&self.text_of(bitcode)?))
    }

    /// The content of `bitcode` with the remedies.
    pub fn remedied(&self, bitcode: &Path, remedies: &[&Remedy]) -> Result<Vec<u8>> {
        let mut module = RemediedModule::of(&self.text_of(bitcode)?);
        for remedy in RemediedModule::in_order(remedies) {
            let applied = module.apply(remedy, |code| self.compile(&code));
            applied.map_err(|cause| RemedyError::Inapplicable {
                remedy: Box::new(remedy.clone()),
                cause: Box::new(cause),
            })?;
        }
        self.link(module.into_modules())
    }

    /// The bitcode of a module's text, linked with some C code.
    pub fn with_support(&self, module: String, code: String) -> Result<Vec<u8>> {
        self.link(vec![module, self.compile(&SupportCode::alone(code))?])
    }

    fn link(&self, modules: Vec<String>) -> Result<Vec<u8>> {
        let mut link = Command::new(&self.linker);
        for (number, text) in modules.into_iter().enumerate() {
            let name = format!("{number}.ll");
            fs::write(self.scratch.path().join(&name), text)?;
            link.arg(name);
        }
        self.output_of("llvm-link", &mut link)
    }

    pub fn text_of(&self, bitcode: &Path) -> Result<String> {
        let mut link = Command::new(&self.linker);
        let text = self.output_of("llvm-link", link.arg("-S").arg(bitcode))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// At `-O0` clang marks each function `optnone`, so KLEE's passes keep its branches as they are.
    fn compile(&self, code: &SupportCode) -> Result<String> {
        fs::write(self.scratch.path().join("remedy.c"), &code.text)?;
        let mut clang = Command::new(&self.clang);
        clang.args([
            "-O0",
            "-S",
            "-emit-llvm",
            "-fno-builtin",
            "-fno-stack-protector",
        ]);
        clang.args(["-Wno-everything", "-Werror=implicit-function-declaration"]);
        for folder in &code.header_folders {
            clang.arg("-iquote").arg(folder);
        }
        if let Some(folder) = &self.klee_headers {
            clang.arg("-idirafter").arg(folder);
        }
        let text = self.output_of("clang", clang.arg("remedy.c"))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn output_of(&self, tool: &'static str, command: &mut Command) -> Result<Vec<u8>> {
        command.args(["-o", "output"]).current_dir(&self.scratch);
        let answer =
            ask(command, TOOL_LIMIT).map_err(|cause| RemedyError::NoAnswer { tool, cause })?;
        if !answer.status.success() {
            let message = answer.text.lines().take(MOST_LINES_OF_A_MESSAGE).join("\n");
            return Err(RemedyError::Rejected { tool, message });
        }
        Ok(fs::read(self.scratch.path().join("output"))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::klee::{KleeBuild, KleeOptions};

    #[test]
    fn missing_tools_are_named_with_their_version() {
        let klee = Klee {
            build: KleeBuild::parse("KLEE 9.0\nLLVM version 99.1.0").unwrap(),
            options: KleeOptions::default(),
            source: KleeSource::Installed {
                command: vec!["klee".to_owned()],
                executable_hash: None,
            },
        };
        let message = BitcodeEditor::for_klee(&klee).err().unwrap().to_string();
        assert!(message.contains("clang-99 and llvm-99"), "{message}");
    }
}
