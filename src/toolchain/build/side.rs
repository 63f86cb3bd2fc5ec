//! One of the two builds, with all that its steps need.

use std::fs;
use std::path::Path;

use super::call::{CompilerCall, Language};
use super::compiler::BuildCompiler;
use super::error::{BuildError, BuildWarning, Result, disk};
use super::folder::BuildFolder;
use super::source::BuildTree;
use super::survey::SourceSurvey;

pub(super) struct BuildSide<'a> {
    pub tree: &'a BuildTree,
    pub survey: &'a SourceSurvey,
    pub folder: &'a BuildFolder,
    pub compiler: BuildCompiler,
    /// The user's, for the project's build or for the compiler.
    pub args: &'a [String],
    pub warn: &'a (dyn Fn(BuildWarning) + Sync),
}

impl BuildSide<'_> {
    pub fn make(&self, call: &CompilerCall) -> Result {
        self.compiler
            .make(call, &|command| self.folder.run(command))
    }

    /// `program` is a path within the build's folder.
    pub fn link(&self, mut words: Vec<String>, language: Language, program: &Path) -> Result {
        let program = self.folder.path.join(program);
        let above = program.with_file_name("");
        fs::create_dir_all(&above).map_err(disk(&above))?;
        words.extend(["-lm", "-o", &program.to_string_lossy()].map(str::to_owned));
        self.make(&CompilerCall::new(&self.folder.path, language, words))
    }

    /// Builds several programs, of which one that fails costs only a warning.
    pub fn each_on_its_own<T>(
        &self,
        programs: impl IntoIterator<Item = T>,
        build: impl Fn(T) -> Result,
    ) -> Result {
        programs.into_iter().try_for_each(|it| match build(it) {
            Err(BuildError::Step(step)) => {
                (self.warn)(BuildWarning::ProgramFailed(step));
                Ok(())
            }
            other => other,
        })
    }
}
