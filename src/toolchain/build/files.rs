//! Building C files that have no build of their own into one program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::error::{Result, UnfitInput};
use super::folder::BuildFolder;
use super::program::{BITCODE_FLAGS, BuiltProgram, coverage_flags};
use super::source::{BuildTree, files_under};
use crate::toolchain::compilers::{Clang, native_compiler};

pub(super) fn build(
    name: &str,
    BuildTree {
        out,
        source,
        llvm,
        gcov,
    }: &BuildTree,
    clang: Option<&Clang>,
    args: &[String],
) -> Result<BuiltProgram> {
    let files = files_under(source)?;
    let ending_in = |ending| {
        let has_it = move |file: &&PathBuf| file.extension().is_some_and(|it| it == ending);
        files.iter().filter(has_it)
    };
    if ending_in("c").next().is_none() {
        return Err(UnfitInput::NothingToBuild.into());
    }
    let from_side = Path::new("..").join(source.strip_prefix(out).unwrap_or(source));
    let headers = ending_in("h").filter_map(|header| header.parent()).unique();
    let includes = headers.flat_map(|folder| ["-iquote".into(), from_side.join(folder).into()]);
    let includes: Vec<OsString> = includes.collect();
    let compile = |folder: &BuildFolder, compiler: &Path, flags: &[&str]| -> Result<Vec<String>> {
        let objects = ending_in("c").enumerate().map(|(number, file)| {
            let object = format!(
                "{number}-{}.o",
                file.file_stem().unwrap_or_default().display()
            );
            let mut command = folder.command(compiler);
            command.args(flags).args(&includes).args(args).arg("-c");
            folder.run(command.arg(from_side.join(file)).args(["-o", &object]))?;
            Ok(object)
        });
        objects.collect()
    };

    let program = BuiltProgram {
        bitcode: llvm.path.join(format!("{name}.bc")),
        binary: gcov.path.join(name),
    };
    let compiler = native_compiler()?;
    let objects = compile(gcov, &compiler, &coverage_flags(&compiler))?;
    let mut link = gcov.command(&compiler);
    link.arg("--coverage").args(objects).args(args).arg("-lm");
    gcov.run(link.arg("-o").arg(&program.binary))?;
    if let Some(clang) = clang {
        let objects = compile(
            llvm,
            &clang.path,
            &[&BITCODE_FLAGS[..], &["-emit-llvm"]].concat(),
        )?;
        let mut link = llvm.command(clang.linker()?);
        llvm.run(link.args(objects).arg("-o").arg(&program.bitcode))?;
    }
    Ok(program)
}
