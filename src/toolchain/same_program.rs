//! Whether a bitcode and a binary are one program.
//!
//! Two good builds may differ in compiler, flags, folder and libraries, and one may be of a copy that
//! is renamed or patched for KLEE. So each refusal rests on more than such a difference explains.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use memchr::memmem;

use super::build::{FUZZ_ENTRY, Language};
use crate::coverage::InstrumentedFunction;
use crate::program::bitcode::{BitcodeFile, ModuleContents, SymbolBinding};

/// Each is sought in the whole binary.
const MOST_SAMPLES: usize = 200;
/// A shorter text is in any binary.
const SHORTEST_TEXT: usize = 4;
/// Fewer lines may well be the same in two programs.
const FEWEST_TELLING_LINES: usize = 3;

#[derive(Debug, thiserror::Error)]
#[error(
    "{} and {} are not the same program: {evidence}; name the two builds of one program, as \
     `kleetune prepare` prints them",
    bitcode.display(),
    binary.display()
)]
pub struct DifferentPrograms {
    bitcode: PathBuf,
    binary: PathBuf,
    evidence: ProgramDifference,
}

#[derive(Debug, PartialEq, Eq, derive_more::Display)]
enum ProgramDifference {
    #[display("the binary's `{function}` is in {file}, and the bitcode has no code from that file")]
    EntryFile { function: String, file: String },
    #[display("the bitcode lacks most of the binary's functions, such as `{_0}`")]
    BinaryFunctions(String),
    #[display("the binary lacks most of the bitcode's functions, such as `{_0}`")]
    BitcodeFunctions(String),
    #[display("the binary lacks most of the bitcode's texts, such as {_0:?}")]
    Texts(String),
    #[display("the build made this bitcode for {}", _0.display())]
    Sibling(PathBuf),
}

/// What cannot be read is no evidence, and is left to the checks of each file.
pub fn check_same_program(bitcode: &Path, binary: &Path) -> Result<(), DifferentPrograms> {
    let difference = || {
        let file = BitcodeFile::read(bitcode).ok()?;
        let functions = InstrumentedFunction::all_in(binary).ok()?;
        // The driver of a fuzz entry point is not instrumented.
        let named = |name| functions.iter().find(|function| function.name == name);
        let entry = named("main").or(named(FUZZ_ENTRY));
        let pair = BuildPair {
            module: file.contents()?,
            entry_lines: entry.and_then(|entry| file.lines_of(&entry.name)),
            entry,
            functions: &functions,
            image: &fs::read(binary).ok()?,
        };
        pair.difference()
    };
    let sibling = sibling_of(bitcode, binary).map(ProgramDifference::Sibling);
    sibling.or_else(difference).map_or(Ok(()), |evidence| {
        Err(DifferentPrograms {
            bitcode: bitcode.to_owned(),
            binary: binary.to_owned(),
            evidence,
        })
    })
}

/// The bitcode's own binary, if `prepare` made that and `binary` as two programs of one project.
/// They may differ by no more than a macro, as `md5sum` and `sha1sum` do.
fn sibling_of(bitcode: &Path, binary: &Path) -> Option<PathBuf> {
    let (bitcode, binary) = (bitcode.canonicalize().ok()?, binary.canonicalize().ok()?);
    let (out, own) = bitcode.ancestors().find_map(|out| {
        let file = bitcode.strip_prefix(out.join("obj-llvm")).ok()?;
        Some((out, out.join("obj-gcov").join(file.with_extension(""))))
    })?;
    let file = binary.strip_prefix(out.join("obj-gcov")).ok()?;
    let other_bitcode = out.join("obj-llvm").join(file).with_added_extension("bc");
    let differs = fs::read(other_bitcode).ok()? != fs::read(&bitcode).ok()?;
    (differs && own.is_file()).then_some(own)
}

struct BuildPair<'a> {
    module: ModuleContents,
    /// The bitcode's lines of the binary's entry function.
    entry_lines: Option<BTreeSet<u32>>,
    entry: Option<&'a InstrumentedFunction>,
    functions: &'a [InstrumentedFunction],
    image: &'a [u8],
}

