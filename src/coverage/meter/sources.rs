//! Where the source files are that a build's notes name.
//!
//! A parser generator's `#line` names its files from the folder that it ran in, which for a release
//! was on its author's machine. Those files are sought near the build's other sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::build::{BuildMove, InstrumentedBuild, NotesFile};
use crate::coverage::format::Notes;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourcePlaces {
    moved: Option<BuildMove>,
    /// By the path at which the notes have it, and no file is.
    found: BTreeMap<Arc<str>, Arc<str>>,
}

impl SourcePlaces {
    pub fn as_recorded(build: &InstrumentedBuild) -> Self {
        Self {
            moved: build.moved.clone(),
            found: BTreeMap::new(),
        }
    }

    pub fn with_generated_sources(build: &InstrumentedBuild) -> Self {
        let mut places = Self::as_recorded(build);
        let (mut folders, mut missing) = (BTreeSet::new(), Vec::new());
        for file in &build.notes {
            let Ok(notes) = Notes::parse(&file.bytes) else {
                continue;
            };
            let paths = places.resolve(file, &notes.sources, notes.directory);
            for (path, spelt) in paths.into_iter().zip(notes.sources) {
                match Path::new(&*path) {
                    source if source.is_file() => {
                        folders.extend(folders_around(source, &file.path));
                    }
                    _ => missing.push((path, spelt, &file.path)),
                }
            }
        }
        for (path, spelt, notes) in missing {
            if let Some(found) = seek(spelt, notes, &folders) {
                places.found.insert(path, found.to_string_lossy().into());
            }
        }
        places
    }

    /// The absolute, normal paths of sources that a compiler running in `directory` spelt so.
    pub fn resolve(
        &self,
        notes: &NotesFile,
        sources: &[&Path],
        directory: Option<&Path>,
    ) -> Vec<Arc<str>> {
        let recorded = notes.resolve(sources, directory, self.moved.as_ref());
        let found = |path| self.found.get(&path).cloned().unwrap_or(path);
        recorded.into_iter().map(found).collect()
    }
}

/// The source's folder, and those above it up to the first that holds its object too.
fn folders_around(source: &Path, notes: &Path) -> Vec<PathBuf> {
    let above = source.ancestors().skip(1);
    let folders = above.take_while_inclusive(|folder| !notes.starts_with(folder));
    let below_root = folders.filter(|folder| folder.parent().is_some());
    below_root.map(PathBuf::from).collect()
}

/// The one file of that name whose path ends most like `spelt`, and then most like its object's.
fn seek(spelt: &Path, notes: &Path, folders: &BTreeSet<PathBuf>) -> Option<PathBuf> {
    let beside_object = notes.with_file_name(spelt.file_name()?);
    let endings = endings(spelt).chain(endings(&beside_object)).collect_vec();
    let candidates = folders.iter().cartesian_product(&endings);
    let candidates = candidates.map(|(folder, ending)| folder.join(ending));
    let likeness = |file: &PathBuf| [spelt, &beside_object].map(|it| shared_ending(file, it));
    let best = candidates
        .unique()
        .filter(|it| it.is_file())
        .max_set_by_key(likeness);
    best.into_iter().exactly_one().ok()
}

/// `c`, `b/c` and `a/b/c` for `../a/b/c`.
fn endings(path: &Path) -> impl Iterator<Item = PathBuf> {
    let parts = path.components().rev();
    let names = parts.take_while(|part| matches!(part, Component::Normal(_)));
    names.scan(None, |ending: &mut Option<PathBuf>, name| {
        let name = Path::new(name.as_os_str());
        *ending = Some(ending.as_ref().map_or(name.into(), |rest| name.join(rest)));
        ending.clone()
    })
}

fn shared_ending(one: &Path, other: &Path) -> usize {
    let pairs = one.iter().rev().zip(other.iter().rev());
    pairs.take_while(|(ours, theirs)| ours == theirs).count()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_generated_source_is_found_by_its_own_folders_then_its_objects_and_is_never_guessed() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        for file in ["s/a/p.y", "s/b/p.y", "s/c/deep/q.y"] {
            fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            fs::write(path(file), "").unwrap();
        }
        let sources = ["s/a/main.c", "s/b/main.c"].into_iter();
        let folders = sources.flat_map(|it| folders_around(&path(it), &path("o/main.gcno")));
        let folders = folders.collect();

        for (spelt, notes, expected) in [
            ("../../b/p.y", "o/a/p.gcno", Some("s/b/p.y")),
            ("/home/author/x-1.0/a/p.y", "o/p.gcno", Some("s/a/p.y")),
            ("p.y", "o/b/p.gcno", Some("s/b/p.y")),
            ("q.y", "o/c/deep/q.gcno", Some("s/c/deep/q.y")),
            ("p.y", "o/p.gcno", None),
            ("<stdout>", "o/a/p.gcno", None),
        ] {
            let found = seek(Path::new(spelt), &path(notes), &folders);
            assert_eq!(found, expected.map(path), "{spelt}");
        }
    }
}
