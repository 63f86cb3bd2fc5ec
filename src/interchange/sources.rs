//! Finds the source files that a table of branches names.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use super::Archive;
use super::wording::some_of;
use crate::coverage::BranchTable;

/// Longer ends of a path are not looked for: each costs a walk through the file system.
const MOST_FOLDERS: usize = 64;

/// A table's source files under one folder.
pub struct Sources {
    /// Each file's name in the table, made relative, and where it is.
    pub found: Vec<(PathBuf, PathBuf)>,
    /// Names the files that are not there.
    pub notice: Option<String>,
}

impl Sources {
    /// `root` is canonical. The table may be a stranger's, so nothing outside `root` is found.
    pub fn find(table: &BranchTable, root: &Path) -> Self {
        let files = table.iter().map(|(_, branch)| &*branch.file).dedup();
        let (found, missing): (Vec<_>, Vec<&str>) = files
            .filter(|file| *file != Archive::UNKNOWN_FILE)
            .map(|file| {
                let path = Self::locate(file, root).ok_or(file)?;
                Ok::<_, &str>((plain_parts(file).collect(), path))
            })
            .partition_result();
        let notice = (!missing.is_empty()).then(|| {
            format!(
                "these source files are not under {}: {}",
                root.display(),
                some_of(&missing)
            )
        });
        Self { found, notice }
    }

    /// The folder may be the one that the table's paths start from, or one further down.
    pub fn locate(file: &str, root: &Path) -> Option<PathBuf> {
        let parts = plain_parts(file).collect_vec();
        let endings = (parts.len().saturating_sub(MOST_FOLDERS)..parts.len())
            .map(|skipped| PathBuf::from_iter(&parts[skipped..]));
        endings
            .filter_map(|ending| root.join(ending).canonicalize().ok())
            .find(|path| path.starts_with(root) && path.is_file())
    }
}

fn plain_parts(file: &str) -> impl Iterator<Item = Component<'_>> {
    Path::new(file)
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::coverage::Branch;

    #[test]
    fn finds_files_by_the_end_of_their_path_and_none_outside_the_folder() {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().canonicalize().unwrap().join("p-1.0");
        fs::create_dir_all(root.join("src")).unwrap();
        fs::write(root.join("src/a.c"), "").unwrap();
        fs::write(outer.path().join("other.c"), "").unwrap();
        std::os::unix::fs::symlink("../other.c", root.join("link.c")).unwrap();
        let branch = |file: &str| Branch {
            file: file.into(),
            line: 1,
            function: "".into(),
            index: 0,
        };
        let table = ["/build/p-1.0/src/a.c", "../other.c", "link.c"]
            .map(branch)
            .into_iter()
            .collect();

        let sources = Sources::find(&table, &root);

        assert_eq!(
            sources.found,
            [("build/p-1.0/src/a.c".into(), root.join("src/a.c"))]
        );
        assert!(sources.notice.unwrap().ends_with(": ../other.c, link.c"));
    }
}
