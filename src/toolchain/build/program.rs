//! The programs that both builds made, with the bitcode of each in one file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::elf::ElfFile;
use super::error::{BuildWarning, Result, UnfitInput};
use super::folder::BuildFolder;
use super::linking::{link_bitcode, merged_hidden_names};
use super::source::{BuildTree, files_under};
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
pub(super) fn gather(
    tree: &BuildTree,
    clang: &Clang,
    warn: &(dyn Fn(BuildWarning) + Sync),
) -> Result<Vec<BuiltProgram>> {
    let measured: HashSet<PathBuf> = executables(&tree.gcov)?.map(|(file, _)| file).collect();
    let twins = executables(&tree.llvm)?.filter(|(file, _)| measured.contains(file));
    let programs = twins.par_bridge().map(|(file, elf)| {
        let program = BuiltProgram::at(&file, tree);
        link_bitcode(&elf, &program.binary, &program.bitcode, &tree.llvm, clang)?;
        let names = merged_hidden_names(&elf);
        if !names.is_empty() {
            warn(BuildWarning::MergedNames {
                program: file,
                names,
            });
        }
        Ok(program)
    });
    let mut programs = programs.collect::<Result<Vec<_>>>()?;
    programs.sort_by(|one, other| one.binary.cmp(&other.binary));
    if programs.is_empty() {
        return Err(UnfitInput::NoExecutable(tree.out.clone()).into());
    }
    Ok(programs)
}
