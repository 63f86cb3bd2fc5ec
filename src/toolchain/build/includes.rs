//! Copying a single source file with what it includes, as a harness does the file that it tests.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use super::call::{CompilerCall, Language};
use super::error::{Result, disk};
use crate::toolchain::compilers::native_compiler;

/// Copies `file`, the `headers` beside it and all that it includes by a relative path, from the
/// nearest folder that holds them all. Returns its path within `copy`.
pub(super) fn copy_with_includes(
    file: &Path,
    headers: &[PathBuf],
    args: &[String],
    copy: &Path,
) -> Result<PathBuf> {
    let folder = file.with_file_name("");
    let name = Path::new(file.file_name().unwrap_or_default());
    let mut files = included_by(name, &folder, args)?;
    files.extend(
        headers
            .iter()
            .filter_map(|it| it.file_name())
            .map(PathBuf::from),
    );
    files.push(name.to_owned());
    let depth = folder.ancestors().count() - 1;
    files.retain(|it| it.is_relative() && levels_up(it) <= depth && folder.join(it).is_file());

    let levels = files.iter().map(|it| levels_up(it)).max().unwrap_or(0);
    let place: PathBuf = folder.iter().skip(1 + depth - levels).collect();
    for file in files {
        let (from, to) = (folder.join(&file), copy.join(&place).join(&file));
        let above = to.with_file_name("");
        fs::create_dir_all(&above).map_err(disk(&above))?;
        fs::write(&to, fs::read(&from).map_err(disk(&from))?).map_err(disk(&to))?;
    }
    Ok(place.join(name))
}

/// As the compiler finds them. Its complaints are left for the build to show.
fn included_by(name: &Path, folder: &Path, args: &[String]) -> Result<Vec<PathBuf>> {
    let compiler = native_compiler()?;
    let macros = CompilerCall::new(folder, Language::C, args.to_vec()).macro_options();
    let mut command = Command::new(&compiler);
    command
        .args(["-MM", "-MG", "-MT", "rule", "-I."])
        .args(macros);
    command.arg(Path::new(".").join(name)).current_dir(folder);
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(disk(&compiler))?;
    Ok(prerequisites(&String::from_utf8_lossy(&output.stdout)))
}

/// Those of a rule for `make`.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0");
    let words = rule.split_ascii_whitespace().skip(1);
    let names = words.map(|it| it.replace('\0', " ").replace("\\#", "#").replace("$$", "$"));
    names.map(PathBuf::from).collect()
}

/// How far a relative path climbs above the folder where it starts.
fn levels_up(path: &Path) -> usize {
    let heights = path.components().scan(0, |height: &mut isize, part| {
        *height += match part {
            Component::ParentDir => 1,
            Component::Normal(_) => -1,
            _ => 0,
        };
        Some(*height)
    });
    heights.fold(0, isize::max).unsigned_abs()
}
