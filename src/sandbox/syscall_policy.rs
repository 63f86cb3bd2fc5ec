//! Judging the system calls that Landlock does not govern.
//!
//! Landlock lets a program change any of its user's modes, owners and times, and before Linux 6.12
//! signal any of their processes. Refusing those calls outright would change what `sed -i` covers
//! and break `abort`, so each is allowed if what it acts on lies inside the sandbox.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};

use libc::c_long;
use nix::errno::Errno;
use nix::unistd::Pid;

use super::processes::{self, ProcessEntry};
use super::seccomp::{self, CallVerdict, SeccompListener, SystemCall};

/// What a call acts on, by the positions of its arguments.
#[derive(Clone, Copy)]
enum CallSubject {
    /// An open file, in the first.
    Descriptor,
    /// A path, in the first.
    Path(LinkHandling),
    /// A folder's descriptor in the first, and a path from there in the second.
    PathAt(LinkHandling),
    /// A process or a group, in the first.
    Process,
    /// A folder to make, whose path is in this one.
    NewFolder(usize),
}

/// Whether a call acts on a link or on what the link leads to.
#[derive(Clone, Copy)]
enum LinkHandling {
    Followed,
    NotFollowed,
    /// As the flags in this argument say.
    ByFlags(usize),
}

const CALLS: &[(c_long, CallSubject)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, CallSubject::Path(LinkHandling::Followed)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, CallSubject::Path(LinkHandling::Followed)),
    #[cfg(target_arch = "x86_64")]
    (
        libc::SYS_lchown,
        CallSubject::Path(LinkHandling::NotFollowed),
    ),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utime, CallSubject::Path(LinkHandling::Followed)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, CallSubject::Path(LinkHandling::Followed)),
    #[cfg(target_arch = "x86_64")]
    (
        libc::SYS_futimesat,
        CallSubject::PathAt(LinkHandling::Followed),
    ),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, CallSubject::NewFolder(0)),
    #[cfg(not(target_arch = "x86_64"))]
    (libc::SYS_mkdirat, CallSubject::NewFolder(1)),
    (libc::SYS_fchmod, CallSubject::Descriptor),
    (
        libc::SYS_fchmodat,
        CallSubject::PathAt(LinkHandling::Followed),
    ),
    (libc::SYS_fchown, CallSubject::Descriptor),
    (
        libc::SYS_fchownat,
        CallSubject::PathAt(LinkHandling::ByFlags(4)),
    ),
    (
        libc::SYS_utimensat,
        CallSubject::PathAt(LinkHandling::ByFlags(3)),
    ),
    (
        libc::SYS_truncate,
        CallSubject::Path(LinkHandling::Followed),
    ),
    (
        libc::SYS_setxattr,
        CallSubject::Path(LinkHandling::Followed),
    ),
    (
        libc::SYS_lsetxattr,
        CallSubject::Path(LinkHandling::NotFollowed),
    ),
    (libc::SYS_fsetxattr, CallSubject::Descriptor),
    (
        libc::SYS_removexattr,
        CallSubject::Path(LinkHandling::Followed),
    ),
    (
        libc::SYS_lremovexattr,
        CallSubject::Path(LinkHandling::NotFollowed),
    ),
    (libc::SYS_fremovexattr, CallSubject::Descriptor),
    (libc::SYS_kill, CallSubject::Process),
    (libc::SYS_tkill, CallSubject::Process),
    (libc::SYS_tgkill, CallSubject::Process),
    (libc::SYS_rt_sigqueueinfo, CallSubject::Process),
    (libc::SYS_rt_tgsigqueueinfo, CallSubject::Process),
];

/// The reaper's side of the filter.
pub(super) struct SyscallPolicy {
    listener: SeccompListener,
    folders: SandboxFolders,
}

struct SandboxFolders {
    writable: PathBuf,
    private: PathBuf,
    /// The link in /tmp that stands for klee-replay's current folder.
    link: Option<tempfile::TempPath>,
}

impl SyscallPolicy {
    /// Filters this thread and every process that it starts. Another thread must do the judging.
    pub fn install(writable: &Path, private: &Path) -> io::Result<Self> {
        Ok(Self {
            listener: seccomp::filter_and_refer(CALLS.iter().map(|&(number, _)| number))?,
            folders: SandboxFolders {
                writable: writable.to_owned(),
                private: private.to_owned(),
                link: None,
            },
        })
    }

    /// Answers one call. It is time when its descriptor is readable.
    pub fn answer(&mut self) {
        self.listener.answer(|call| {
            self.folders.judge(call).unwrap_or_else(|error| {
                CallVerdict::Fail(error.raw_os_error().map_or(Errno::EPERM, Errno::from_raw))
            })
        });
    }
}

