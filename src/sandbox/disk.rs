//! The room on a disk.

use std::path::Path;

use nix::sys::statvfs::statvfs;

/// Absent on the network and FUSE file systems that report no sizes.
pub fn free_disk_bytes(folder: &Path) -> Option<u64> {
    let disk = statvfs(folder).ok().filter(|disk| disk.blocks() > 0)?;
    Some(disk.blocks_available() * disk.fragment_size())
}
