//! The programs that both builds made, with the bitcode of each in one file.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::elf::ElfFile;
use super::error::{Result, UnfitInput, disk};
use super::folder::BuildFolder;
use super::source::{BuildTree, files_under};
use crate::toolchain::bitcode::{exported_names, split_modules};
use crate::toolchain::compilers::Clang;

#[derive(Clone, Debug, Serialize)]
pub struct BuiltProgram {
    pub bitcode: PathBuf,
    pub binary: PathBuf,
}

impl BuiltProgram {
    /// `file` is the executable's path within each build.
    pub(super) fn at(file: &Path, tree: &BuildTree) -> Self {
        Self {
            bitcode: tree.llvm.path.join(file).with_added_extension("bc"),
            binary: tree.gcov.path.join(file),
        }
    }
}

/// The executables that our compiler made in `folder`, by their paths in it. Those that came with
/// the source, or that `configure` made, carry neither counters nor bitcode.
pub(super) fn executables(
    folder: &BuildFolder,
) -> Result<impl Iterator<Item = (PathBuf, ElfFile)>> {
    let files = files_under(&folder.path)?.into_iter();
    let is_cmakes = |file: &PathBuf| file.starts_with("CMakeFiles");
    let is_mesons = |file: &PathBuf| file.starts_with("meson-private");
    let files = files.filter(move |file| !is_cmakes(file) && !is_mesons(file));
    Ok(files.filter_map(|file| {
        let elf = ElfFile::read_executable(&folder.path.join(&file))?;
        (elf.mentions(".gcda") || !elf.bitcode().is_empty()).then_some((file, elf))
    }))
}

/// Writes the bitcode of each executable that both builds made.
pub(super) fn gather(tree: &BuildTree, clang: &Clang) -> Result<Vec<BuiltProgram>> {
    let measured: HashSet<PathBuf> = executables(&tree.gcov)?.map(|(file, _)| file).collect();
    let mut programs = Vec::new();
    for (file, elf) in executables(&tree.llvm)?.filter(|(file, _)| measured.contains(file)) {
        let program = BuiltProgram::at(&file, tree);
        link_bitcode(&elf, &program.bitcode, &tree.llvm, clang)?;
        programs.push(program);
    }
    if programs.is_empty() {
        return Err(UnfitInput::NoExecutable(tree.out.clone()).into());
    }
    Ok(programs)
}

fn link_bitcode(elf: &ElfFile, output: &Path, folder: &BuildFolder, clang: &Clang) -> Result {
    let scratch = tempfile::tempdir_in(&folder.tools).map_err(disk(&folder.tools))?;
    let modules: Vec<&[u8]> = elf.bitcode().into_iter().flat_map(split_modules).collect();
    let (mut plain, mut overriding) = (Vec::new(), Vec::new());
    let mut defined_later = HashSet::new();
    for (number, module) in modules.into_iter().enumerate().rev() {
        let name = format!("{number}.bc");
        let path = scratch.path().join(&name);
        fs::write(&path, module).map_err(disk(&path))?;
        // As in the executable, the first of several definitions counts.
        let names = exported_names(module);
        if names.iter().any(|name| defined_later.contains(name)) {
            overriding.push(OsString::from(format!("--override={name}")));
        } else {
            plain.insert(0, name);
        }
        defined_later.extend(names);
    }
    let mut link = folder.command(clang.linker()?);
    link.current_dir(&scratch).args(plain).args(overriding);
    folder.run(link.arg("-o").arg(output))
}
