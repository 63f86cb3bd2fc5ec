//! The bubblewrap command line: a read-only view of the machine, in namespaces of its own.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use super::access::FileAccess;
use super::mounts::{self, Mount, PRIVATE_FOLDERS};
use super::{SandboxError, find_program};

/// The most that each private folder in memory holds.
const TMPFS_BYTES: u64 = 1 << 30;

/// bubblewrap with every argument but the command to run.
pub(super) fn command(access: &FileAccess) -> Result<Command, SandboxError> {
    let program = find_program("bwrap").ok_or(SandboxError::NoSuchProgram("bwrap".into()))?;
    let mut bwrap = Command::new(&program);
    // As process 1 the reaper cannot be killed from inside, and its end is the end of all others.
    // `--die-with-parent` would follow the spawning thread; the reaper's socket does that job.
    bwrap.args(["--unshare-all", "--as-pid-1", "--new-session"]);
    bwrap.args(["--cap-drop", "ALL", "--ro-bind", "/", "/"]);
    bwrap.args(["--dev", "/dev", "--proc", "/proc"]);
    for folder in PRIVATE_FOLDERS {
        if can_limit_tmpfs(&program) {
            bwrap.args(["--size", &TMPFS_BYTES.to_string()]);
        }
        bwrap.args(["--tmpfs", folder]);
    }

    let mounts = mounts::plan(access);
    for (path, mount) in &mounts {
        match mount {
            // An entry of the home may have gone since it was listed.
            Mount::Readable => bwrap.arg("--ro-bind-try").arg(path),
            Mount::Writable => bwrap.arg("--bind").arg(path),
            Mount::HiddenFolder => bwrap.arg("--tmpfs"),
            Mount::HiddenFile => bwrap.args(["--ro-bind", "/dev/null"]),
            Mount::LinkTo(end) => bwrap.arg("--symlink").arg(end),
            Mount::EmptyFolder => bwrap.arg("--dir"),
        }
        .arg(path);
    }
    for (path, mount) in &mounts {
        if *mount == Mount::HiddenFolder {
            bwrap.arg("--remount-ro").arg(path);
        }
    }
    bwrap.args(["--remount-ro", "/dev", "--chdir", "/", "--"]);
    Ok(bwrap)
}

/// Older releases of bubblewrap lack `--size`, and a setuid one lists it but refuses it. Either
/// says so while it reads its arguments, and so never comes to `--version`.
fn can_limit_tmpfs(bwrap: &Path) -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let mut probe = Command::new(bwrap);
        probe.args(["--size", "4096", "--tmpfs", "/tmp", "--version"]);
        probe.output().is_ok_and(|answer| answer.status.success())
    })
}
