//! The compiler of one of the two builds: the real one, with a build's calls adapted to it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::call::{CallProduct, CompilerCall, Language};
use super::elf::{CLANG_SECTION, KEPT_SECTION};
use super::error::{Result, disk};
use crate::toolchain::compilers::{Clang, accepts_flag, cxx_compiler_beside, native_compiler};

/// Optimised enough that KLEE may optimise it, with no libc call inlined.
const BITCODE_FLAGS: [&str; 5] = [
    "-g",
    "-O1",
    "-D__NO_STRING_INLINES",
    "-D_FORTIFY_SOURCE=0",
    "-U__OPTIMIZE__",
];
/// Each object carries its bitcode, so the linker gathers that of just the objects it uses. It is
/// the bitcode from before any pass.
const EMBED_BITCODE: [&str; 2] = ["-Xclang", "-fembed-bitcode=bitcode"];
/// So that an object refers to all that its bitcode does. C++ does not link without the inliner.
const NO_PASSES: [&str; 2] = ["-Xclang", "-disable-llvm-passes"];
const COVERAGE_FLAGS: [&str; 3] = ["-g", "-O0", "--coverage"];
/// Threads lose each other's counts otherwise, and a count that is derived from those can show a
/// branch that never ran. GCC before 7 and clang before 12 lack it.
const ATOMIC_COUNTERS: &str = "-fprofile-update=atomic";

/// Their run-time libraries work neither in KLEE nor under a replay.
const UNRUNNABLE_SANITIZERS: [&str; 8] = [
    "address",
    "fuzzer",
    "fuzzer-no-link",
    "hwaddress",
    "leak",
    "memory",
    "safe-stack",
    "thread",
];
const UNWANTED_OPTIONS: [&str; 16] = [
    // Bugs are named from debugging information.
    "-s",
    "-Wl,-s",
    "-Wl,--strip-all",
    // Only one build is measured, and it has our flags.
    "--coverage",
    "-coverage",
    "-fprofile-arcs",
    "-ftest-coverage",
    "-lgcov",
    // We supply what these have.
    "-lkleeRuntest",
    "-lFuzzer",
    "-lFuzzingEngine",
    // Groups do not nest, and the whole link is one.
    "-Wl,--start-group",
    "-Wl,--end-group",
    "-Wl,-(",
    "-Wl,-)",
    // Two compilers do not warn alike.
    "-pedantic-errors",
];
const UNWANTED_PREFIXES: [&str; 4] = ["-Werror", "-flto", "-fsanitize-", "-fembed-bitcode"];

