//! What a harness, a fuzz entry point or a verification task expects its tool to supply.
//!
//! It is linked statically and is not measured, so the binary needs no library beside it and has
//! only the user's branches.

use std::fs;
use std::path::{Path, PathBuf};

use super::call::{CompilerCall, Language};
use super::compiler::{BuildCompiler, TargetForm, make_archive};
use super::error::{Result, disk};
use super::folder::BuildFolder;
use super::survey::SourceSurvey;

/// A function that only the driver of a fuzz entry point has.
pub const FUZZ_DRIVER_MARK: &str = "kleetune_fuzz_size";

struct SupportFile {
    name: &'static str,
    text: &'static str,
    /// KLEE has its own in place of the others.
    runs_in_klee: bool,
}

const FUZZ_DRIVER: SupportFile = SupportFile {
    name: "kleetune_fuzz.c",
    text: include_str!("support/kleetune_fuzz.c"),
    runs_in_klee: true,
};
const VERIFIER: SupportFile = SupportFile {
    name: "kleetune_verifier.c",
    text: include_str!("support/kleetune_verifier.c"),
    runs_in_klee: true,
};
const REPLAY: SupportFile = SupportFile {
    name: "kleetune_replay.c",
    text: include_str!("support/kleetune_replay.c"),
    runs_in_klee: false,
};

const STRING_HEADER: &str = include_str!("support/kleetune_string.h");

/// Builds what the source needs, and has `compiler` link it and find the headers in `includes`.
pub(super) fn supply(
    compiler: &mut BuildCompiler,
    survey: &SourceSurvey,
    includes: &[PathBuf],
    folder: &BuildFolder,
) -> Result {
    let files = [
        (&FUZZ_DRIVER, survey.has_fuzz_entry()),
        (&VERIFIER, survey.uses_verifier),
        (
            &REPLAY,
            survey.has_fuzz_entry() || survey.uses_verifier || survey.uses_klee,
        ),
    ];
    let needed = files.into_iter().filter(|(_, is_needed)| *is_needed);
    let objects = needed.map(|(file, _)| file.compile(compiler, folder));
    let objects = objects.collect::<Result<Vec<_>>>()?;
    if !objects.is_empty() {
        let archive = folder.tools.join("support.a");
        make_archive(&archive, &objects, &|command| folder.run(command))?;
        compiler.support = Some(archive);
    }
    let options = includes
        .iter()
        .map(|it| format!("-idirafter{}", it.display()));
    compiler.flags.extend(options);
    let has_cxx = survey.sources.iter().any(|(_, it)| *it == Language::Cxx);
    if has_cxx && compiler.form == TargetForm::Bitcode {
        let header = folder.tools.join("kleetune_string.h");
        fs::write(&header, STRING_HEADER).map_err(disk(&header))?;
        compiler
            .flags
            .extend(["-include".to_owned(), header.display().to_string()]);
    }
    Ok(())
}

/// The object with the driver's `main`, once it has been supplied.
pub(super) fn fuzz_driver(folder: &BuildFolder) -> PathBuf {
    FUZZ_DRIVER.object(&folder.tools)
}

impl SupportFile {
    fn object(&self, folder: &Path) -> PathBuf {
        folder.join(self.name).with_extension("o")
    }

    fn compile(&self, compiler: &BuildCompiler, folder: &BuildFolder) -> Result<PathBuf> {
        let source = folder.tools.join(self.name);
        fs::write(&source, self.text).map_err(disk(&source))?;
        let words = ["-std=gnu11", "-g", "-fPIC", "-c", self.name].map(str::to_owned);
        if self.runs_in_klee && compiler.form == TargetForm::Bitcode {
            let words = [&words[..], &["-DKLEETUNE_BITCODE".to_owned()]].concat();
            let call = CompilerCall::new(&folder.tools, Language::C, words);
            compiler.make(&call, &|command| folder.run(command))?;
        } else {
            folder.run(compiler.plain(Language::C, &folder.tools).args(words))?;
        }
        Ok(self.object(&folder.tools))
    }
}
