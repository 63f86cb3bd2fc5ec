//! `kleetune init`: writes a campaign file.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use serde::Serialize;

use super::output::{self, Printer};
use super::{Result, failed};
use crate::api::Failure;
use crate::coverage::Meter;
use crate::doctor::UnfitTarget;
use crate::program::bitcode::BitcodeFile;
use crate::settings::{FUZZ_SPACE, check_name, starter_file};
use crate::toolchain::build::FUZZ_DRIVER_MARK;
use crate::toolchain::shell_word;

#[derive(clap::Args)]
#[command(after_help = "Example:
  kleetune init build/obj-llvm/sed/sed.bc build/obj-gcov/sed/sed")]
pub struct InitArgs {
    /// The program as LLVM bitcode
    bitcode: PathBuf,
    /// The program built with --coverage
    binary: PathBuf,
    /// The campaign's name [default: the binary's]
    #[arg(long)]
    name: Option<String>,
    /// The file to write [default: NAME.toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// KLEE's path, or a command that runs it
    #[arg(long, value_name = "COMMAND", default_value = "klee")]
    klee: super::words::CommandWords,
}

#[derive(Serialize)]
struct WrittenCampaignFile {
    name: String,
    file: PathBuf,
    total_branches: usize,
}

pub fn run(args: InitArgs, output: Printer) -> Result {
    let module = BitcodeFile::read(&args.bitcode).map_err(Failure::invalid)?;
    let meter = Meter::for_binary(&args.binary, None).map_err(Failure::invalid)?;
    let name = args.name.unwrap_or_else(|| name_for(&args.binary));
    check_name(&name).map_err(|cause| Failure::invalid(format!("{cause}; give --name")))?;
    let file = args.out.unwrap_or_else(|| format!("{name}.toml").into());
    let mut klee = args.klee.0;
    if klee[0].contains('/') {
        klee[0] = path::absolute(&klee[0])
            .map_err(failed)?
            .display()
            .to_string();
    }
    let (bitcode, binary) = (
        seen_from(&file, &args.bitcode)?,
        seen_from(&file, &args.binary)?,
    );
    let mut text = starter_file(&name, &bitcode, &binary, &klee);
    if module.has_symbol(FUZZ_DRIVER_MARK) {
        text += FUZZ_SPACE;
    }
    let written = File::create_new(&file).and_then(|mut new| new.write_all(text.as_bytes()));
    written.map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Failure::invalid(format!(
            "{} exists; name a new file with --out",
            file.display()
        )),
        _ => Failure::invalid(format!("cannot write {}: {cause}", file.display())),
    })?;
    if let Some(unfit) = UnfitTarget::of_files(&args.bitcode, &args.binary) {
        output::note(format_args!("warning: {unfit}"));
    }
    let written = WrittenCampaignFile {
        name,
        file,
        total_branches: meter.table().len(),
    };
    output.show(&written, |WrittenCampaignFile { file, total_branches, .. }| {
        let file = shell_word(&file.to_string_lossy());
        format!(
            "Wrote {file}, for a target with {total_branches} branches. Check it, and run it:\n  \
             kleetune doctor {file}\n  kleetune run {file}"
        )
    })
}

fn name_for(binary: &Path) -> String {
    let name = binary.file_name().unwrap_or_default().to_string_lossy();
    name.replace(
        |letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter),
        "-",
    )
}

/// Relative if `path` lies under the file's folder, so that the two can be moved together.
fn seen_from(file: &Path, path: &Path) -> Result<PathBuf> {
    let path = path.canonicalize().map_err(failed)?;
    let file = path::absolute(file).map_err(failed)?;
    let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
    let relative = folder.and_then(|folder| path.strip_prefix(folder).ok());
    Ok(relative.unwrap_or(&path).to_owned())
}
