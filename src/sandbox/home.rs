//! The user's home, whose dot-entries hold keys and tokens.

use std::collections::BTreeSet;
use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{Uid, User};

use super::folder::entries;

/// The real paths of `HOME` and of the account's home. They differ where a job has moved `HOME`.
pub(super) fn homes() -> BTreeSet<PathBuf> {
    let account = User::from_uid(Uid::current()).ok().flatten();
    env::home_dir()
        .into_iter()
        .chain(account.map(|account| account.dir))
        .flat_map(|home| home.canonicalize())
        .filter(|home| home.is_dir())
        .collect()
}

pub(super) fn is_dot_entry(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Where the dot-entries that are links lead, as `~/.ssh` may to a folder of dotfiles.
///
/// A link to a device, to a folder above the home or to a part of the system leads to no secret,
/// and no program could run without those.
pub(super) fn dot_entries_kept_elsewhere(home: &Path) -> Vec<PathBuf> {
    let owner = home.metadata().map(|home| home.uid()).ok();
    let is_the_users = |end: &PathBuf| {
        let is_own = end
            .metadata()
            .is_ok_and(|end| (end.is_file() || end.is_dir()) && Some(end.uid()) == owner);
        is_own && !home.starts_with(end) && end.parent() != Some(Path::new("/"))
    };
    entries(home)
        .filter(|entry| is_dot_entry(entry) && entry.is_symlink())
        .flat_map(|link| link.canonicalize())
        .filter(is_the_users)
        .collect()
}
