//! One command line that a build gives its compiler, and what its words mean.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The options whose value is the next word, unless it is attached.
const WITH_VALUE: [&str; 11] = [
    "-o",
    "-l",
    "-L",
    "-I",
    "-D",
    "-U",
    "-x",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-imacros",
];
/// Those whose value is always the next word.
const BEFORE_VALUE: [&str; 16] = [
    "-include",
    "-isysroot",
    "-target",
    "--param",
    "-MF",
    "-MT",
    "-MQ",
    "-Xclang",
    "-Xassembler",
    "-Xpreprocessor",
    "-Xlinker",
    "-mllvm",
    "-rpath",
    "-T",
    "-u",
    "-z",
];
const HEADER_FOLDER_OPTIONS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
pub enum Language {
    C,
    Cxx,
}

impl Language {
    pub fn of(source: &Path) -> Option<Self> {
        match source.extension()?.to_str()? {
            "c" | "i" => Some(Self::C),
            "cc" | "cpp" | "cxx" | "c++" | "C" | "ii" => Some(Self::Cxx),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CompilerCall {
    pub directory: PathBuf,
    /// That of the compiler that was called.
    pub language: Language,
    pub words: Vec<String>,
}

/// What a call makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CallProduct {
    /// A version, preprocessed text or the like.
    Answer,
    Objects,
    /// One object of several.
    Relocatable,
    SharedLibrary,
    Executable,
}

/// An option with its value, or else a file.
struct CallItem<'a> {
    option: &'a str,
    value: &'a str,
    words: &'a [String],
}

impl CompilerCall {
    pub fn new(directory: &Path, language: Language, words: Vec<String>) -> Self {
        let unfolded = |word: String| {
            let file = word.strip_prefix('@').map(|name| directory.join(name));
            let text = file.and_then(|file| fs::read_to_string(file).ok());
            text.and_then(|text| shlex::split(&text))
                .unwrap_or(vec![word])
        };
        Self {
            directory: directory.to_owned(),
            language,
            words: words.into_iter().flat_map(unfolded).collect(),
        }
    }

    pub fn product(&self) -> CallProduct {
        let has = |options: &[&str]| self.items().any(|item| options.contains(&item.option));
        let is_code = |file: &str| !file.ends_with(".h") && !file.ends_with(".hpp");
        if has(&[
            "-E",
            "-S",
            "-M",
            "-MM",
            "-fsyntax-only",
            "-emit-llvm",
            "-###",
        ]) || !self.values("").any(is_code)
        {
            CallProduct::Answer
        } else if has(&["-c"]) {
            CallProduct::Objects
        } else if has(&["-shared", "--shared"]) {
            CallProduct::SharedLibrary
        } else if has(&["-r", "-Wl,-r"]) {
            CallProduct::Relocatable
        } else {
            CallProduct::Executable
        }
    }

    pub fn output(&self) -> Option<PathBuf> {
        self.values("-o").last().map(|it| self.directory.join(it))
    }

    /// The files to compile or assemble, as the call spells them.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.values("").filter(|file| is_source(file))
    }

    pub fn compiles_cxx(&self) -> bool {
        let is_cxx = |source| Language::of(Path::new(source)) == Some(Language::Cxx);
        self.language == Language::Cxx || self.sources().any(is_cxx)
    }

    /// The object that a call with `-c` makes of `source`.
    pub fn object_of(&self, source: &str) -> PathBuf {
        let name = Path::new(source).file_name().unwrap_or_default();
        self.output()
            .unwrap_or_else(|| self.directory.join(name).with_extension("o"))
    }

