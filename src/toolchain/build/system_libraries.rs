//! Stand-ins for the variables of the system's libraries, which are not in the bitcode.
//!
//! A function that KLEE lacks ends only the paths that call it. With one variable that it lacks,
//! KLEE does not start.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::elf::ElfFile;
use crate::sandbox::libraries_of;

/// KLEE has what these define, in uClibc or in its own process.
const KLEES_OWN: [&str; 9] = [
    "ld-",
    "libc.",
    "libc++",
    "libdl.",
    "libgcc_s.",
    "libm.",
    "libpthread.",
    "librt.",
    "libstdc++.",
];

/// C code that defines, as zeros, those of `imported` that a library of `executable` has. It is
/// empty if there is none.
pub(super) fn stand_ins(executable: &Path, imported: &BTreeSet<String>) -> String {
    let is_klees = |library: &PathBuf| {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        KLEES_OWN.iter().any(|start| name.starts_with(start))
    };
    let libraries = libraries_of(executable)
        .into_iter()
        .filter(|it| !is_klees(it));
    let libraries = libraries.filter_map(|library| ElfFile::read(&library));
    let variables: BTreeMap<String, u64> = libraries.flat_map(|it| it.shared_variables()).collect();
    let needed = variables
        .iter()
        .filter(|(name, _)| imported.contains(*name));
    needed
        .map(|(name, size)| format!("__attribute__((weak, aligned(16))) char {name}[{size}];\n"))
        .collect()
}
