//! The tools on this machine, whatever the campaign.

use std::path::PathBuf;

use super::{DoctorFinding, Severity};
use crate::model::Protection;
use crate::sandbox::{self, find_program};
use crate::toolchain::Klee;
use crate::toolchain::compilers::{Clang, native_compiler, version_line};

pub(super) fn examine() -> Vec<DoctorFinding> {
    let versioned = |path: PathBuf| version_line(&path).unwrap_or(path.display().to_string());
    let mut findings = match Klee::probe(&["klee".to_owned()]) {
        Ok(klee) => {
            let replay = klee.replay_command().map(|words| words.join(" "));
            let clang = Clang::matching(&klee.build.llvm_version)
                .map(|clang| format!("{}, {}", clang.version, clang.path.display()));
            vec![
                Severity::Ok.on("KLEE", klee.identity()),
                optional("klee-replay", replay.ok_or(
                    "there is none beside KLEE, so a test's pipes and terminals become plain files; \
                     set `klee_replay` under [engine]",
                )),
                optional("clang", clang),
            ]
        }
        Err(error) => vec![Severity::Problem.on("KLEE", error)],
    };
    let no_gcov =
        "there is none, so `doctor` cannot check the coverage against it; it comes with GCC";
    findings.extend([
        optional("C compiler", native_compiler().map(versioned)),
        optional("gcov", find_program("gcov").map(versioned).ok_or(no_gcov)),
    ]);
    match sandbox::detect() {
        Ok(protection) => findings.extend(describe_protection(protection)),
        Err(error) => findings.push(Severity::Problem.on("sandbox", error)),
    }
    findings
}

/// A tool that a campaign can run without.
fn optional(subject: &'static str, found: Result<String, impl ToString>) -> DoctorFinding {
    match found {
        Ok(what) => Severity::Ok.on(subject, what),
        Err(remedy) => Severity::Note.on(subject, remedy),
    }
}

pub(super) fn describe_protection(protection: Protection) -> impl Iterator<Item = DoctorFinding> {
    let name = match protection {
        Protection::Bubblewrap => Severity::Ok.on("sandbox", "bubblewrap"),
        Protection::Landlock => Severity::Ok.on("sandbox", "Landlock and seccomp"),
        Protection::None => Severity::Note.on("sandbox", "none"),
    };
    [name].into_iter().chain(
        protection
            .leaves_open()
            .iter()
            .map(|open| Severity::Note.on("sandbox", open)),
    )
}
