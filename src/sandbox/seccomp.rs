//! The seccomp filter. It refuses some system calls, and can refer others to the reaper.
//!
//! It is assembled here because the crates that build filters either cannot refer a call or need
//! libseccomp installed.

use std::io;
use std::mem::offset_of;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use libc::{c_long, c_ulong, seccomp_data, seccomp_notif, seccomp_notif_resp, sock_filter};
use nix::errno::Errno;
use nix::sys::prctl;
use nix::unistd::Pid;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// Calls from here on are newer than this filter, and might do anything. A libc takes `ENOSYS` for
/// an old kernel and falls back on the calls that we know.
const FIRST_UNKNOWN_CALL: u32 = 452;

/// Even without a network, a socket reaches the user's agents and daemons through their files.
const REFUSED: [(c_long, Errno); 9] = [
    (libc::SYS_socket, Errno::EACCES),
    (libc::SYS_ptrace, Errno::EPERM),
    (libc::SYS_process_vm_writev, Errno::EPERM),
    (libc::SYS_add_key, Errno::EPERM),
    (libc::SYS_keyctl, Errno::EPERM),
    (libc::SYS_io_uring_setup, Errno::ENOSYS),
    // Its flags lie in memory, where a filter cannot look for `O_TRUNC`.
    (libc::SYS_openat2, Errno::ENOSYS),
    (libc::SYS_pidfd_getfd, Errno::ENOSYS),
    (libc::SYS_pidfd_send_signal, Errno::ENOSYS),
];

/// The calls that open a file, with the position of their flags.
const OPENING: &[(c_long, usize)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
    (libc::SYS_openat, 2),
];

/// Filters this thread and every process that it starts.
pub(super) fn filter() -> io::Result<()> {
    install(&program([]), 0).map(drop)
}

/// Like [`filter`], and each of `calls` waits for the listener's verdict.
pub(super) fn filter_and_refer(
    calls: impl IntoIterator<Item = c_long>,
) -> io::Result<SeccompListener> {
    let fd = install(&program(calls), libc::SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
    // SAFETY: with that flag, the call returns a new descriptor that nothing else owns.
    let fd = unsafe { OwnedFd::from_raw_fd(fd as RawFd) };
    // Caller and reaper take turns on one core, which is far quicker. Before Linux 6.6 this fails.
    const SYNC_WAKE_UP: c_ulong = 1;
    // SAFETY: this `ioctl` takes its flags by value.
    unsafe {
        libc::ioctl(
            fd.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS,
            SYNC_WAKE_UP,
        )
    };
    Ok(SeccompListener(fd))
}

fn program(referred: impl IntoIterator<Item = c_long>) -> Vec<sock_filter> {
    use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
    let instruction = |code: u32, k, jt, jf| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let load = |offset: usize| instruction(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let answer = |action| instruction(BPF_RET, action, 0, 0);
    let answer_if =
        |test, value, action| [instruction(BPF_JMP | test, value, 0, 1), answer(action)];
    let fail_with = |errno: Errno| libc::SECCOMP_RET_ERRNO | errno as u32;

    let mut program = vec![
        load(offset_of!(seccomp_data, arch)),
        instruction(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0),
        answer(fail_with(Errno::ENOSYS)),
        load(offset_of!(seccomp_data, nr)),
    ];
    program.extend(answer_if(
        BPF_JGE,
        FIRST_UNKNOWN_CALL,
        fail_with(Errno::ENOSYS),
    ));
    for (call, errno) in REFUSED {
        program.extend(answer_if(BPF_JEQ, call as u32, fail_with(errno)));
    }
    // Linux empties a file that is opened with `O_TRUNC` even if not for writing. Before 6.2,
    // Landlock lets that pass for reading. POSIX leaves it undefined, so no program relies on it.
    let truncating = |mode: libc::c_int| (mode | libc::O_TRUNC).cast_unsigned();
    for &(call, flags) in OPENING {
        // The low half of an argument comes first on both architectures.
        let mut check = vec![
            load(offset_of!(seccomp_data, args) + flags * size_of::<u64>()),
            instruction(BPF_ALU | BPF_AND, truncating(libc::O_ACCMODE), 0, 0),
        ];
        // With both bits of the mode set, a file is opened for neither reading nor writing.
        for mode in [libc::O_RDONLY, libc::O_ACCMODE] {
            check.extend(answer_if(
                BPF_JEQ,
                truncating(mode),
                fail_with(Errno::EACCES),
            ));
        }
        check.push(answer(libc::SECCOMP_RET_ALLOW));
        program.push(instruction(
            BPF_JMP | BPF_JEQ,
            call as u32,
            0,
            check.len() as u8,
        ));
        program.extend(check);
    }
    for call in referred {
        program.extend(answer_if(
            BPF_JEQ,
            call as u32,
            libc::SECCOMP_RET_USER_NOTIF,
        ));
    }
    program.push(answer(libc::SECCOMP_RET_ALLOW));
    program
}

fn install(program: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    prctl::set_no_new_privs()?;
    let program = libc::sock_fprog {
        len: program.len() as u16,
        filter: program.as_ptr().cast_mut(),
    };
    // Before Linux 5.16 a filter also turns off speculation, which would slow KLEE down.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let mode = libc::SECCOMP_SET_MODE_FILTER;
    // SAFETY: the kernel only reads the program, which outlives the call.
    let result = unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &program) };
    Errno::result(result).map_err(|errno| io::Error::other(format!("seccomp is refused: {errno}")))
}

