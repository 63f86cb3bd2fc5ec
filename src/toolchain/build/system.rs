//! The build systems: how each is recognised, what it needs, and its commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use super::elf::is_compiled;
use super::error::Result;
use super::shim::CompilerShims;
use super::side::BuildSide;
use super::source::{BuildTree, files_under};

/// KLEE's uClibc lacks `reallocarray`, and KLEE aborts when glibc's is given its memory.
const CONFIGURE_ARGS: [&str; 7] = [
    "--disable-nls",
    "--disable-shared",
    "--disable-maintainer-mode",
    "ac_cv_func_reallocarray=no",
    "MAKEINFO=true",
    "CFLAGS=-g",
    "CXXFLAGS=-g",
];
/// What `autoreconf` runs for a `configure.ac` with one of these macros.
const AUTORECONF_TOOLS: [(&str, &str); 6] = [
    ("AC_INIT", "autoreconf"),
    ("AM_INIT_AUTOMAKE", "automake"),
    ("LT_INIT", "libtoolize"),
    ("_PROG_LIBTOOL", "libtoolize"),
    ("AM_GNU_GETTEXT_VERSION", "autopoint"),
    ("PKG_CHECK_MODULES", "pkg-config"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuildSystem {
    Autotools,
    CMake,
    Meson,
    /// A `configure` that is written by hand, and may work only in its own folder.
    Script,
    Make,
}

impl BuildSystem {
    /// The most suitable of those that the source has files for.
    pub fn of(source: &Path) -> Option<Self> {
        let configure = text_of(&source.join("configure"));
        let is_autoconfs = configure.contains("Autoconf") || configure.contains("autoconf version");
        let has = |name| source.join(name).is_file();
        let systems = [
            (Self::Autotools, is_autoconfs),
            (Self::CMake, has("CMakeLists.txt")),
            (Self::Autotools, has("configure.ac") && !has("configure")),
            (Self::Meson, has("meson.build")),
            (Self::Script, has("configure")),
            (
                Self::Make,
                ["Makefile", "makefile", "GNUmakefile"].into_iter().any(has),
            ),
        ];
        let found = systems.into_iter().find(|(_, is_there)| *is_there);
        found.map(|(system, _)| system)
    }

    /// The programs that must be installed.
    pub fn tools(self, source: &Path) -> Vec<&'static str> {
        match self {
            Self::Autotools if !source.join("configure").exists() => {
                let text = text_of(&source.join("configure.ac"));
                let is_used = |name| {
                    let mut lines = text.lines().map(str::trim_start);
                    lines.any(|it| {
                        it.contains(name) && !it.starts_with('#') && !it.starts_with("dnl")
                    })
                };
                let tools = AUTORECONF_TOOLS
                    .into_iter()
                    .filter(|(name, _)| is_used(*name));
                tools.map(|(_, tool)| tool).chain(["make"]).collect()
            }
            Self::Autotools | Self::Script | Self::Make => vec!["make"],
            Self::CMake => vec!["cmake", "make"],
            Self::Meson => vec!["meson", "ninja"],
        }
    }

    /// Brings the copy of the source to the state of a fresh release.
    pub fn tidy(self, BuildTree { source, gcov, .. }: &BuildTree) -> Result {
        let run =
            |words: &[&str]| gcov.run(gcov.command(words[0]).args(&words[1..]).current_dir(source));
        match self {
            Self::Autotools if !source.join("configure").exists() => run(&["autoreconf", "-i"]),
            Self::Autotools if source.join("config.status").exists() => run(&["make", "distclean"]),
            // CMake would build where that file is.
            Self::CMake => run(&["rm", "-f", "CMakeCache.txt"]),
            _ => Ok(()),
        }
    }

    /// Whether each build needs a copy of the source in its own folder.
    pub fn builds_in_source(self) -> bool {
        matches!(self, Self::Script | Self::Make)
    }

    /// The source that a build compiles, seen from its folder. A relative path keeps the file names
    /// that KLEE reports short.
    pub fn source_root(self, tree: &BuildTree) -> PathBuf {
        match self.builds_in_source() {
            true => ".".into(),
            false => tree.source_from_builds(),
        }
    }

    /// Each takes its compilers from `CC` and `CXX`.
    pub fn configure_command(self, side: &BuildSide) -> Option<Command> {
        let root = self.source_root(side.tree);
        let (program, place, options): (_, _, &[&str]) = match self {
            Self::Autotools => ("sh", root.join("configure"), &CONFIGURE_ARGS),
            Self::CMake => (
                "cmake",
                side.tree.source.clone(),
                &["-DBUILD_SHARED_LIBS=OFF"],
            ),
            Self::Meson => {
                let mut meson = side.folder.command("meson");
                meson
                    .args(["setup", "--default-library=static", "."])
                    .arg(root);
                meson.args(side.args);
                return Some(meson);
            }
            // Its first line may ask for bash or Perl.
            Self::Script => ("env", root.join("configure"), &[]),
            Self::Make => return None,
        };
        let mut command = side.folder.command(program);
        // gnulib's `configure` otherwise refuses root, which is the usual user of a container.
        command.env("FORCE_UNSAFE_CONFIGURE", "1");
        command.arg(place).args(options).args(side.args);
        Some(command)
    }

    /// With `keep_going`, it makes all that does not depend on a step that fails.
    pub fn build_command(
        self,
        side: &BuildSide,
        shims: &CompilerShims,
        keep_going: bool,
    ) -> Result<Command> {
        let jobs = thread::available_parallelism().map_or(1, usize::from);
        // The user's arguments may have chosen CMake's generator.
        let is_ninjas = !self.builds_in_source() && side.folder.path.join("build.ninja").exists();
        let (program, keep_going_option) = match is_ninjas {
            true => ("ninja", "-k0"),
            false => ("make", "-k"),
        };
        let mut command = side.folder.command(program);
        command.arg(format!("-j{jobs}"));
        command.args(keep_going.then_some(keep_going_option));
        if self.builds_in_source() {
            let source = &side.tree.source;
            let files = files_under(source)?;
            // The copy may hold what the user's own build made.
            if files.iter().any(|file| is_compiled(&source.join(file))) {
                command.arg("--always-make");
            }
        }
        if self == Self::Make {
            let variables = shims.variables();
            command.args(variables.map(|(name, path)| format!("{name}={}", path.display())));
            command.args(side.args);
        }
        Ok(command)
    }
}

/// Empty if there is no such file.
fn text_of(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}
