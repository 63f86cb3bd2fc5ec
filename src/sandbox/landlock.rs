//! Landlock's rules: read all but the hidden paths, and write in two folders.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::access::FileAccess;
use super::folder::entries;

/// The newest set of rights that we ask for. An older kernel enforces those it knows.
const RIGHTS: ABI = ABI::V6;
/// klee-replay needs the last two to make a terminal.
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/ptmx",
    "/dev/pts",
];

/// Confines this thread and every process that it starts.
pub(super) fn confine(access: &FileAccess, private: &Path) -> io::Result<()> {
    match restrict(access, private).map_err(io::Error::other)? {
        RulesetStatus::NotEnforced => Err(io::Error::other(
            "this kernel has no Landlock, which came with Linux 5.13",
        )),
        RulesetStatus::FullyEnforced | RulesetStatus::PartiallyEnforced => drop_capabilities(),
    }
}

fn restrict(access: &FileAccess, private: &Path) -> Result<RulesetStatus, RulesetError> {
    let (all, read) = (AccessFs::from_all(RIGHTS), AccessFs::from_read(RIGHTS));
    let device = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::IoctlDev;
    let status = Ruleset::default()
        .handle_access(all)?
        .scope(Scope::from_all(RIGHTS))?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(all_but_hidden(access), read))?
        .add_rules(path_beneath_rules(DEVICES, device))?
        .add_rules(path_beneath_rules([&access.writable, private], all))?
        .restrict_self()?;
    Ok(status.ruleset)
}

/// Landlock can only allow, so a path is hidden by allowing all that lies beside the way to it.
fn all_but_hidden(access: &FileAccess) -> Vec<PathBuf> {
    let above_hidden = access.hidden.iter().filter_map(|hidden| hidden.parent());
    let way: BTreeSet<&Path> = above_hidden
        .chain(access.homes.iter().map(PathBuf::as_path))
        .flat_map(Path::ancestors)
        .collect();
    way.iter()
        .flat_map(|folder| entries(folder))
        // A rule follows a link, and would open whatever lies at its end.
        .filter(|path| !path.is_symlink())
        .chain(access.readable.iter().cloned())
        .chain(["/".into()])
        .filter(|path| !way.contains(path.as_path()) && !access.hides(path))
        .collect()
}

/// Makes root like any other user, who cannot set the clock or read a file of mode 000. Landlock
/// has set `no_new_privs`, so running a program does not bring the capabilities back.
fn drop_capabilities() -> io::Result<()> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(set_capabilities(None, none)?)
}
