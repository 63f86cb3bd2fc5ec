//! The folder that holds a target's source files.

use std::path::Path;

/// The endings of files that are compiled. Headers may lie anywhere on the machine.
const COMPILED: [&str; 8] = ["c", "cc", "cpp", "cxx", "c++", "C", "y", "l"];

/// The deepest folder that holds every compiled file.
pub struct SourceTree<'a> {
    root: &'a Path,
    depth: usize,
}

impl<'a> SourceTree<'a> {
    pub fn of(files: impl IntoIterator<Item = &'a str>) -> Self {
        let files: Vec<&Path> = files.into_iter().map(Path::new).collect();
        let is_compiled = |file: &&Path| {
            file.extension()
                .is_some_and(|ending| COMPILED.iter().any(|it| ending == *it))
        };
        let shared_by = |files: &mut dyn Iterator<Item = &'a Path>| {
            files.filter_map(Path::parent).reduce(shared_folder)
        };
        let root = shared_by(&mut files.iter().copied().filter(is_compiled))
            .or_else(|| shared_by(&mut files.iter().copied()))
            .unwrap_or(Path::new(""));
        let inside = files.iter().filter_map(|it| it.strip_prefix(root).ok());
        let depth = inside.map(|rest| rest.components().count()).max();
        Self {
            root,
            depth: depth.unwrap_or(0),
        }
    }

    /// The most names that lead from the root to a file.
    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    /// The paths of `file` from the folders that are `depth` below the root. A header outside the
    /// root may lie in a tree that mirrors it, as a build's does, or in a folder beside it.
    pub(super) fn paths_from<'f>(
        &self,
        file: &'f str,
        depth: usize,
    ) -> impl Iterator<Item = &'f Path> + use<'f> {
        let file = Path::new(file);
        let mirrored = self.root.components().count() + depth;
        let beside = (!file.starts_with(self.root))
            .then(|| shared_folder(self.root, file).components().count());
        [mirrored].into_iter().chain(beside).map(|skipped| {
            let mut rest = file.components();
            rest.by_ref().take(skipped).for_each(drop);
            rest.as_path()
        })
    }

    /// A name that does not tell where the project lies on this machine.
    pub fn short_name<'f>(&self, file: &'f str) -> &'f str {
        let path = Path::new(file);
        let base = shared_folder(self.root, path);
        let rest = path.strip_prefix(base).ok().filter(|_| base != "/");
        rest.and_then(Path::to_str).unwrap_or(file)
    }
}

fn shared_folder<'a>(folder: &'a Path, other: &Path) -> &'a Path {
    let shared = folder.ancestors().find(|above| other.starts_with(above));
    shared.unwrap_or(Path::new(""))
}
