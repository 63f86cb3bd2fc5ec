//! The scripts that a project's build runs as its compilers, and what they run: a hidden verb.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, iter};

use super::call::{CallProduct, CompilerCall, Language};
use super::compiler::BuildCompiler;
use super::error::{Result, disk};
use super::folder::BuildFolder;
use crate::sandbox::own_executable;
use crate::toolchain::shell_words;

pub const COMPILER_VERB: &str = "compiler";

/// Set while a project only tests its compiler.
pub(super) const CONFIGURING: &str = "KLEETUNE_CONFIGURING";

const SETTINGS: &str = "compiler.json";
/// One line for each call that made something.
const JOURNAL: &str = "calls.jsonl";

/// A Makefile may name its compiler outright.
const NAMES: [(Language, &str, [&str; 3]); 2] = [
    (Language::C, "c", ["cc", "gcc", "clang"]),
    (Language::Cxx, "cxx", ["c++", "g++", "clang++"]),
];

/// A folder of scripts that comes first on a build's `PATH`.
pub(super) struct CompilerShims {
    folder: PathBuf,
    has_cxx: bool,
}

impl CompilerShims {
    pub fn write(build: &BuildFolder, compiler: &BuildCompiler) -> Result<Self> {
        let folder = build.tools.clone();
        let write = || -> io::Result<()> {
            fs::write(folder.join(SETTINGS), serde_json::to_vec(compiler)?)?;
            let (kleetune, place) = (own_executable()?, folder.to_string_lossy());
            for (_, language, names) in NAMES.iter().filter(|it| compiler.speaks(it.0)) {
                let words = [&kleetune.to_string_lossy(), COMPILER_VERB, &place, language];
                let line = format!("exec {} -- \"$@\"", shell_words(&words));
                for name in names {
                    write_script(&folder.join(name), &line)?;
                }
            }
            // Bugs are named from debugging information.
            write_script(&folder.join("strip"), "exit 0")
        };
        write().map_err(disk(&folder))?;
        let has_cxx = compiler.speaks(Language::Cxx);
        Ok(Self { folder, has_cxx })
    }

    /// `CC` and `CXX`, with their values.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, PathBuf)> {
        let cxx = self.has_cxx.then(|| ("CXX", self.folder.join("c++")));
        iter::once(("CC", self.folder.join("cc"))).chain(cxx)
    }

    pub fn offer_to(&self, command: &mut Command) {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = iter::once(self.folder.clone()).chain(env::split_paths(&path));
        command.env("PATH", env::join_paths(folders).unwrap_or(path.clone()));
        command.envs(self.variables());
    }

    /// The calls that have made something, in an order that does not depend on `make -j`.
    pub fn calls(&self) -> Vec<CompilerCall> {
        let journal = fs::read_to_string(self.folder.join(JOURNAL)).unwrap_or_default();
        let mut lines: Vec<&str> = journal.lines().collect();
        lines.sort_unstable();
        lines.dedup();
        lines.into_iter().flat_map(serde_json::from_str).collect()
    }
}

fn write_script(path: &Path, line: &str) -> io::Result<()> {
    let mut options = File::options();
    let mut file = options
        .write(true)
        .create_new(true)
        .mode(0o755)
        .open(path)?;
    write!(file, "#!/bin/sh\n{line}\n")
}

/// What a script in `folder` does. If the real compiler fails, this process exits as it did.
pub fn run_compiler(folder: &Path, language: Language, words: &[String]) -> io::Result<()> {
    let compiler: BuildCompiler = serde_json::from_slice(&fs::read(folder.join(SETTINGS))?)?;
    let call = CompilerCall::new(&env::current_dir()?, language, words.to_vec());
    // The real compiler may be a wrapper such as ccache, which would find the script again.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).filter(|it| it != folder));
    let path = path.map_err(io::Error::other)?;
    let run = |command: &mut Command| {
        let status = command.env("PATH", &path).status();
        match status.map_err(disk(command.get_program().as_ref()))?.code() {
            Some(0) => Ok(()),
            code => process::exit(code.unwrap_or(1)),
        }
    };
    if env::var_os(CONFIGURING).is_some() {
        return compiler.answer(&call, &run).map_err(io::Error::other);
    }
    compiler.make(&call, &run).map_err(io::Error::other)?;
    if call.product() == CallProduct::Answer {
        return Ok(());
    }
    let mut options = File::options();
    let mut journal = options
        .create(true)
        .append(true)
        .open(folder.join(JOURNAL))?;
    journal.write_all((serde_json::to_string(&call)? + "\n").as_bytes())
}
