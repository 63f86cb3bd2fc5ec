//! `kleetune prepare`: builds the two forms of a target.

use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use super::output::{self, Printer, nearby};
use super::{Result, failed};
use crate::api::Failure;
use crate::toolchain::build::{BuildError, BuiltProgram, TargetBuild, program_name};
use crate::toolchain::compilers::Clang;
use crate::toolchain::{Klee, klee_headers, shell_words};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kleetune prepare sed-4.9.tar.xz
  kleetune prepare grep-3.8 -- --disable-perl-regexp
  kleetune prepare fuzz_parser.cc
  kleetune prepare parser.c --out build -- -DTESTING")]
pub struct PrepareArgs {
    /// An autotools, CMake, Meson or Make project, a folder of C or C++ files, a tar archive of one, or one file
    #[arg(value_name = "SOURCE_DIR")]
    source: PathBuf,
    /// The new folder for both builds [default: NAME-kleetune, beside the source]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The KLEE whose LLVM the bitcode must match
    #[arg(long, value_name = "COMMAND", default_value = "klee")]
    klee: super::words::CommandWords,
    /// Use this clang, and do not ask KLEE
    #[arg(long, value_name = "PATH")]
    clang: Option<PathBuf>,
    /// Arguments for configure, cmake, meson or make, or for the compiler of plain source files
    #[arg(last = true, value_name = "ARG")]
    args: Vec<String>,
}

#[derive(Serialize)]
struct Prepared {
    programs: Vec<BuiltProgram>,
}

pub fn run(args: &PrepareArgs, output: Printer) -> Result {
    let source = args.source.canonicalize().map_err(|cause| {
        Failure::invalid(format!("cannot read {}: {cause}", args.source.display()))
    })?;
    let clang = match &args.clang {
        Some(path) => Clang::at(path),
        None => Clang::matching(
            &Klee::probe(&args.klee.0)
                .map_err(no_klee)?
                .build
                .llvm_version,
        ),
    };
    let clang = clang.map_err(failed)?;
    let beside = source.with_file_name(format!("{}-kleetune", program_name(&source)));
    let out = args.out.as_ref().unwrap_or(&beside);
    output::note(format_args!(
        "building in {} with clang {}; obj-llvm.log and obj-gcov.log there show how far it is",
        nearby(out),
        clang.version
    ));
    let klee_headers = klee_headers(&args.klee.0);
    let build = TargetBuild {
        source: &source,
        out,
        clang: Some(&clang),
        klee_headers: klee_headers.as_deref(),
        args: &args.args,
        warn: &|warning| output::note(format_args!("warning: {warning}")),
    };
    let programs = build.run().map_err(|error| match error {
        BuildError::Unfit(cause) => Failure::invalid(cause),
        error => failed(error),
    })?;
    output.show(&Prepared { programs }, |Prepared { programs }| {
        let commands = programs
            .iter()
            .map(|it| shell_words(&[nearby(&it.bitcode), nearby(&it.binary)]));
        let commands = commands.map(|paths| format!("  kleetune init {paths}"));
        format!(
            "Built. For a campaign file, run:\n{}",
            commands.format("\n")
        )
    })
}

fn no_klee(cause: impl std::fmt::Display) -> Failure {
    failed(format!(
        "cannot ask KLEE for its LLVM, so give --klee or --clang: {cause}"
    ))
}
