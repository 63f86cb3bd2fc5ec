//! Finds the notes and sources of a build from its binary, which names the counters of every
//! object linked into it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::MeterError;
use super::paths::moved_along;
use crate::coverage::format::{Compiler, Header, Notes};
use crate::coverage::location::normalise;

pub struct InstrumentedBuild {
    /// Where each object would write its counters, exactly as the binary spells it.
    pub counters: Vec<PathBuf>,
    /// The notes of the same objects.
    pub notes: Vec<NotesFile>,
    pub moved: Option<BuildMove>,
}

pub struct NotesFile {
    pub path: PathBuf,
    pub header: Header,
    pub bytes: Vec<u8>,
}

/// The folder that holds all the objects was built at `old`, and is now at `new`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildMove {
    #[serde(with = "super::saved::any_path")]
    old: PathBuf,
    #[serde(with = "super::saved::any_path")]
    new: PathBuf,
}

impl InstrumentedBuild {
    pub fn of(binary: &Path) -> Result<Self, MeterError> {
        let real = fs::canonicalize(binary).map_err(MeterError::io("find", binary))?;
        if !real.is_file() {
            return Err(MeterError::NotInstrumented(binary.to_owned()));
        }
        let image = fs::read(&real).map_err(MeterError::io("read", binary))?;
        if image.starts_with(b"#!") {
            return Err(MeterError::Script(binary.to_owned()));
        }
        let counters = counter_paths(&image);
        if counters.is_empty() {
            return Err(MeterError::NotInstrumented(binary.to_owned()));
        }

        let recorded = counters
            .iter()
            .map(|path| path.with_extension("gcno"))
            .collect_vec();
        let mut errors = Vec::new();
        for moved in [None].into_iter().chain(possible_moves(&recorded, &real)) {
            let paths = recorded.iter().map(|path| match &moved {
                Some(BuildMove { old, new }) => moved_along(&normalise(path), old, new),
                None => existing(path).unwrap_or_else(|| path.clone()),
            });
            match read_notes(paths.collect(), binary, &image) {
                Ok(notes) => {
                    return Ok(Self {
                        counters,
                        notes,
                        moved,
                    });
                }
                Err(error) => errors.push(error),
            }
        }
        // Notes that are there and unfit say more than the places where there are none.
        let telling = |error: &_| !matches!(error, MeterError::MissingNotes { .. });
        Err(errors.swap_remove(errors.iter().position(telling).unwrap_or(0)))
    }
}

impl NotesFile {
    pub fn read(path: PathBuf) -> Result<Self, MeterError> {
        let bytes = fs::read(&path).map_err(MeterError::io("read", &path))?;
        match Header::of_notes(&bytes) {
            Ok(header) => Ok(Self {
                path,
                header,
                bytes,
            }),
            Err(cause) => Err(MeterError::BadNotes { notes: path, cause }),
        }
    }

    /// The absolute, normal paths of sources that a compiler running in `directory` spelt so.
    pub fn resolve(
        &self,
        sources: &[&Path],
        directory: Option<&Path>,
        moved: Option<&BuildMove>,
    ) -> Vec<Arc<str>> {
        let directory = directory.unwrap_or_else(|| self.guess_directory(sources));
        let resolve = |source: &&Path| {
            let recorded = directory.join(source);
            let normal = normalise(&recorded);
            let path = moved
                .and_then(|BuildMove { old, new }| existing(&moved_along(&normal, old, new)))
                .or_else(|| existing(&recorded))
                .unwrap_or(normal);
            Arc::from(path.to_string_lossy())
        };
        sources.iter().map(resolve).collect()
    }

    /// A compiler nearly always runs in its object's folder or above it.
    fn guess_directory(&self, sources: &[&Path]) -> &Path {
        let missing = |folder: &&Path| {
            let is_missing = |source: &&&Path| !folder.join(source).is_file();
            sources.iter().filter(is_missing).count()
        };
        let folders = self.path.ancestors().skip(1);
        folders.min_by_key(missing).unwrap_or(&self.path)
    }
}

/// The normal form of a file's path. Links are resolved only where a `..` after one needs it.
fn existing(path: &Path) -> Option<PathBuf> {
    let normal = normalise(path);
    if normal.is_file() {
        Some(normal)
    } else {
        fs::canonicalize(path).ok()
    }
}

