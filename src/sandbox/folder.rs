//! Listing and removing folders.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// What can be listed of `folder`, which may be nothing.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = folder.read_dir().into_iter().flatten();
    listing.flatten().map(|entry| entry.path())
}

/// Removes `path` and all below it, whatever modes a target left there. It may be absent.
pub fn remove_folder(path: &Path) -> io::Result<()> {
    let removed = match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::NotADirectory => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            restore_permissions(path).and_then(|()| fs::remove_dir_all(path))
        }
        removed => removed,
    };
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Opens every folder from `root` down to its owner. Links are not followed: they may lead out.
fn restore_permissions(root: &Path) -> io::Result<()> {
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if path.symlink_metadata()?.is_dir() {
            fs::set_permissions(&path, Permissions::from_mode(0o700))?;
            for entry in path.read_dir()? {
                pending.push(entry?.path());
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn removes_locked_folders_and_leaves_alone_what_links_point_to() {
        let root = tempfile::tempdir().unwrap();
        let [doomed, locked, outside] =
            ["doomed", "doomed/locked", "outside"].map(|name| root.path().join(name));
        fs::create_dir_all(&locked).unwrap();
        fs::create_dir(&outside).unwrap();
        symlink(&outside, locked.join("link")).unwrap();
        for (folder, mode) in [(&outside, 0o555), (&locked, 0), (&doomed, 0)] {
            fs::set_permissions(folder, Permissions::from_mode(mode)).unwrap();
        }

        remove_folder(&doomed).unwrap();

        assert!(!doomed.exists());
        assert_eq!(outside.metadata().unwrap().permissions().mode(), 0o40555);
        remove_folder(&doomed).expect("an absent folder is as good as removed");
    }
}
