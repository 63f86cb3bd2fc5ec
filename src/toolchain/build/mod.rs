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
            args: &args,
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
