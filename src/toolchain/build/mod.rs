//! Building a program twice: as bitcode for KLEE, and with `--coverage` for measuring.
//!
//! ```text
//! source/      a copy, so that the user's tree is never written to and may change
//! obj-llvm/    the bitcode's build, with its log in obj-llvm.log
//! obj-gcov/    the binary's, with obj-gcov.log
//! tools-*/     each build's compiler scripts, and the functions that it is supplied with
//! ```

mod call;
mod compiler;
mod elf;
mod entries;
mod error;
mod files;
mod folder;
mod includes;
mod linking;
mod links;
mod nondet;
mod program;
mod project;
mod selects;
mod shim;
mod side;
mod source;
mod support;
mod survey;
mod system;
mod system_libraries;

use std::path::{Path, PathBuf};
use std::thread;

use itertools::Itertools;

pub use call::Language;
use compiler::BuildCompiler;
use error::Result;
pub use error::{BuildError, BuildWarning, FailedStep, LinkFault, StepFailure, UnfitInput};
use folder::BuildFolder;
pub use program::BuiltProgram;
pub use shim::{COMPILER_VERB, run_compiler};
use side::BuildSide;
use source::BuildTree;
pub use source::program_name;
pub use support::FUZZ_DRIVER_MARK;
pub use survey::FUZZ_ENTRY;
use survey::SourceSurvey;
use system::BuildSystem;

use super::compilers::Clang;
use crate::sandbox::find_program;

pub struct TargetBuild<'a> {
    /// A folder, an archive of one, or a source file.
    pub source: &'a Path,
    /// A new folder.
    pub out: &'a Path,
    /// Without one, source files give only the binary.
    pub clang: Option<&'a Clang>,
    /// The folder that has `klee/klee.h`.
    pub klee_headers: Option<&'a Path>,
    /// For `configure`, `cmake`, `meson`, `make`, or the compilers.
    pub args: &'a [String],
    /// Told at once of each failure that the build survives.
    pub warn: &'a (dyn Fn(BuildWarning) + Sync),
}

impl TargetBuild<'_> {
    /// Returns every executable that both builds made.
    pub fn run(&self) -> Result<Vec<BuiltProgram>> {
        let tree = BuildTree::open(self.source, self.out, self.args)?;
        let mut survey = SourceSurvey::of(&tree.source)?;
        if let Some(named) = &tree.only_file {
            survey.sources.retain(|(file, _)| file == named);
        }
        let coverage = BuildCompiler::for_coverage()?;
        let system = self.choose_system(&tree, &survey, &coverage)?;
        if let Some(system) = system {
            system.tidy(&tree)?;
        }

        let (name, includes) = (program_name(self.source), self.includes(&survey));
        let build = |folder: &BuildFolder, mut compiler| {
            support::supply(&mut compiler, &survey, &includes, folder)?;
            let side = BuildSide {
                tree: &tree,
                survey: &survey,
                folder,
                compiler,
                args: self.args,
                warn: self.warn,
            };
            match system {
                Some(system) => project::build(&side, system),
                None => files::build(&side, &name),
            }
        };
        let programs = match self.clang {
            Some(clang) => {
                build_both(&tree, coverage, BuildCompiler::for_bitcode(clang), build)?;
                program::gather(&tree, clang, self.warn)?
            }
            None => {
                build(&tree.gcov, coverage)?;
                vec![BuiltProgram::at(Path::new(&name), &tree)]
            }
        };
        tree.finish()?;
        Ok(programs)
    }

    /// The source's most suitable build system, if it has one, provided that its tools are there.
    fn choose_system(
        &self,
        tree: &BuildTree,
        survey: &SourceSurvey,
        compiler: &BuildCompiler,
    ) -> Result<Option<BuildSystem>> {
        let system = BuildSystem::of(&tree.source);
        let mut tools = vec!["ar", "objcopy"];
        // A C project may have C++ in a part that it does not build.
        let languages = survey.sources.iter().map(|(_, language)| *language);
        let needed = match system {
            Some(_) if tree.out.to_string_lossy().contains(char::is_whitespace) => {
                return Err(UnfitInput::OutHasSpace(tree.out.clone()).into());
            }
            Some(system) => {
                tools.extend(system.tools(&tree.source));
                languages.min()
            }
            None => Some(languages.max().ok_or(UnfitInput::NothingToBuild)?),
        };
        tools.retain(|tool| find_program(tool).is_none());
        if needed.is_some_and(|language| !compiler.speaks(language)) {
            tools.push("g++");
        }
        match tools.is_empty() {
            true => Ok(system),
            false => Err(BuildError::MissingTools(
                tools.into_iter().unique().collect(),
            )),
        }
    }

    /// The folders of the headers that come with KLEE and with libFuzzer.
    fn includes(&self, survey: &SourceSurvey) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        match self.klee_headers {
            _ if !survey.uses_klee => {}
            Some(headers) => folders.extend([headers.to_owned(), headers.join("klee")]),
            None => (self.warn)(BuildWarning::NoKleeHeader),
        }
        if survey.has_fuzz_entry() {
            folders.extend(self.clang.and_then(Clang::own_headers));
        }
        folders
    }
}

/// Runs the two builds side by side. The first to fail ends the other.
fn build_both(
    tree: &BuildTree,
    coverage: BuildCompiler,
    bitcode: BuildCompiler,
    build: impl Fn(&BuildFolder, BuildCompiler) -> Result + Sync,
) -> Result {
    let build = |folder, compiler, other: &BuildFolder| {
        build(folder, compiler).inspect_err(|_| other.cancel())
    };
    thread::scope(|scope| {
        let other = scope.spawn(|| build(&tree.llvm, bitcode, &tree.gcov));
        let own = build(&tree.gcov, coverage, &tree.llvm);
        let other = other
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        match own {
            Err(BuildError::Cancelled) => other,
            own => own.and(other),
        }
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    /// The threads start together, and each runs line 6 five million times.
    const THREADED: &str = "#include <pthread.h>
        static pthread_barrier_t start;
        static void *work(void *unused) {
          pthread_barrier_wait(&start);
          for (int i = 0; i < 5000000; i++)
            __asm__ volatile(\"nop\");
          return unused;
        }
        int main(void) {
          pthread_t threads[4];
          pthread_barrier_init(&start, 0, 4);
          for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
          for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
        }\n";

    #[test]
    fn the_threads_of_a_built_target_lose_no_count() {
        let folder = tempfile::tempdir().unwrap();
        let (source, out) = (folder.path().join("work.c"), folder.path().join("out"));
        fs::write(&source, THREADED).unwrap();
        // GCC itself makes the counters atomic for `-pthread`, and not for this.
        let args = ["-lpthread".to_owned()];
        let build = TargetBuild {
            source: &source,
            out: &out,
            clang: None,
            klee_headers: None,
            args: &args,
            warn: &drop,
        };

        let binary = build.run().unwrap().remove(0).binary;

        assert!(Command::new(&binary).status().unwrap().success());
        let gcov = Command::new("gcov")
            .arg("0-work.gcda")
            .current_dir(out.join("obj-gcov"))
            .output()
            .unwrap();
        assert!(gcov.status.success());
        let counts = fs::read_to_string(out.join("obj-gcov/work.c.gcov")).unwrap();
        assert!(counts.contains(" 20000000:    6:"), "{counts}");
    }
}
