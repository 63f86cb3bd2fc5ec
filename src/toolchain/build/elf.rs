//! What is read from the objects and executables that a build makes.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use memchr::memmem;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, SymbolKind};

/// Where clang puts an object's bitcode.
pub(super) const CLANG_SECTION: &str = ".llvmbc";
/// Where it is moved to, in an object that may go into an archive.
pub(super) const KEPT_SECTION: &str = ".kleetune_bc";

pub(super) struct ElfFile(Vec<u8>);

impl ElfFile {
    pub fn read(path: &Path) -> Option<Self> {
        starts_with(path, b"\x7fELF").then(|| fs::read(path).ok().map(Self))?
    }

    pub fn read_executable(path: &Path) -> Option<Self> {
        let mode = path.metadata().ok()?.permissions().mode();
        let file = (mode & 0o100 != 0).then(|| Self::read(path))??;
        let parsed = file.parse()?;
        let is_executable = parsed.kind() != ObjectKind::Relocatable && parsed.entry() != 0;
        is_executable.then_some(file)
    }

    pub fn defines(&self, name: &str) -> bool {
        let symbol = self.parse().and_then(|file| {
            let symbol = file.symbol_by_name(name)?;
            Some(symbol.is_definition() && symbol.is_global())
        });
        symbol == Some(true)
    }

    /// The names and sizes of the variables that a shared library offers.
    pub fn shared_variables(&self) -> Vec<(String, u64)> {
        let Some(file) = self.parse() else {
            return Vec::new();
        };
        let symbols = file.dynamic_symbols();
        let variables = symbols.filter(|it| it.is_definition() && it.kind() == SymbolKind::Data);
        let named = variables.filter_map(|it| Some((it.name().ok()?.to_owned(), it.size())));
        named.collect()
    }

    /// Whether `text` ends one of its strings, such as the name of a symbol or of a source file.
    pub fn mentions(&self, text: &str) -> bool {
        memmem::find(&self.0, format!("{text}\0").as_bytes()).is_some()
    }

    /// The bitcode of the objects that were linked, one after the other.
    pub fn bitcode(&self) -> Vec<&[u8]> {
        let section = |name| self.parse()?.section_by_name(name)?.data().ok();
        [CLANG_SECTION, KEPT_SECTION]
            .into_iter()
            .filter_map(section)
            .collect()
    }

    fn parse(&self) -> Option<object::File<'_>> {
        object::File::parse(&self.0[..]).ok()
    }
}

/// Whether it is an object, an executable or an archive.
pub(super) fn is_compiled(path: &Path) -> bool {
    starts_with(path, b"\x7fELF") || starts_with(path, b"!<ar")
}

fn starts_with(path: &Path, magic: &[u8; 4]) -> bool {
    let mut start = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *magic
}
