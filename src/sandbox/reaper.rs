//! The reaper: the parent of a sandboxed program, which kills all that the program leaves behind.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;

use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, SigSet, Signal, kill, signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{Pid, setsid};
use serde::{Deserialize, Serialize};

use super::access::FileAccess;
use super::syscall_policy::SyscallPolicy;
use super::{PreloadLibrary, free_disk_bytes, landlock, processes, remove_folder, seccomp};
use crate::model::Protection;

/// The hidden verb that runs [`run_reaper`].
pub const REAPER_VERB: &str = "sandbox-reaper";

/// With less room than this, shared memory is too small to hold the private folder.
const ROOMY_BYTES: u64 = 512 << 20;

/// The first line on the reaper's socket.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ReaperOrders {
    pub protection: Protection,
    pub access: FileAccess,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: BTreeMap<String, String>,
    pub preload: Option<Vec<u8>>,
    pub directory: PathBuf,
}

/// A line from the reaper.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum ReaperReport {
    Started,
    Ended { wait_status: i32 },
    Failed { reason: String },
}

/// Serves the socket on standard input until the program has ended.
pub fn run_reaper() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let report = match supervise(&socket) {
        Ok(status) => ReaperReport::Ended {
            wait_status: status.into_raw(),
        },
        Err(error) => ReaperReport::Failed {
            reason: error.to_string(),
        },
    };
    send(&socket, &report)
}

fn send(mut socket: &UnixStream, report: &ReaperReport) -> io::Result<()> {
    socket.write_all((serde_json::to_string(report)? + "\n").as_bytes())
}

fn supervise(socket: &UnixStream) -> io::Result<ExitStatus> {
    let mut line = String::new();
    // Nothing follows the orders until we have answered, so the buffer swallows nothing.
    BufReader::new(socket).read_line(&mut line)?;
    let orders: ReaperOrders = serde_json::from_str(&line)?;

    withhold_inherited_files()?;
    prctl::set_child_subreaper(true)?;
    // Only a closed socket ends the reaper early: dying by a signal, it could not clean up.
    SigSet::all().thread_block()?;
    let child_ended = SignalFd::with_flags(&Signal::SIGCHLD.into(), SfdFlags::SFD_CLOEXEC)?;

    let private = private_folder(&orders.access.writable)?;
    let status = start(orders, private.clone()).and_then(|(program, syscall_policy)| {
        send(socket, &ReaperReport::Started)?;
        watch(program, syscall_policy, socket, &child_ended)
    });
    processes::kill_descendants();
    // The program's result matters more than a folder that would not go.
    let _ = remove_folder(&private);
    status
}

/// A file that kleetune's own parent left open would be writable whatever the protection.
fn withhold_inherited_files() -> io::Result<()> {
    // Not through procfs, which passes over a descriptor whose kind it cannot parse.
    for entry in std::fs::read_dir("/proc/self/fd")? {
        if let Some(Ok(fd @ 3..)) = entry?.file_name().to_str().map(str::parse) {
            // SAFETY: it only sets a flag. The safe wrappers take no descriptor by its number.
            unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

/// A replay writes dozens of small files, which is slow on a disk and far slower over NFS.
fn private_folder(writable: &Path) -> io::Result<PathBuf> {
    let create_in = |parent: &Path| {
        let folder = tempfile::Builder::new()
            .prefix("kleetune-")
            .tempdir_in(parent)?;
        folder.keep().canonicalize()
    };
    let memory = Path::new("/dev/shm");
    free_disk_bytes(memory)
        .filter(|&free| free >= ROOMY_BYTES)
        .and_then(|_| create_in(memory).ok())
        .map_or_else(|| create_in(writable), Ok)
}

/// Landlock and seccomp bind a thread and its offspring. So a second thread starts the program, and
/// the first stays free to apply the syscall policy and to clean up.
fn start(orders: ReaperOrders, private: PathBuf) -> io::Result<(Pid, Option<SyscallPolicy>)> {
    let (sender, started) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let syscall_policy = confine(&orders, &private);
        let _ = sender.send(syscall_policy.and_then(|it| Ok((run(&orders, &private)?, it))));
        // The program's parent-death signal would fire when this thread ended.
        loop {
            thread::park();
        }
    })?;
    started.recv().map_err(io::Error::other)?
}

fn confine(orders: &ReaperOrders, private: &Path) -> io::Result<Option<SyscallPolicy>> {
    match orders.protection {
        Protection::Bubblewrap => seccomp::filter().map(|()| None),
        Protection::Landlock => {
            landlock::confine(&orders.access, private)?;
            SyscallPolicy::install(&orders.access.writable, private).map(Some)
        }
        Protection::None => Ok(None),
    }
}

fn run(orders: &ReaperOrders, private: &Path) -> io::Result<Pid> {
    // A limit of one byte, unlike zero, also stops dumps that are piped to a crash reporter.
    let core_bytes = getrlimit(Resource::RLIMIT_CORE)?.1.min(1);
    setrlimit(Resource::RLIMIT_CORE, core_bytes, core_bytes)?;

    let library = orders
        .preload
        .as_deref()
        .map(PreloadLibrary::holding)
        .transpose()?;
    let preloaded = library
        .as_ref()
        .map(PreloadLibrary::inherited_path)
        .transpose()?;

    let mut command = Command::new(&orders.program);
    command
        .args(&orders.arguments)
        .env_clear()
        .env("TMPDIR", private)
        .envs(preloaded.map(|path| ("LD_PRELOAD", path)))
        .envs(&orders.environment)
        .current_dir(&orders.directory)
        .stdin(Stdio::null())
        .stderr(io::stdout());
    // SAFETY: `detach` makes only async-signal-safe calls, and allocates nothing.
    unsafe { command.pre_exec(detach) };
    let child = command.spawn().map_err(|error| {
        io::Error::other(format!("cannot run {}: {error}", orders.program.display()))
    })?;
    Ok(Pid::from_raw(child.id().cast_signed()))
}

/// Gives the program no terminal, and the same signals however kleetune was started.
fn detach() -> io::Result<()> {
    setsid()?;
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    for each in Signal::iterator() {
        // SAFETY: the default action runs no code of ours. SIGKILL and SIGSTOP refuse harmlessly.
        let _ = unsafe { signal(each, SigHandler::SigDfl) };
    }
    Ok(SigSet::empty().thread_set_mask()?)
}

fn watch(
    program: Pid,
    mut syscall_policy: Option<SyscallPolicy>,
    mut socket: &UnixStream,
    child_ended: &SignalFd,
) -> io::Result<ExitStatus> {
    let mut hung_up = false;
    loop {
        if let Some(status) = processes::status_of(program)? {
            return Ok(status);
        }
        let sources = [
            Some(child_ended.as_fd()),
            (!hung_up).then(|| socket.as_fd()),
            syscall_policy.as_ref().map(AsFd::as_fd),
        ];
        let [child, order, call] = processes::wait_for_any(sources, None)?;
        if child {
            child_ended.read_signal()?;
        }
        if order {
            // Each byte is the number of a signal to pass on.
            let mut number = [0];
            hung_up = !matches!(socket.read(&mut number), Ok(1));
            let wanted = Signal::try_from(i32::from(number[0]));
            kill(program, wanted.unwrap_or(Signal::SIGKILL))?;
        }
        if call && let Some(syscall_policy) = &mut syscall_policy {
            syscall_policy.answer();
        }
    }
}
