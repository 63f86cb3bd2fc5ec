//! The bubblewrap command line: a read-only view of the machine, in namespaces of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::access::FileAccess;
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
    // klee-replay insists on writing in /tmp.
    for folder in ["/tmp", "/dev/shm"] {
        if can_limit_tmpfs(&program) {
            bwrap.args(["--size", &TMPFS_BYTES.to_string()]);
        }
        bwrap.args(["--tmpfs", folder]);
    }

    // Later mounts cover earlier ones, so each comes after those of the folders above it.
    let mut mounts = BTreeSet::from([(access.writable.clone(), Mount::Writable)]);
    mounts.extend(
        access
            .hidden
            .iter()
            .map(|path| (path.clone(), Mount::Hidden)),
    );
    for path in &access.readable {
        if !path.starts_with(&access.writable) && access.hides(path) {
            mounts.insert((path.clone(), Mount::Readable));
        }
        // A build needs its neighbours too: libraries, notes, KLEE's runtime.
        mounts.extend(top_of_private_folder(path).map(|top| (top, Mount::Readable)));
    }
    for (path, mount) in &mounts {
        match mount {
            Mount::Readable => bwrap.arg("--ro-bind").args([path, path]),
            Mount::Hidden if path.is_dir() => bwrap.arg("--tmpfs").arg(path),
            Mount::Hidden => bwrap.args(["--ro-bind", "/dev/null"]).arg(path),
            Mount::Writable => bwrap.arg("--bind").args([path, path]),
        };
    }
    for path in &access.hidden {
        if path.is_dir() && *path != access.writable {
            bwrap.arg("--remount-ro").arg(path);
        }
    }
    bwrap.args(["--remount-ro", "/dev", "--chdir", "/", "--"]);
    Ok(bwrap)
}

/// On the same path, the last of these wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Mount {
    Readable,
    Hidden,
    Writable,
}

/// `/tmp/build` for `/tmp/build/src/grep`.
fn top_of_private_folder(path: &Path) -> Option<PathBuf> {
    ["/tmp", "/dev/shm"].into_iter().find_map(|private| {
        let top = path.strip_prefix(private).ok()?.components().next()?;
        Some(Path::new(private).join(top))
    })
}

/// Older releases of bubblewrap lack `--size`.
fn can_limit_tmpfs(bwrap: &Path) -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let help = Command::new(bwrap).arg("--help").output();
        help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("--size"))
    })
}
