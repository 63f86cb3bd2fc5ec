//! Building a project with its own autotools, CMake or Make files.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::thread;

use itertools::Itertools;

use super::error::{Result, UnfitInput, disk};
use super::folder::BuildFolder;
use super::program::{BITCODE_FLAGS, BuiltProgram, coverage_flags};
use super::source::{BuildTree, files_under};
use crate::toolchain::compilers::{BitcodeWrapper, Clang, native_compiler};
use crate::toolchain::{shell_word, shell_words};

/// Shared libraries are neither linked into the bitcode nor measured. KLEE's uClibc lacks
/// `reallocarray`, and KLEE aborts when glibc's is given its memory.
const CONFIGURE_ARGS: [&str; 4] = [
    "--disable-nls",
    "--disable-shared",
    "ac_cv_func_reallocarray=no",
    "CFLAGS=-g",
];

#[derive(Clone, Copy)]
pub(super) enum BuildSystem {
    Autotools,
    CMake,
    Make,
}

impl BuildSystem {
    pub fn of(source: &Path) -> Option<Self> {
        let markers = [
            ("configure", Self::Autotools),
            ("CMakeLists.txt", Self::CMake),
            ("configure.ac", Self::Autotools),
            ("Makefile", Self::Make),
            ("makefile", Self::Make),
            ("GNUmakefile", Self::Make),
        ];
        let mut found = markers
            .into_iter()
            .filter(|(name, _)| source.join(name).is_file());
        found.next().map(|(_, system)| system)
    }

    /// Brings the copy of the source to the state of a fresh release.
    fn tidy(self, BuildTree { source, gcov, .. }: &BuildTree) -> Result {
        let run =
            |words: &[&str]| gcov.run(gcov.command(words[0]).args(&words[1..]).current_dir(source));
        match self {
            Self::Autotools if !source.join("configure").exists() => run(&["autoreconf", "-i"]),
            Self::Autotools if source.join("config.status").exists() => run(&["make", "distclean"]),
            // CMake would build where that file is.
            Self::CMake => run(&["rm", "-f", "CMakeCache.txt"]),
            Self::Autotools | Self::Make => Ok(()),
        }
    }

    fn build(
        self,
        tree: &BuildTree,
        folder: &BuildFolder,
        compiler: &Path,
        args: &[String],
    ) -> Result {
        let jobs = thread::available_parallelism()
            .map_or(1, usize::from)
            .to_string();
        let setting = |name| format!("{name}={}", compiler.display());
        let mut make = folder.command("make");
        make.args(["-j", &jobs]);
        match self {
            Self::Autotools => {
                // A relative path keeps the file names that KLEE reports short.
                let source = tree.source.strip_prefix(&tree.out).unwrap_or(&tree.source);
                let mut configure = folder.command("sh");
                configure.arg(Path::new("..").join(source).join("configure"));
                folder.run(configure.args(CONFIGURE_ARGS).arg(setting("CC")).args(args))?;
                folder.run(&mut make)
            }
            Self::CMake => {
                let mut cmake = folder.command("cmake");
                cmake.arg(&tree.source).arg("-DBUILD_SHARED_LIBS=OFF");
                folder.run(cmake.arg(setting("-DCMAKE_C_COMPILER")).args(args))?;
                folder.run(folder.command("cmake").args(["--build", ".", "-j", &jobs]))
            }
            Self::Make => {
                tree.copy(&tree.source, &folder.path)?;
                // The copy may hold objects of the user's own build.
                folder.run(make.arg("--always-make").arg(setting("CC")).args(args))
            }
        }
    }
}

pub(super) fn build(
    system: BuildSystem,
    tree: &BuildTree,
    clang: &Clang,
    args: &[String],
) -> Result<Vec<BuiltProgram>> {
    let BuildTree {
        out, llvm, gcov, ..
    } = tree;
    if out.to_string_lossy().contains(char::is_whitespace) {
        return Err(UnfitInput::OutHasSpace(out.clone()).into());
    }
    let wrapper = BitcodeWrapper::find()?;
    let (variables, linker) = (wrapper_variables(clang), clang.linker()?);
    let for_bitcode = out.join("cc-llvm");
    write_compiler(&for_bitcode, &variables, &wrapper.compiler, &BITCODE_FLAGS)?;
    let for_coverage = out.join("cc-gcov");
    let compiler = native_compiler()?;
    write_compiler(&for_coverage, &[], &compiler, &coverage_flags(&compiler))?;

    system.tidy(tree)?;
    thread::scope(|scope| {
        let other = scope.spawn(|| system.build(tree, llvm, &for_bitcode, args));
        system.build(tree, gcov, &for_coverage, args)?;
        other
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;

    let mut programs = Vec::new();
    for file in files_under(&gcov.path)? {
        let (twin, binary) = (llvm.path.join(&file), gcov.path.join(&file));
        if !file.starts_with("CMakeFiles") && is_program(&twin) && is_instrumented(&binary) {
            let bitcode = twin.with_added_extension("bc");
            let mut extract = llvm.command(&wrapper.extractor);
            llvm.run(
                extract
                    .env("LLVM_LINK_NAME", &linker)
                    .arg("-o")
                    .args([&bitcode, &twin]),
            )?;
            programs.push(BuiltProgram { bitcode, binary });
        }
    }
    if programs.is_empty() {
        return Err(UnfitInput::NoExecutable(gcov.path.clone()).into());
    }
    Ok(programs)
}

/// For the compiler alone: gllvm's extractor would look for the linker under this path too.
fn wrapper_variables(clang: &Clang) -> [(&'static str, PathBuf); 3] {
    [
        ("LLVM_COMPILER", "clang".into()),
        (
            "LLVM_COMPILER_PATH",
            clang.path.parent().unwrap_or(&clang.path).into(),
        ),
        (
            "LLVM_CC_NAME",
            clang.path.file_name().unwrap_or_default().into(),
        ),
    ]
}

/// A compiler that puts our flags last, where they overrule the project's `-O2` and keep its `-I`.
fn write_compiler(
    path: &Path,
    variables: &[(&str, PathBuf)],
    compiler: &Path,
    flags: &[&str],
) -> Result {
    let quoted = |path: &Path| shell_word(&path.to_string_lossy());
    let variables = variables
        .iter()
        .map(|(name, value)| format!("export {name}={}\n", quoted(value)))
        .join("");
    let (compiler, flags) = (quoted(compiler), shell_words(flags));
    // Two compilers do not warn alike.
    let script = format!("#!/bin/sh\n{variables}exec {compiler} \"$@\" {flags} -Wno-error\n");
    File::options()
        .write(true)
        .create_new(true)
        .mode(0o755)
        .open(path)
        .and_then(|mut file| file.write_all(script.as_bytes()))
        .map_err(disk(path))
}

fn is_program(path: &Path) -> bool {
    let mut magic = [0; 4];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.split('.').skip(1).contains(&"so")
        && path
            .metadata()
            .is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
        && File::open(path)
            .and_then(|mut file| file.read_exact(&mut magic))
            .is_ok()
        && magic == *b"\x7fELF"
}

/// An executable that came with the source, or that the build made for its own use, is not.
fn is_instrumented(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, b".gcda\0").is_some())
}
