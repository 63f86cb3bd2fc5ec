//! The two forms in which a program is built, and the flags that make them.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::toolchain::compilers::accepts_flag;

/// Optimised enough that KLEE may optimise it, with no pass run and no libc call inlined.
pub(super) const BITCODE_FLAGS: [&str; 7] = [
    "-g",
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-D__NO_STRING_INLINES",
    "-D_FORTIFY_SOURCE=0",
    "-U__OPTIMIZE__",
];
const COVERAGE_FLAGS: [&str; 3] = ["-g", "-O0", "--coverage"];
/// Threads lose each other's counts otherwise, and a count that is derived from those can show a
/// branch that never ran.
const ATOMIC_COUNTERS: &str = "-fprofile-update=atomic";

#[derive(Clone, Debug, Serialize)]
pub struct BuiltProgram {
    pub bitcode: PathBuf,
    pub binary: PathBuf,
}

/// GCC before 7 and clang before 12 lack the flag for atomic counters.
pub(super) fn coverage_flags(compiler: &Path) -> Vec<&'static str> {
    let atomic = accepts_flag(compiler, ATOMIC_COUNTERS).then_some(ATOMIC_COUNTERS);
    COVERAGE_FLAGS.into_iter().chain(atomic).collect()
}