    /// The objects and libraries that are named by their paths.
    pub fn linked_files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.values("").filter(|file| !is_source(file));
        files.map(|file| self.directory.join(file))
    }

    /// Each `-l` library: by its path if it is in one of the call's `-L` folders, and else as it is.
    pub fn libraries(&self) -> impl Iterator<Item = String> {
        self.values("-l").map(|name| {
            let files = match name.strip_prefix(':') {
                Some(file) => vec![file.to_owned()],
                None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
            };
            let mut paths = self.values("-L").flat_map(|folder| {
                let folder = self.directory.join(folder);
                files.iter().map(move |file| folder.join(file))
            });
            let found = paths.find(|path| path.is_file());
            found.map_or_else(|| format!("-l{name}"), |path| path.display().to_string())
        })
    }

    /// The `-I` options and their like, such that they hold in any folder.
    pub fn header_options(&self) -> impl Iterator<Item = String> {
        self.items()
            .filter(|item| HEADER_FOLDER_OPTIONS.contains(&item.option))
            .map(|item| {
                format!(
                    "{}{}",
                    item.option,
                    self.directory.join(item.value).display()
                )
            })
    }

    pub fn macro_options(&self) -> Vec<String> {
        self.values("-D").map(|it| format!("-D{it}")).collect()
    }

    /// A call that compiles only `source`, with this one's options.
    pub fn compiling(&self, source: &str, object: &Path) -> Self {
        let is_for_compiling = |item: &CallItem| {
            ![
                "", "-o", "-c", "-l", "-L", "-shared", "--shared", "-Xlinker",
            ]
            .contains(&item.option)
                && !item.option.starts_with("-Wl,")
                && !item.option.starts_with("-M")
        };
        let options = self.items().filter(is_for_compiling);
        let mut words: Vec<String> = options.flat_map(|item| item.words).cloned().collect();
        words.extend(["-c", source, "-o", &object.to_string_lossy()].map(str::to_owned));
        Self {
            words,
            ..self.clone()
        }
    }

    /// The words, less the options that `is_unwanted` picks by their first word.
    pub fn words_without(&self, is_unwanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let kept = self.items().filter(|item| !is_unwanted(&item.words[0]));
        kept.flat_map(|item| item.words)
            .map(String::as_str)
            .collect()
    }

    fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let items = self.items().filter(move |item| item.option == option);
        items.map(|item| item.value)
    }

    fn items(&self) -> impl Iterator<Item = CallItem<'_>> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let word = rest.first()?.as_str();
            let attached = WITH_VALUE
                .into_iter()
                .find_map(|option| Some((option, word.strip_prefix(option)?)));
            let (option, value, length) = match (attached, rest.get(1)) {
                _ if word == "-" || !word.starts_with('-') => ("", word, 1),
                (Some((option, "")), Some(next)) => (option, next.as_str(), 2),
                (Some((option, value)), _) => (option, value, 1),
                (None, Some(next)) if BEFORE_VALUE.contains(&word) => (word, next.as_str(), 2),
                (None, _) => (word, "", 1),
            };
            let words = rest.split_off(..length)?;
            Some(CallItem {
                option,
                value,
                words,
            })
        })
    }
}

fn is_source(file: &str) -> bool {
    Language::of(Path::new(file)).is_some() || file.ends_with(".s") || file.ends_with(".S")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(words: &str) -> CompilerCall {
        CompilerCall::new(Path::new("/b"), Language::C, shlex::split(words).unwrap())
    }

    #[test]
    fn what_a_call_makes_is_told_from_its_options_and_not_from_their_values() {
        for (words, product) in [
            ("--version", CallProduct::Answer),
            ("-print-file-name=libm.a -o x", CallProduct::Answer),
            ("-MM -c a.c", CallProduct::Answer),
            ("-x c-header all.h -o all.gch", CallProduct::Answer),
            ("-MD -MT a.o -c a.c", CallProduct::Objects),
            ("-shared a.o -o liba.so", CallProduct::SharedLibrary),
            ("-r a.o b.o -o c.o", CallProduct::Relocatable),
            ("-Xlinker -E a.o", CallProduct::Executable),
        ] {
            assert_eq!(call(words).product(), product, "{words}");
        }
    }

    #[test]
    fn one_source_of_a_link_is_compiled_with_its_options() {
        let link = call("-D A=1 -include b.c -shared -Wl,-z,defs a.c c.c d.o -MF a.d -lm -oa.so");

        let words = link.compiling("a.c", Path::new("a.o")).words.join(" ");

        assert_eq!(link.sources().collect::<Vec<_>>(), ["a.c", "c.c"]);
        assert_eq!(words, "-D A=1 -include b.c -c a.c -o a.o");
        assert_eq!(link.output().unwrap(), Path::new("/b/a.so"));
    }
}