impl AsFd for SyscallPolicy {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}

impl SandboxFolders {
    fn judge(&mut self, call: &SystemCall) -> io::Result<CallVerdict> {
        let known = CALLS.iter().find(|&&(number, _)| number == call.number);
        let first = call.arguments[0] as i32;
        let file = match known.ok_or(Errno::ENOSYS)?.1 {
            CallSubject::Process if is_inside(first) => return Ok(CallVerdict::Proceed),
            CallSubject::Process => return Ok(CallVerdict::Fail(Errno::ESRCH)),
            CallSubject::NewFolder(index) => return self.make_folder(call, index),
            CallSubject::Descriptor => fs::read_link(descriptor(call, first))?,
            CallSubject::Path(links) => resolve(call, libc::AT_FDCWD, 0, links)?,
            CallSubject::PathAt(links) => resolve(call, first, 1, links)?,
        };
        // A pipe's or a socket's name is not a path.
        let is_own = file.is_relative()
            || file.starts_with(&self.writable)
            || file.starts_with(&self.private);
        Ok(if is_own {
            CallVerdict::Proceed
        } else {
            CallVerdict::Fail(Errno::EPERM)
        })
    }

    /// klee-replay must have a folder in /tmp, where nothing may write. It gets a link from there
    /// into the private folder. Any other new folder is Landlock's business.
    fn make_folder(&mut self, call: &SystemCall, index: usize) -> io::Result<CallVerdict> {
        let path = path_argument(call, index).unwrap_or_default();
        let name = path
            .to_str()
            .and_then(|path| path.strip_prefix("/tmp/"))
            .filter(|name| name.starts_with("klee-replay-") && !name.contains('/'));
        let Some(name) = name else {
            return Ok(CallVerdict::Proceed);
        };
        let folder = self.private.join(name);
        symlink(&folder, &path)?;
        self.link = Some(tempfile::TempPath::try_from_path(&path)?);
        fs::create_dir(folder)?;
        Ok(CallVerdict::Done)
    }
}

/// Whether `kill` with this number reaches only the sandbox's own processes.
fn is_inside(number: i32) -> bool {
    let reaper = Pid::this();
    match number {
        // The program has a session of its own, and no group spans two sessions.
        0 => true,
        -1 | i32::MIN => false,
        // Its leader, if still alive, saves reading the whole table.
        ..-1 if is_inside(-number) => true,
        ..-1 => processes::descendants(reaper)
            .iter()
            .any(|it| -it.group.as_raw() == number),
        1.. => {
            let parent = |process: &ProcessEntry| ProcessEntry::with_id(process.parent);
            std::iter::successors(ProcessEntry::with_id(Pid::from_raw(number)), parent)
                .any(|process| process.parent == reaper)
        }
    }
}

fn descriptor(call: &SystemCall, number: i32) -> PathBuf {
    match number {
        libc::AT_FDCWD => format!("/proc/{}/cwd", call.thread).into(),
        _ => format!("/proc/{}/fd/{number}", call.thread).into(),
    }
}

/// The real path of the file that argument `index` names, starting from the open `folder`.
fn resolve(
    call: &SystemCall,
    folder: i32,
    index: usize,
    links: LinkHandling,
) -> io::Result<PathBuf> {
    let path = path_argument(call, index)?;
    if path.as_os_str().is_empty() {
        return fs::read_link(descriptor(call, folder));
    }
    let path = match path.strip_prefix("/proc/self") {
        Ok(rest) => Path::new("/proc").join(call.thread.to_string()).join(rest),
        Err(_) => descriptor(call, folder).join(path),
    };
    let followed = match links {
        LinkHandling::Followed => true,
        LinkHandling::NotFollowed => false,
        LinkHandling::ByFlags(index) => {
            call.arguments[index] as i32 & libc::AT_SYMLINK_NOFOLLOW == 0
        }
    };
    match path.parent().zip(path.file_name()) {
        Some((parent, name)) if !followed && path.is_symlink() => {
            Ok(parent.canonicalize()?.join(name))
        }
        _ => path.canonicalize(),
    }
}

/// The string that argument `index` points to in the caller's memory. A null pointer is empty.
fn path_argument(call: &SystemCall, index: usize) -> io::Result<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    if call.arguments[index] != 0 {
        let memory = File::open(format!("/proc/{}/mem", call.thread))?;
        memory.read_at(&mut bytes, call.arguments[index])?;
    }
    let path = CStr::from_bytes_until_nul(&bytes).map_err(|_| Errno::ENAMETOOLONG)?;
    Ok(OsStr::from_bytes(path.to_bytes()).into())
}
