//! The folder that a build is made in, and the copy of the source in it.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::call::Language;
use super::error::{Result, UnfitInput, disk};
use super::folder::BuildFolder;
use super::includes::copy_with_includes;
use super::links::confine_links;
use crate::sandbox::remove_folder;

/// Marks a folder as what a failed build left, which the next may replace.
const UNFINISHED: &str = "unfinished-build";
const HEADERS: [&str; 7] = ["h", "hh", "hpp", "hxx", "inc", "inl", "def"];
const ARCHIVES: [&str; 6] = [".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".tar.zst"];

pub(super) struct BuildTree {
    pub out: PathBuf,
    pub source: PathBuf,
    /// The one file that the user named, by its path in the copy.
    pub only_file: Option<PathBuf>,
    pub llvm: BuildFolder,
    pub gcov: BuildFolder,
}

impl BuildTree {
    pub fn open(origin: &Path, out: &Path, args: &[String]) -> Result<Self> {
        let origin = origin
            .canonicalize()
            .map_err(|cause| UnfitInput::MissingSource {
                path: origin.to_owned(),
                cause,
            })?;
        let is_one_file = origin.is_file() && Language::of(&origin).is_some();
        if !origin.is_dir() && !is_one_file && archive_stem(&origin).is_none() {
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
            only_file: None,
            llvm: BuildFolder::new(&out, "llvm")?,
            gcov: BuildFolder::new(&out, "gcov")?,
            out,
        };
        if is_one_file {
            let mut headers = entries_of(&origin.with_file_name("")).unwrap_or_default();
            headers.retain(|path| is_header(path));
            tree.only_file = Some(copy_with_includes(&origin, &headers, args, &tree.source)?);
        } else if origin.is_dir() {
            tree.copy(&origin)?;
        } else {
            tree.unpack(&origin)?;
        }
        Ok(tree)
    }

    /// The source's folder, seen from that of either build.
    pub fn source_from_builds(&self) -> PathBuf {
        Path::new("..").join(self.source.strip_prefix(&self.out).unwrap_or(&self.source))
    }

    pub fn source_entries(&self) -> Result<Vec<PathBuf>> {
        entries_of(&self.source)
    }

    fn copy(&self, origin: &Path) -> Result {
        let mut entries = entries_of(origin)?;
        entries.retain(|entry| !entry.ends_with(".git") && !self.out.starts_with(entry));
        if entries.is_empty() {
            return Err(UnfitInput::EmptySource(origin.to_owned()).into());
        }
        self.gcov.copy(&entries, &self.source)?;
        confine_links(origin, &self.source, &self.gcov)
    }

    fn unpack(&mut self, archive: &Path) -> Result {
        let mut tar = self.gcov.command("tar");
        tar.args(["--no-same-owner", "-xf"]).arg(archive);
        self.gcov.run(tar.arg("-C").arg(&self.source))?;
        confine_links(&self.source, &self.source, &self.gcov)?;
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

fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(disk(folder))?;
    let paths = entries.map_ok(|entry| entry.path());
    paths.try_collect().map_err(disk(folder))
}

pub(super) fn is_header(path: &Path) -> bool {
    let ending = path.extension().and_then(|it| it.to_str());
    ending.is_some_and(|ending| HEADERS.contains(&ending))
}

/// `sed-4.9` for the folder or for `sed-4.9.tar.xz`, and `tool` for `tool.c`.
pub fn program_name(source: &Path) -> String {
    let source = source.canonicalize().unwrap_or_else(|_| source.to_owned());
    let name = match source.is_file() && Language::of(&source).is_some() {
        true => source.file_stem(),
        false => source.file_name(),
    };
    let name = name.unwrap_or_default().to_string_lossy();
    archive_stem(&source).unwrap_or(&name).to_owned()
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
