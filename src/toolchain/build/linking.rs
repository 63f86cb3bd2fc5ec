//! From the modules in an executable to the one file that KLEE reads.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::elf::ElfFile;
use super::error::{Result, disk};
use super::folder::BuildFolder;
use super::selects::with_forks;
use super::system_libraries::stand_ins;
use crate::program::bitcode::{SymbolBinding, contents_of, split_modules};
use crate::toolchain::compilers::Clang;

/// Writes the bitcode of the executable `elf`, which is at `executable`, to `output`.
pub(super) fn link_bitcode(
    elf: &ElfFile,
    executable: &Path,
    output: &Path,
    folder: &BuildFolder,
    clang: &Clang,
) -> Result {
    let scratch = tempfile::tempdir_in(&folder.tools).map_err(disk(&folder.tools))?;
    let write = |name: &str, bytes: &[u8]| {
        let path = scratch.path().join(name);
        fs::write(&path, bytes).map_err(disk(&path))
    };
    // Of its passes, it runs only the one that inlines what must be inlined.
    let compile = |name: &str, output: &Path| {
        let mut command = folder.command(&clang.path);
        command.args(["-O0", "-w", "-c", "-emit-llvm", name, "-o"]);
        folder.run(command.arg(output).current_dir(&scratch))
    };

    let modules: Vec<&[u8]> = elf.bitcode().into_iter().flat_map(split_modules).collect();
    let (mut plain, mut overriding) = (Vec::new(), Vec::new());
    let (mut defined_later, mut imported) = (HashSet::new(), BTreeSet::new());
    for (number, module) in modules.into_iter().enumerate().rev() {
        let file = format!("{number}.bc");
        write(&file, module)?;
        let contents = contents_of(module);
        let names = |binding| contents.names(binding).map(str::to_owned);
        // As in the executable, the first of several definitions counts.
        if names(SymbolBinding::Exported).any(|name| defined_later.contains(&name)) {
            overriding.push(format!("--override={file}"));
        } else {
            plain.insert(0, file);
        }
        defined_later.extend(names(SymbolBinding::Exported));
        imported.extend(names(SymbolBinding::Imported));
    }
    let variables = stand_ins(executable, &imported);
    if !variables.is_empty() {
        write("variables.c", variables.as_bytes())?;
        compile("variables.c", "variables.bc".as_ref())?;
        plain.push("variables.bc".to_owned());
    }

    let whole = scratch.path().join("whole.ll");
    let mut link = folder.command(clang.linker()?);
    link.current_dir(&scratch).args(plain).args(overriding);
    folder.run(link.args(["-S", "-o", "whole.ll"]))?;
    let text = fs::read_to_string(&whole).map_err(disk(&whole))?;
    write("whole.ll", with_forks(&text, &clang.version).as_bytes())?;
    compile("whole.ll", output)
}

/// The names that an executable defines more than once, and hides in at least one of those places.
/// Shared libraries would each have used their own.
pub(super) fn merged_hidden_names(elf: &ElfFile) -> Vec<String> {
    let modules = elf.bitcode().into_iter().flat_map(split_modules);
    let symbols = modules.flat_map(|module| contents_of(module).symbols);
    let defined = symbols.filter(|it| it.binding == SymbolBinding::Exported);
    let hidings = defined.map(|it| (it.name, it.is_hidden)).into_group_map();
    let merged = hidings
        .into_iter()
        .filter(|(_, hidden)| hidden.len() > 1 && hidden.contains(&true));
    merged.map(|(name, _)| name).sorted().collect()
}