/// Things of one build, by whether the other has them.
struct SoughtItems {
    found: usize,
    missing: Vec<String>,
}

impl SoughtItems {
    fn of<T: AsRef<[u8]>>(items: impl Iterator<Item = T>, has: impl Fn(&T) -> bool) -> Self {
        let items = items.collect_vec();
        let sample = items.iter().step_by(items.len() / MOST_SAMPLES + 1);
        let (found, missing): (Vec<_>, Vec<_>) = sample.partition(|item| has(item));
        let spelt = |item: &T| format!("{:.60}", String::from_utf8_lossy(item.as_ref()));
        Self {
            found: found.len(),
            missing: missing.into_iter().map(spelt).collect(),
        }
    }

    /// An example, if most are missing.
    fn mostly_missing(&self) -> Option<String> {
        (self.missing.len() > self.found).then(|| self.missing[0].clone())
    }
}

impl BuildPair<'_> {
    fn difference(&self) -> Option<ProgramDifference> {
        use ProgramDifference::{BinaryFunctions, BitcodeFunctions, EntryFile, Texts};

        let (of_binary, of_bitcode) = (self.binary_functions(|_| true), self.bitcode_functions());
        let texts = self.texts();
        if let Some(entry) = self.entry
            && self.lacks_file_of(entry)
            && !self.is_renamed_copy(entry, &texts)
        {
            let file = entry.file.file_name().unwrap_or_default();
            return Some(EntryFile {
                function: entry.name.clone(),
                file: file.display().to_string(),
            });
        }
        let (of_binary, of_bitcode) = (of_binary.mostly_missing(), of_bitcode.mostly_missing());
        // Alone, each may be a library, or code that is only in one build.
        match (of_binary, of_bitcode) {
            (Some(name), Some(_)) if self.entries_differ() => Some(BinaryFunctions(name)),
            _ if self.has_code_for_klee_alone() => None,
            (Some(name), Some(_)) => Some(BinaryFunctions(name)),
            (_, Some(name)) => self.entries_differ().then_some(BitcodeFunctions(name)),
            (Some(name), None) if self.entries_differ() => Some(BinaryFunctions(name)),
            (_, None) => {
                let shares_none = texts.found == 0 && texts.missing.len() > 1;
                let text = texts.mostly_missing()?;
                (shares_none || self.entries_differ()).then_some(Texts(text))
            }
        }
    }

    fn lacks_file_of(&self, entry: &InstrumentedFunction) -> bool {
        let names = self.module.source_names.iter().map(Path::new);
        let is_header = |path: &Path| path.extension().is_some_and(|it| it == "h");
        let mut files = names.filter(|path| path.extension().is_some() && !is_header(path));
        let names_its_files = files.clone().any(|file| Language::of(file).is_some());
        names_its_files && !files.any(|file| file.file_stem() == entry.file.file_stem())
    }

    /// Nothing speaks against it, and something for it.
    fn is_renamed_copy(&self, entry: &InstrumentedFunction, texts: &SoughtItems) -> bool {
        let functions = self.binary_functions(|function| function.file == entry.file);
        let has_same_lines = self.entry_lines.as_ref().is_some_and(|lines| {
            // Only clang counts the closing brace.
            let further = lines.difference(&entry.lines).count();
            entry.lines.len() >= FEWEST_TELLING_LINES
                && lines.is_superset(&entry.lines)
                && further <= 1
        });
        let has_a_whole_text = self.telling_texts().any(|text| self.image_has(text));
        let has_other_code = !texts.missing.is_empty()
            || self.bitcode_functions().mostly_missing().is_some()
            || self.entries_differ();
        let mut files = self.module.source_names.iter().map(Path::new);
        let has_same_language = files.any(|file| Language::of(file) == Language::of(&entry.file));
        has_same_language
            && functions.missing.is_empty()
            && (!has_other_code || self.has_code_for_klee_alone())
            && (functions.found > 0 || has_a_whole_text || has_same_lines)
    }

    /// Whether the entry function has other lines in each, even if it has moved within its file.
    fn entries_differ(&self) -> bool {
        let both = self.entry.zip(self.entry_lines.as_ref());
        both.is_some_and(|(entry, lines)| {
            let shared = lines.intersection(&entry.lines).count();
            let moved = from_first(lines)
                .intersection(&from_first(&entry.lines))
                .count();
            2 * shared.max(moved) < lines.len().max(entry.lines.len())
        })
    }

    /// As with `#ifdef KLEE`, or a patched copy.
    fn has_code_for_klee_alone(&self) -> bool {
        self.only_bitcode_imports(|name| name.starts_with("klee_"))
    }

    fn only_bitcode_imports(&self, is_sought: impl Fn(&str) -> bool) -> bool {
        let mut imports = self.module.names(SymbolBinding::Imported);
        imports.any(|name| is_sought(name) && !self.image_has(name.as_ref()))
    }

    fn binary_functions(&self, is_wanted: impl Fn(&InstrumentedFunction) -> bool) -> SoughtItems {
        let symbols = self.module.symbols.iter().map(|it| plain_name(&it.name));
        let described = self.module.source_names.iter().map(String::as_str);
        let known: HashSet<&str> = symbols.chain(described).collect();
        let wanted = self.functions.iter().filter(|function| is_wanted(function));
        let names = wanted.map(|function| plain_name(&function.name));
        SoughtItems::of(names.filter(is_telling).unique(), |it| known.contains(it))
    }

    fn bitcode_functions(&self) -> SoughtItems {
        let instrumented: HashSet<&str> = self.functions.iter().map(|it| &*it.name).collect();
        // An inlined function leaves its name only in debugging information.
        let names_statics = self.image_has(b".debug_info\0");
        let defined = self.module.symbols.iter().filter(|it| match it.binding {
            SymbolBinding::Exported => it.is_function,
            SymbolBinding::Static => it.is_function && names_statics,
            SymbolBinding::Imported | SymbolBinding::Optional => false,
        });
        let names = defined.map(|symbol| plain_name(&symbol.name));
        SoughtItems::of(names.filter(is_telling).unique(), |name| {
            instrumented.contains(name) || self.image_has(format!("{name}\0").as_ref())
        })
    }

    /// GCC may copy a text with instructions that each hold a word of it.
    fn texts(&self) -> SoughtItems {
        // With `-DNDEBUG` in the binary alone, any of them may be an assertion's.
        let has_own_assertions = self.only_bitcode_imports(|name| name == "__assert_fail");
        let mut texts = SoughtItems::of(self.telling_texts(), |text| {
            self.image_has(&text[..if text.len() < 8 { SHORTEST_TEXT } else { 8 }])
        });
        if has_own_assertions {
            texts.missing.clear();
        }
        texts
    }

    /// Not `__FILE__` or clang's `__PRETTY_FUNCTION__`, nor the newline that GCC leaves to `puts`.
    fn telling_texts(&self) -> impl Iterator<Item = &[u8]> {
        let texts = self.module.texts.iter().map(|text| text.trim_ascii_end());
        texts.filter(|text| {
            let is_file = Language::of(Path::new(&*String::from_utf8_lossy(text))).is_some();
            text.len() >= SHORTEST_TEXT && !is_file && !text.ends_with(b")")
        })
    }

    fn image_has(&self, bytes: &[u8]) -> bool {
        memmem::find(self.image, bytes).is_some()
    }
}

fn from_first(lines: &BTreeSet<u32>) -> BTreeSet<u32> {
    let first = lines.first().copied().unwrap_or_default();
    lines.iter().map(|line| line - first).collect()
}

/// Without what a compiler or linker adds to tell copies apart, as in `parse.part.0`.
fn plain_name(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// Names that begin with an underscore are the compiler's, or mangled after its C++ library.
fn is_telling(name: &&str) -> bool {
    !name.is_empty() && !name.starts_with('_') && *name != "main"
}