/// The absolute paths that end in `.gcda` among a binary's strings.
fn counter_paths(image: &[u8]) -> Vec<PathBuf> {
    const ENDING: &[u8] = b".gcda\0";
    let paths = memmem::find_iter(image, ENDING).filter_map(|found| {
        // Other constants may come before the path, with no zero between them.
        let start = memchr::memrchr(0, &image[..found]).map_or(0, |nul| nul + 1);
        let string = &image[start..found + ENDING.len() - 1];
        path_with_notes(string).or_else(|| likely_path(string))
    });
    paths.map(Path::to_owned).sorted().dedup().collect()
}

/// The longest end of `string` that has notes beside it.
fn path_with_notes(string: &[u8]) -> Option<&Path> {
    // A string that begins with a slash is whole, or follows the last bytes of a number.
    let latest_start = if string[0] == b'/' { 2 } else { string.len() };
    memchr::memchr_iter(b'/', string)
        .filter(|&start| start == 0 || (start <= latest_start && string[start + 1] != b'/'))
        .map(|start| Path::new(OsStr::from_bytes(&string[start..])))
        .find(|path| path.with_extension("gcno").is_file())
}

/// The end of `string` that looks like the path of an object whose notes have moved or gone.
fn likely_path(string: &[u8]) -> Option<&Path> {
    let text = string.utf8_chunks().last()?.valid();
    let text = text.rsplit(char::is_control).next()?;
    let path = &text[text.find('/')?..];
    let is_pattern = path.contains("%s") || path.ends_with("/.gcda");
    let is_relative = path.len() < text.len() && path.matches('/').count() < 2;
    (!is_pattern && !is_relative).then(|| Path::new(path))
}

/// One move must explain all the objects: looking for each alone would confuse equal names.
fn possible_moves(notes: &[PathBuf], binary: &Path) -> Vec<Option<BuildMove>> {
    let notes = notes.iter().map(|path| normalise(path)).collect_vec();
    let shared = notes[0]
        .ancestors()
        .skip(1)
        .filter(|folder| notes.iter().all(|path| path.starts_with(folder)));
    iproduct!(binary.ancestors().skip(1), shared)
        .map(|(new, old)| {
            Some(BuildMove {
                old: old.to_owned(),
                new: new.to_owned(),
            })
        })
        .collect()
}

fn read_notes(
    paths: Vec<PathBuf>,
    binary: &Path,
    image: &[u8],
) -> Result<Vec<NotesFile>, MeterError> {
    let binary = binary.to_owned();
    if let Some(notes) = paths.iter().find(|path| !path.is_file()).cloned() {
        return Err(MeterError::MissingNotes { binary, notes });
    }
    let files: Vec<_> = paths.into_iter().map(NotesFile::read).try_collect()?;
    let mut stamps = HashMap::new();
    for file in &files {
        let Header { version, stamp } = file.header;
        let linked = stamps
            .entry(version)
            .or_insert_with(|| words_after(image, version.0));
        // Clang may fold its stamp into code, so there only the counters can show stale notes.
        let is_gcc = |notes: Notes| notes.compiler != Compiler::Clang;
        if !linked.contains(&stamp) && Notes::parse(&file.bytes).is_ok_and(is_gcc) {
            let notes = file.path.clone();
            return Err(MeterError::StaleNotes { binary, notes });
        }
    }
    Ok(files)
}

/// GCC describes each object to its runtime by a version, a pointer and then the stamp.
fn words_after(image: &[u8], version: u32) -> HashSet<u32> {
    memmem::find_iter(image, &version.to_ne_bytes())
        .flat_map(|found| image[found..].as_chunks().0.iter().take(5))
        .map(|&word| u32::from_ne_bytes(word))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_told_from_the_data_and_the_strings_around_them() {
        let image = b"\0/b/a.gcda\0\x2f\xf3\xff\xff/b/c d.gcda\0\0@/b/e.gcda\0/b/a.gcda\0\
                      .gcda\0%s/%s.gcda\0out/x.gcda\0/b/f.gcda.txt\0";
        let expected = ["/b/a.gcda", "/b/c d.gcda", "/b/e.gcda"].map(PathBuf::from);
        assert_eq!(counter_paths(image), expected);
    }

    #[test]
    fn notes_show_where_a_path_begins_after_a_slash_in_other_data() {
        let folder = tempfile::tempdir().unwrap();
        let counters = folder.path().join("a.gcda");
        fs::File::create(counters.with_extension("gcno")).unwrap();
        for before in [&b"0123456789+/"[..], &15.5f64.to_le_bytes()] {
            let image = [before, counters.as_os_str().as_bytes(), b"\0"].concat();
            assert_eq!(counter_paths(&image)[0].as_os_str(), counters);
        }
    }
}
