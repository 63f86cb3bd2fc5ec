//! The folder that a build is made in, and the copy of the source in it.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::error::{Result, UnfitInput, disk};
use super::folder::BuildFolder;
use crate::sandbox::remove_folder;

/// Marks a folder as what a failed build left, which the next may replace.
const UNFINISHED: &str = "unfinished-build";
const ARCHIVES: [&str; 6] = [".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".tar.zst"];

pub(super) struct BuildTree {
    pub out: PathBuf,
    pub source: PathBuf,
    pub llvm: BuildFolder,
    pub gcov: BuildFolder,
}

impl BuildTree {
    pub fn open(origin: &Path, out: &Path) -> Result<Self> {
        let origin = origin
            .canonicalize()
            .map_err(|cause| UnfitInput::MissingSource {
                path: origin.to_owned(),
                cause,
            })?;
        let is_c_file = origin.extension().is_some_and(|it| it == "c");
        if !origin.is_dir() && !is_c_file && archive_stem(&origin).is_none() {
            return Err(UnfitInput::UnknownSource(origin).into());
        }
        if out.canonicalize().is_ok_and(|out| origin.starts_with(out)) {
            return Err(UnfitInput::OutHoldsSource(out.to_owned()).into());
        }
        let above = std::path::absolute(out).map_err(disk(out))?;
        let above = above.parent().unwrap_or(&above);
        let nearest = above.ancestors().find_map(|it| it.canonicalize().ok());
        if nearest.is_some_and(|it| it.starts_with(&origin) && it != origin) {
            return Err(UnfitInput::OutWithinSource(out.to_owned()).into());
        }
        if out.join(UNFINISHED).exists() {
            remove_folder(out).map_err(disk(out))?;
        } else if fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(UnfitInput::OutNotEmpty(out.to_owned()).into());
        }
        let copy = out.join("source");
        fs::create_dir_all(&copy).map_err(disk(&copy))?;
        fs::write(out.join(UNFINISHED), "").map_err(disk(out))?;
        let out = out.canonicalize().map_err(disk(out))?;
        let mut tree = Self {
            source: out.join("source"),
            llvm: BuildFolder::new(&out, "obj-llvm")?,
            gcov: BuildFolder::new(&out, "obj-gcov")?,
            out,
        };
        if origin.is_dir() || is_c_file {
            tree.copy(&origin, &tree.source)?;
        } else {
            tree.unpack(&origin)?;
        }
        Ok(tree)
    }

    /// Times are kept, or `make` would generate again what a release ships ready made.
    pub fn copy(&self, from: &Path, into: &Path) -> Result {
        let entries = match fs::read_dir(from) {
            Ok(entries) => entries
                .map_ok(|entry| entry.path())
                .try_collect()
                .map_err(disk(from))?,
            Err(_) => with_headers(from),
        };
        let is_wanted = |entry: &&PathBuf| {
            !entry.ends_with(".git") && (from == self.source || !self.out.starts_with(entry))
        };
        let entries = entries.iter().filter(is_wanted).collect_vec();
        if entries.is_empty() {
            return Err(UnfitInput::EmptySource(from.to_owned()).into());
        }
        self.gcov
            .run(self.gcov.command("cp").arg("-RPp").args(entries).arg(into))?;
        self.gcov
            .run(self.gcov.command("chmod").args(["-R", "u+w"]).arg(into))
    }

    fn unpack(&mut self, archive: &Path) -> Result {
        let mut tar = self.gcov.command("tar");
        tar.args(["--no-same-owner", "-xf"]).arg(archive);
        self.gcov.run(tar.arg("-C").arg(&self.source))?;
        let entries = fs::read_dir(&self.source).map_err(disk(&self.source))?;
        if let Ok(top) = entries.flatten().map(|entry| entry.path()).exactly_one()
            && top.is_dir()
        {
            self.source = top;
        }
        Ok(())
    }

    pub fn finish(self) -> Result {
        fs::remove_file(self.out.join(UNFINISHED)).map_err(disk(&self.out))
    }
}

/// A C file, and the headers beside it.
fn with_headers(file: &Path) -> Vec<PathBuf> {
    let beside = file.parent().and_then(|folder| fs::read_dir(folder).ok());
    let beside = beside.into_iter().flatten().flatten().map(|it| it.path());
    let headers = beside.filter(|path| path.extension().is_some_and(|it| it == "h"));
    headers.chain([file.to_owned()]).collect()
}

/// `sed-4.9` for the folder or for `sed-4.9.tar.xz`, and `tool` for `tool.c`.
pub fn program_name(source: &Path) -> String {
    let source = source.canonicalize().unwrap_or_else(|_| source.to_owned());
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let stem = archive_stem(&source).or(name.strip_suffix(".c"));
    stem.unwrap_or(&name).to_owned()
}

fn archive_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    ARCHIVES.iter().find_map(|ending| name.strip_suffix(ending))
}

/// The plain files under `folder`, relative to it and sorted, less those in hidden folders.
pub(super) fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name();
    entries
        .into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_ok(|entry| entry.file_type().is_file())
        .filter_map_ok(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()))
        .map(|file| file.map_err(|error| disk(folder)(error.into())))
        .collect()
}
