//! How KLEE makes the module that it runs, and how it can be given one that is already made.
//!
//! KLEE links the target with its libraries, adds its checks, optimises if asked to, and calls the
//! constructors from the entry point. It can write the result out, but it has no way to skip these
//! steps. So a later run must lack the options that link and optimise, and get a module in which the
//! other steps find nothing to do.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::arguments::name_and_value;
use super::window;
use super::{KleeArguments, KleeOptions, output};

/// The option whose value is a file to link.
const LINKED_FILE: &str = "link-llvm-lib";

/// What these do would be done again to a prepared module.
pub(super) const PREPARING_ONLY: [&str; 11] = [
    "libc",
    "libcxx",
    "posix-runtime",
    "ubsan-runtime",
    LINKED_FILE,
    "optimize",
    "disable-inlining",
    "disable-internalize",
    "klee-call-optimisation",
    "strip-all",
    "strip-debug",
];

/// These shape the module, and the run needs them too. With a check turned off, KLEE would take all
/// its failures for one error in the checking function.
///
/// `switch-type` and `function-alias` act last and cost little, so they are left to the run alone.
const PREPARING_AND_RUNNING: [&str; 4] = [
    "entry-point",
    "runtime-build",
    "check-div-zero",
    "check-overshift",
];

/// The default searcher would first work out every instruction's distance to uncovered code.
const WRITING_THE_MODULE: [&str; 3] = ["--output-module", "--max-instructions=1", "--search=dfs"];

/// Where a campaign's trials share the modules that they have prepared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedModules {
    pub folder: PathBuf,
    /// Tells this build of KLEE from others.
    pub klee: String,
}

/// One of the options that decide which module KLEE makes of a bitcode file.
pub enum ModuleIngredient<'a> {
    /// An option, or code that is linked.
    Text(&'a str),
    LinkedFile(&'a Path),
}

impl KleeArguments {
    pub(crate) fn module_ingredients(&self) -> impl Iterator<Item = ModuleIngredient<'_>> {
        let entry = self.window.as_ref().map(|_| window::ENTRY);
        self.shaping_options()
            .map(|word| match name_and_value(word) {
                (LINKED_FILE, path) => ModuleIngredient::LinkedFile(Path::new(path)),
                _ => ModuleIngredient::Text(word),
            })
            .chain(entry.map(ModuleIngredient::Text))
    }

    /// For a run that makes the module, writes it out, and leaves the target alone.
    pub(crate) fn only_making_module(&self) -> Self {
        // Where the allocator cannot reserve its terabyte, KLEE does not start without these.
        let allocator = self.options.iter().map(String::as_str);
        let allocator = allocator.filter(|word| name_and_value(word).0.starts_with("kdalloc"));
        let options = self
            .shaping_options()
            .chain(allocator)
            .chain(WRITING_THE_MODULE);
        Self {
            options: options.map(str::to_owned).collect(),
            window: self.window.clone(),
            ..Self::default()
        }
    }

    /// For the same run on the prepared module.
    pub(crate) fn on_prepared_module(&self) -> Self {
        let mut arguments = self.clone();
        arguments.options.retain(|word| !is_preparing_only(word));
        arguments
    }

    fn shaping_options(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(String::as_str).filter(|word| {
            is_preparing_only(word) || PREPARING_AND_RUNNING.contains(&name_and_value(word).0)
        })
    }
}

fn is_preparing_only(word: &str) -> bool {
    PREPARING_ONLY.contains(&name_and_value(word).0)
}

pub fn can_be_prepared_by(klee: &KleeOptions) -> bool {
    let mut needed = WRITING_THE_MODULE.into_iter();
    needed.all(|word| klee.get(name_and_value(word).0).is_some())
}

/// An option that KLEE got and must not get with a prepared module. A wrapper may add one.
pub fn option_that_prepares_again(output_dir: &Path) -> Option<String> {
    let mut options = output::arguments(output_dir).options.into_iter();
    options.find(|word| is_preparing_only(word))
}

/// The bitcode of the module that KLEE ran.
pub fn written_bitcode(output_dir: &Path) -> PathBuf {
    output_dir.join("final.bc")
}

/// Writes the module that KLEE ran as text, in a form that a second KLEE leaves as it is.
pub fn write_settled(output_dir: &Path, mut out: impl Write) -> io::Result<()> {
    for line in output::lines(&output_dir.join("assembly.ll")) {
        writeln!(out, "{}", settled(line))?;
    }
    out.flush()
}

fn settled(mut line: String) -> String {
    // The entry point already calls those that these lists name.
    if line.starts_with("@llvm.global_ctors = ") || line.starts_with("@llvm.global_dtors = ") {
        return line.replacen("llvm", "klee", 1);
    }
    // KLEE marks what it has checked, but the optimiser drops marks and makes shifts of its own.
    let instruction = line.strip_prefix("  %").and_then(|it| it.split_once(" = "));
    let mark = match instruction.and_then(|(_, rest)| rest.split(' ').next()) {
        Some("sdiv" | "udiv" | "srem" | "urem") => ", !klee.check.div ",
        Some("shl" | "lshr" | "ashr") => ", !klee.check.shift ",
        _ => return line,
    };
    if !line.contains(mark) {
        line.extend([mark, r#"!{!"True"}"#]);
    }
    line
}