/// Where referred calls arrive.
pub(super) struct SeccompListener(OwnedFd);

/// A system call that waits for its verdict.
pub(super) struct SystemCall {
    pub thread: Pid,
    pub number: c_long,
    pub arguments: [u64; 6],
}

pub(super) enum CallVerdict {
    Proceed,
    /// It has been done on the caller's behalf.
    Done,
    Fail(Errno),
}

impl SeccompListener {
    /// Answers one waiting call. Its caller may die at any moment, and then there is nothing to do.
    pub fn answer(&self, judge: impl FnOnce(&SystemCall) -> CallVerdict) {
        // SAFETY: it holds only integers, and the kernel demands that they be zero.
        let mut request: seccomp_notif = unsafe { std::mem::zeroed() };
        let fd = self.0.as_raw_fd();
        // SAFETY: the request has the type that this `ioctl` fills in.
        if unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) } != 0 {
            return;
        }
        let verdict = judge(&SystemCall {
            thread: Pid::from_raw(request.pid.cast_signed()),
            number: request.data.nr.into(),
            arguments: request.data.args,
        });
        let (error, flags) = match verdict {
            CallVerdict::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            CallVerdict::Done => (0, 0),
            CallVerdict::Fail(errno) => (-(errno as i32), 0),
        };
        let response = seccomp_notif_resp {
            id: request.id,
            val: 0,
            error,
            flags,
        };
        // SAFETY: the response has the type that this `ioctl` reads.
        unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

impl AsFd for SeccompListener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, open, openat, openat2};

    use super::*;

    /// The filter is alone here, as it is in effect on a kernel whose Landlock ignores `O_TRUNC`.
    #[test]
    fn a_file_is_emptied_only_by_opening_it_for_writing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("thesis");
        fs::write(&path, "results").unwrap();

        let filtered = thread::spawn(move || {
            filter().unwrap();
            for mode in [OFlags::RDONLY, OFlags::ACCMODE] {
                let (flags, none) = (mode | OFlags::TRUNC | OFlags::CLOEXEC, Mode::empty());
                assert!(open(&path, flags, none).is_err());
                assert!(openat(CWD, &path, flags, none).is_err());
                assert!(openat2(CWD, &path, flags, none, ResolveFlags::empty()).is_err());
            }
            assert_eq!(fs::read(&path).unwrap(), b"results");

            fs::File::create(&path).unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"");
        });

        filtered.join().unwrap();
    }
}
