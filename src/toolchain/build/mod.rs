//! Building a program twice: as bitcode for KLEE, and with `--coverage` for measuring.
//!
//! ```text
//! source/      a copy, so that the user's tree is never written to and may change
//! obj-llvm/    the bitcode's build, with its log in obj-llvm.log
//! obj-gcov/    the binary's, with obj-gcov.log
//! ```

mod error;
mod files;
mod folder;
mod program;
mod project;
mod source;

use std::path::Path;

use error::Result;
pub use error::{BuildError, StepFailure, UnfitInput};
pub use program::BuiltProgram;
use project::BuildSystem;
pub use source::program_name;

use super::compilers::Clang;

pub struct TargetBuild<'a> {
    /// A folder, an archive of one, or a C file.
    pub source: &'a Path,
    /// A new folder.
    pub out: &'a Path,
    /// Without one, C files give only the binary.
    pub clang: Option<&'a Clang>,
    /// For `configure`, `cmake`, `make`, or the compilers.
    pub args: &'a [String],
}

impl TargetBuild<'_> {
    /// Returns every executable that the build made.
    pub fn run(&self) -> Result<Vec<BuiltProgram>> {
        let tree = source::BuildTree::open(self.source, self.out)?;
        let programs = match (BuildSystem::of(&tree.source), self.clang) {
            (Some(system), Some(clang)) => project::build(system, &tree, clang, self.args)?,
            _ => {
                let name = program_name(self.source);
                vec![files::build(&name, &tree, self.clang, self.args)?]
            }
        };
        tree.finish()?;
        Ok(programs)
    }
}
