//! The two forms in which a program is built, and the flags that make them.

use std::path::PathBuf;

use serde::Serialize;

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
pub(super) const COVERAGE_FLAGS: [&str; 3] = ["-g", "-O0", "--coverage"];

#[derive(Clone, Debug, Serialize)]
pub struct BuiltProgram {
    pub bitcode: PathBuf,
    pub binary: PathBuf,
}
