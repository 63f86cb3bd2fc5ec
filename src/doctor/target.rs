//! Targets on which no campaign could give a true figure.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::probe::Probed;
use crate::klee::{LinkFailure, missing_cxx_functions};
use crate::program::bitcode::BitcodeFile;
use crate::toolchain::compilers::demangled;
use crate::toolchain::{DifferentPrograms, check_same_program};

/// A function that each kind of instrumented code calls as it starts, and the flag that adds it.
const INSTRUMENTATION: [(&str, &str); 7] = [
    ("__asan_init", "-fsanitize=address"),
    ("__hwasan_init", "-fsanitize=hwaddress"),
    ("__msan_init", "-fsanitize=memory"),
    ("__tsan_init", "-fsanitize=thread"),
    ("__sanitizer_cov_8bit_counters_init", "-fsanitize=fuzzer"),
    ("__sanitizer_cov_trace_pc_guard_init", "-fsanitize-coverage"),
    ("llvm_gcov_init", "--coverage"),
];
const FUNCTIONS_NAMED: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum UnfitTarget {
    #[error(transparent)]
    Different(#[from] DifferentPrograms),
    #[error(
        "{} was built with {flag}, whose run-time library KLEE cannot run; build the bitcode without \
         {}",
        bitcode.display(),
        if flag.contains("sanitize") { "the sanitizer" } else { "it" }
    )]
    Instrumented {
        bitcode: PathBuf,
        flag: &'static str,
    },
    #[error(
        "KLEE cannot link the target, because the target and uClibc (KLEE's C library, with its POSIX \
         runtime) both define `{0}`; rename the target's, or make it static"
    )]
    Clash(String),
    #[error(
        "KLEE cannot start the target, because it uses the variable `{0}` of a library that is not \
         in the bitcode; link that library's bitcode in, or build the target with `kleetune prepare`"
    )]
    MissingVariable(String),
    #[error("KLEE cannot load the target: {0}")]
    Unloadable(String),
    #[error(
        "the target needs a C++ library that this KLEE lacks, for {}{}; use a KLEE that was built with \
         libc++, compile the bitcode against that, and set `libcxx = true` under [space.fixed]",
        .0.iter().take(FUNCTIONS_NAMED).map(|name| format!("`{}`", demangled(name))).join(", "),
        match .0.len().saturating_sub(FUNCTIONS_NAMED) { 0 => String::new(), more => format!(" and {more} more") }
    )]
    NoCxxLibrary(Vec<String>),
}

impl UnfitTarget {
    /// What the two files show by themselves.
    pub fn of_files(bitcode: &Path, binary: &Path) -> Option<Self> {
        let file = BitcodeFile::read(bitcode).ok()?;
        let imports = file.imports();
        let mut kinds = INSTRUMENTATION.into_iter();
        match kinds.find(|(function, _)| imports.contains(*function)) {
            Some((_, flag)) => Some(Self::Instrumented {
                bitcode: bitcode.to_owned(),
                flag,
            }),
            None => check_same_program(bitcode, binary).err().map(Self::from),
        }
    }

    /// What KLEE said as it started.
    pub(super) fn of_trial(probed: &Probed) -> Option<Self> {
        match LinkFailure::of(&probed.result.outcome) {
            Some(LinkFailure::Clash(symbol)) => Some(Self::Clash(symbol.to_owned())),
            Some(LinkFailure::MissingVariable(name)) => {
                Some(Self::MissingVariable(name.to_owned()))
            }
            Some(LinkFailure::Other(message)) => Some(Self::Unloadable(message.to_owned())),
            None => {
                let missing = missing_cxx_functions(&probed.folder.generator_folders().tests);
                (!missing.is_empty()).then_some(Self::NoCxxLibrary(missing))
            }
        }
    }
}