/// Runs one command to its end.
pub(super) type RunCommand<'a> = &'a dyn Fn(&mut Command) -> Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum TargetForm {
    Bitcode,
    Coverage,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BuildCompiler {
    pub form: TargetForm,
    c: PathBuf,
    /// With the words that make it one for C++. `None` if there is none.
    cxx: Option<(PathBuf, Vec<String>)>,
    /// They come last, where they overrule a project's `-O2` and keep its `-I`.
    pub flags: Vec<String>,
    /// Linked into every executable that needs something of it.
    pub support: Option<PathBuf>,
}

impl BuildCompiler {
    pub fn for_bitcode(clang: &Clang) -> Self {
        Self {
            form: TargetForm::Bitcode,
            c: clang.path.clone(),
            cxx: Some((clang.path.clone(), vec!["--driver-mode=g++".to_owned()])),
            flags: BITCODE_FLAGS.map(str::to_owned).into(),
            support: None,
        }
    }

    pub fn for_coverage() -> Result<Self> {
        let c = native_compiler()?;
        let atomic = accepts_flag(&c, ATOMIC_COUNTERS).then_some(ATOMIC_COUNTERS);
        let flags = COVERAGE_FLAGS.into_iter().chain(atomic);
        Ok(Self {
            form: TargetForm::Coverage,
            cxx: cxx_compiler_beside(&c).map(|path| (path, Vec::new())),
            flags: flags.map(str::to_owned).collect(),
            support: None,
            c,
        })
    }

    pub fn speaks(&self, language: Language) -> bool {
        language == Language::C || self.cxx.is_some()
    }

    /// The real compiler, with none of our flags.
    pub fn plain(&self, language: Language, directory: &Path) -> Command {
        let (program, words) = match (language, &self.cxx) {
            (Language::Cxx, Some((program, words))) => (program, &words[..]),
            _ => (&self.c, &[][..]),
        };
        let mut command = Command::new(program);
        command.args(words).current_dir(directory);
        command
    }

    /// Answers a call by which a project tests its compiler, so that it finds what is really there.
    pub fn answer(&self, call: &CompilerCall, run: RunCommand) -> Result {
        let mut command = self.plain(call.language, &call.directory);
        command.args(call.words_without(is_unrunnable_sanitizer));
        command.args(&self.flags).arg("-Wno-error");
        // A project may test for `-fsanitize=fuzzer`, or look for KLEE's functions.
        if call.product() == CallProduct::Executable {
            command.args(self.support.iter().flat_map(|it| as_library(it)));
        }
        run(&mut command)
    }

    /// Makes what a call of the build itself asks for.
    pub fn make(&self, call: &CompilerCall, run: RunCommand) -> Result {
        let mut command = self.plain(call.language, &call.directory);
        let mut words = call.words_without(is_unwanted);
        words.extend(self.flags.iter().map(String::as_str));
        let product = call.product();
        if self.form == TargetForm::Bitcode && product != CallProduct::Answer {
            words.extend(EMBED_BITCODE.into_iter().chain(["-Qunused-arguments"]));
            if !call.compiles_cxx() {
                words.extend(NO_PASSES);
            }
        }
        match product {
            CallProduct::Answer | CallProduct::Relocatable => run(command.args(words)),
            CallProduct::Objects => {
                run(command.args(words))?;
                call.sources()
                    .try_for_each(|source| self.hide_bitcode(&call.object_of(source), run))
            }
            CallProduct::SharedLibrary => self.make_static_library(call, run),
            // The libraries may stand for shared ones, which can come in any order and of which
            // the first definition counts.
            CallProduct::Executable => {
                command.args(["-Wl,--allow-multiple-definition", "-Wl,--start-group"]);
                let support = self.support.iter().flat_map(|it| as_library(it));
                run(command.args(words).args(support).arg("-Wl,--end-group"))
            }
        }
    }

    /// `ar` would hand an object with clang's section to whichever LLVM's plugin is installed.
    pub fn hide_bitcode(&self, object: &Path, run: RunCommand) -> Result {
        if self.form != TargetForm::Bitcode || !object.is_file() {
            return Ok(());
        }
        let renaming = format!("{CLANG_SECTION}={KEPT_SECTION},contents,readonly");
        run(Command::new("objcopy")
            .args(["--rename-section", &renaming])
            .arg(object))
    }

    /// The code of a shared library would be neither in the bitcode nor measured. So in its place
    /// goes a linker script that names an archive of its objects, and the libraries that it needs.
    fn make_static_library(&self, call: &CompilerCall, run: RunCommand) -> Result {
        let library = call.output().unwrap_or(call.directory.join("a.out"));
        let is_object = |file: &PathBuf| {
            let ending = file.extension().unwrap_or_default();
            ["o", "lo", "os", "obj", "po"]
                .map(Into::into)
                .contains(&ending.to_owned())
        };
        let (mut objects, libraries): (Vec<_>, Vec<_>) = call.linked_files().partition(is_object);
        for (number, source) in call.sources().enumerate() {
            let object = library.with_added_extension(format!("{number}.o"));
            self.make(&call.compiling(source, &object), run)?;
            objects.push(object);
        }
        let archive = library.with_added_extension("a");
        let mark = Self::make_whole_archive(&archive, &objects, run)?;

        let files = [archive].into_iter().chain(libraries);
        let inputs = files.map(|file| file.display().to_string());
        let cxx_library = (call.language == Language::Cxx).then(|| "-lstdc++".to_owned());
        let inputs = inputs.chain(call.libraries()).chain(cxx_library);
        let inputs = inputs.filter(|input| !is_unwanted(input));
        let mut inputs = inputs.map(|input| match input.starts_with("-l") {
            true => input,
            false => format!("\"{input}\""),
        });
        let script = format!("EXTERN({mark})\nGROUP({})\n", inputs.join(" "));
        fs::write(&library, script).map_err(disk(&library))
    }

    /// Joins the objects into one member, since nothing refers to one that has only a constructor.
    /// Returns a symbol that pulls it in: once, however often a link names the library.
    fn make_whole_archive(archive: &Path, objects: &[PathBuf], run: RunCommand) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        archive.hash(&mut hasher);
        let mark = format!("__kleetune_library_{:x}", hasher.finish());
        let whole = archive.with_extension("whole.o");
        // The linker needs an input, and a library may consist of archives alone.
        make_archive(archive, objects, run)?;
        let mut join = Command::new("ld");
        join.args(["-r", "--defsym", &format!("{mark}=0"), "--whole-archive"]);
        run(join.arg(archive).arg("-o").arg(&whole))?;
        make_archive(archive, &[whole], run)?;
        Ok(mark)
    }
}

/// Replaces `archive`. Objects of one name are all kept.
pub(super) fn make_archive(archive: &Path, objects: &[PathBuf], run: RunCommand) -> Result {
    fs::write(archive, "!<arch>\n").map_err(disk(archive))?;
    run(Command::new("ar").arg("qs").arg(archive).args(objects))
}

/// As an option, which an earlier `-x c` does not turn into a source.
fn as_library(archive: &Path) -> [&std::ffi::OsStr; 2] {
    ["-Xlinker".as_ref(), archive.as_os_str()]
}

fn is_unrunnable_sanitizer(option: &str) -> bool {
    let mut names = option.strip_prefix("-fsanitize=").unwrap_or("").split(',');
    names.any(|name| UNRUNNABLE_SANITIZERS.contains(&name))
}

fn is_unwanted(option: &str) -> bool {
    is_unrunnable_sanitizer(option)
        || UNWANTED_OPTIONS.contains(&option)
        || UNWANTED_PREFIXES.iter().any(|it| option.starts_with(it))
}
