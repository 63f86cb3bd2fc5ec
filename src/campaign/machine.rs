//! What this process may use of the machine.

use procfs::ProcessCGroup;
use procfs::process::Process;

use std::fs;
use std::path::Path;

/// The standard library heeds the affinity mask and the control group's quota.
pub(super) fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}

pub(super) fn memory_bytes() -> u64 {
    let installed = nix::sys::sysinfo::sysinfo().map_or(u64::MAX, |machine| machine.ram_total());
    let groups = Process::myself().and_then(|process| process.cgroups());
    let groups = groups.map_or_else(|_| Vec::new(), |groups| groups.0);
    group_limit(&groups, Path::new("/sys/fs/cgroup"))
        .map_or(installed, |limit| limit.min(installed))
}

/// The lowest limit on this process's control group or on any above it, in either version.
fn group_limit(groups: &[ProcessCGroup], root: &Path) -> Option<u64> {
    let limits = groups.iter().filter_map(|group| {
        let (root, files) = match group.controllers.as_slice() {
            [] => (root.to_owned(), &["memory.max", "memory.high"][..]),
            controllers if controllers.iter().any(|it| it == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"][..])
            }
            _ => return None,
        };
        let folders = Path::new(group.pathname.trim_start_matches('/')).ancestors();
        let paths =
            itertools::iproduct!(folders, files).map(|(folder, file)| root.join(folder).join(file));
        paths
            .filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok())
            .min()
    });
    limits.min()
}

#[cfg(test)]
mod tests {
    use procfs::{FromRead, ProcessCGroups};

    use super::*;

    #[test]
    fn a_limit_on_a_group_above_counts_in_both_versions() {
        let root = tempfile::tempdir().unwrap();
        for (path, limit) in [
            ("user/job/memory.max", "max\n"),
            ("user/memory.max", "4000\n"),
            ("memory/old/memory.limit_in_bytes", "700\n"),
        ] {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limits = ["0::/user/job", "3:cpu:/x\n2:memory:/old", "0::/other"].map(|it| {
            group_limit(
                &ProcessCGroups::from_read(it.as_bytes()).unwrap().0,
                root.path(),
            )
        });
        assert_eq!(limits, [Some(4000), Some(700), None]);
    }
}
