//! The files that a sandboxed program may read and write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::home;

/// What a program may touch. The paths exist, and lead through no link.
///
/// Everything is readable but for the hidden paths and the homes' dot-entries. Where several rules
/// cover a path, that of the nearest folder above it holds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct FileAccess {
    pub writable: PathBuf,
    /// It may read these even where they lie in something hidden.
    pub readable: BTreeSet<PathBuf>,
    pub hidden: BTreeSet<PathBuf>,
    pub homes: BTreeSet<PathBuf>,
    /// What the paths pass through as they were spelt. bubblewrap must rebuild those that are hidden.
    #[serde(skip)]
    pub waypoints: BTreeMap<PathBuf, Waypoint>,
}

/// A step on a path that its real path does not show.
#[derive(Debug)]
pub(super) enum Waypoint {
    LinkTo(PathBuf),
    /// One that the path leaves again by `..`.
    Folder,
}

impl FileAccess {
    /// `writable` must exist. Any other path that does not is passed over.
    pub fn new(
        writable: &Path,
        readable: impl IntoIterator<Item = PathBuf>,
        hidden: &[PathBuf],
        homes: BTreeSet<PathBuf>,
    ) -> Self {
        let mut access = Self::default();
        access.writable = access.follow(writable);
        for path in readable.into_iter().filter(|path| path.exists()) {
            let real = access.follow(&path);
            access.readable.insert(real);
        }
        let linked = homes
            .iter()
            .flat_map(|home| home::dot_entries_kept_elsewhere(home));
        access.hidden = linked
            .filter(|path| !access.readable.contains(path))
            .chain(hidden.iter().flat_map(|path| path.canonicalize()))
            .collect();
        access.homes = homes;
        access
    }

    pub fn hides(&self, path: &Path) -> bool {
        let rule_of = |path: &Path| {
            if path == self.writable {
                Some(false)
            } else if self.hidden.contains(path) {
                Some(true)
            } else if self.readable.contains(path) {
                Some(false)
            } else {
                let is_in_home = path
                    .parent()
                    .is_some_and(|folder| self.homes.contains(folder));
                (is_in_home && home::is_dot_entry(path)).then_some(true)
            }
        };
        path.ancestors().find_map(rule_of).unwrap_or(false)
    }

    /// The real path of a file that exists. The way there is noted.
    fn follow(&mut self, path: &Path) -> PathBuf {
        let mut real = PathBuf::new();
        for part in path::absolute(path).unwrap_or_default().components() {
            if part == Component::ParentDir {
                self.waypoints.insert(real.clone(), Waypoint::Folder);
                real.pop();
                continue;
            }
            real.push(part);
            if let Ok(end) = real.read_link() {
                let link = real;
                real = self.follow(&link.with_file_name("").join(&end));
                self.waypoints.insert(link, Waypoint::LinkTo(end));
            }
        }
        real
    }
}
