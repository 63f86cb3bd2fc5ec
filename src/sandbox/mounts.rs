//! The mounts that give a program under bubblewrap its view of the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::access::{FileAccess, Waypoint};
use super::folder::entries;

/// Each sandbox has its own. klee-replay insists on writing in /tmp.
pub(super) const PRIVATE_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

/// bubblewrap reads the whole table of mounts for each that it adds.
const MOST_MOUNTS_FOR_A_HOME: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Mount {
    Readable,
    Writable,
    HiddenFolder,
    HiddenFile,
    LinkTo(PathBuf),
    EmptyFolder,
}

impl Mount {
    fn hiding(path: &Path) -> Self {
        if path.is_dir() {
            Self::HiddenFolder
        } else {
            Self::HiddenFile
        }
    }

    fn showing(path: &Path) -> Self {
        path.read_link().map_or(Self::Readable, Self::LinkTo)
    }
}

/// What to mount over a read-only view of the machine. Each path comes after the folders above it.
pub(super) fn plan(access: &FileAccess) -> BTreeMap<PathBuf, Mount> {
    let mut planned = BTreeMap::new();
    for (path, mount) in wanted(access) {
        let is_shown = is_shown(&planned, &path);
        let changes_the_view = match mount {
            Mount::Writable => true,
            Mount::HiddenFolder | Mount::HiddenFile => is_shown,
            Mount::Readable | Mount::LinkTo(_) | Mount::EmptyFolder => !is_shown,
        };
        if changes_the_view {
            planned.insert(path, mount);
        }
    }
    planned
}

/// On the same path, a later mount replaces an earlier one.
fn wanted(access: &FileAccess) -> BTreeMap<PathBuf, Mount> {
    let mut wanted = BTreeMap::new();
    for (path, waypoint) in &access.waypoints {
        let mount = match waypoint {
            Waypoint::LinkTo(end) => Mount::LinkTo(end.clone()),
            Waypoint::Folder => Mount::EmptyFolder,
        };
        wanted.insert(path.clone(), mount);
    }
    // A build in /tmp needs its neighbours too, such as its data files.
    let tops = access
        .readable
        .iter()
        .filter_map(|path| top_of_private_folder(path));
    for path in tops.chain(access.readable.iter().cloned()) {
        if !access.hides(&path) {
            wanted.insert(path, Mount::Readable);
        }
    }
    wanted.retain(|path, _| !is_private_folder(path));
    for home in &access.homes {
        if !access.hides(home) && is_shown(&wanted, home) {
            wanted.extend(without_dot_entries(home, access));
        }
    }
    wanted.extend(
        access
            .hidden
            .iter()
            .map(|path| (path.clone(), Mount::hiding(path))),
    );
    wanted.insert(access.writable.clone(), Mount::Writable);
    wanted
}

/// An empty folder with the visible entries put back, so that a dot-file stays hidden if it is made
/// or replaced while the program runs. Where that cannot be, each dot-entry is covered.
fn without_dot_entries(home: &Path, access: &FileAccess) -> Vec<(PathBuf, Mount)> {
    let (hidden, visible): (Vec<_>, Vec<_>) = entries(home).partition(|entry| access.hides(entry));
    if visible.len() > MOST_MOUNTS_FOR_A_HOME || home.parent().is_none() {
        return hidden
            .into_iter()
            .filter(|entry| !entry.is_symlink())
            .map(|entry| (entry.clone(), Mount::hiding(&entry)))
            .collect();
    }
    visible
        .into_iter()
        // bubblewrap would give up at a stale mount point.
        .filter(|entry| entry.symlink_metadata().is_ok())
        .map(|entry| (entry.clone(), Mount::showing(&entry)))
        .chain([(home.to_owned(), Mount::HiddenFolder)])
        .collect()
}

/// Whether `mounts` leave the machine's own file at `path`.
fn is_shown(mounts: &BTreeMap<PathBuf, Mount>, path: &Path) -> bool {
    let verdict = |folder: &Path| match mounts.get(folder) {
        Some(Mount::Readable | Mount::Writable) => Some(true),
        Some(Mount::HiddenFolder | Mount::HiddenFile) => Some(false),
        Some(Mount::LinkTo(_) | Mount::EmptyFolder) | None => {
            is_private_folder(folder).then_some(false)
        }
    };
    path.ancestors().find_map(verdict).unwrap_or(true)
}

fn is_private_folder(path: &Path) -> bool {
    PRIVATE_FOLDERS
        .iter()
        .any(|private| path == Path::new(private))
}

/// `/tmp/build` for `/tmp/build/src/grep`.
fn top_of_private_folder(path: &Path) -> Option<PathBuf> {
    PRIVATE_FOLDERS.into_iter().find_map(|private| {
        let top = path.strip_prefix(private).ok()?.components().next()?;
        Some(Path::new(private).join(top))
    })
}
