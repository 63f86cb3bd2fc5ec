//! The tree of processes below one process, as `/proc` shows it: listing, awaiting and killing it.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use itertools::Itertools;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgrp};

/// One line of the process table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: Pid,
    pub parent: Pid,
    pub group: Pid,
    resident_pages: u64,
}

impl Process {
    pub fn with_id(id: Pid) -> Option<Self> {
        Self::parse(id, &fs::read(format!("/proc/{id}/stat")).ok()?)
    }

    fn parse(id: Pid, stat: &[u8]) -> Option<Self> {
        // The name comes before, in parentheses, and may hold anything.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
        Some(Self {
            id,
            parent: Pid::from_raw(fields.nth(1)?.parse().ok()?),
            group: Pid::from_raw(fields.next()?.parse().ok()?),
            resident_pages: fields.nth(18)?.parse().ok()?,
        })
    }
}

/// Every process below `root`, parents first.
pub fn descendants(root: Pid) -> Vec<Process> {
    let mut children: HashMap<Pid, Vec<Process>> = HashMap::new();
    let table = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter_map(|id| Process::with_id(Pid::from_raw(id)));
    for process in table {
        children.entry(process.parent).or_default().push(process);
    }
    let mut found = children.remove(&root).unwrap_or_default();
    let mut visited = 0;
    while let Some(process) = found.get(visited) {
        found.extend(children.remove(&process.id).unwrap_or_default());
        visited += 1;
    }
    found
}

/// The sum of resident memory. A page that two of the processes share counts twice.
pub fn resident_bytes(processes: &[Process]) -> u64 {
    // SAFETY: `sysconf` only reads a constant of the system.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    let pages: u64 = processes.iter().map(|each| each.resident_pages).sum();
    pages * page_bytes
}

/// Reaps one child that has ended, if there is one. `ECHILD` says that none is left at all.
fn reap(flags: libc::c_int) -> nix::Result<Option<(Pid, ExitStatus)>> {
    let mut status = 0;
    // SAFETY: `status` outlives the call. nix's wrapper would fail on a real-time signal.
    let id = Errno::result(unsafe { libc::waitpid(-1, &mut status, flags) })?;
    Ok((id != 0).then(|| (Pid::from_raw(id), ExitStatus::from_raw(status))))
}

/// The status of `child` if it has ended. Orphans that ended before it are reaped on the way.
pub fn status_of(child: Pid) -> io::Result<Option<ExitStatus>> {
    while let Some((id, status)) = reap(libc::WNOHANG)? {
        if id == child {
            return Ok(Some(status));
        }
    }
    Ok(None)
}

/// Kills and reaps everything below this process, which must be a subreaper: then an orphan stays
/// below it, whatever session it moves to. With nothing there, this is one system call.
pub fn kill_descendants() {
    loop {
        match reap(libc::WNOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => {
                let tree = descendants(Pid::this());
                // One signal stops a group that forks faster than the table can be read. A group
                // below us holds no stranger, since the sandbox has sessions of its own.
                let groups = tree.iter().map(|process| process.group).unique();
                for group in groups.filter(|&group| group.as_raw() > 1 && group != getpgrp()) {
                    let _ = killpg(group, Signal::SIGKILL);
                }
                for process in &tree {
                    // It may have ended since the table was read.
                    let _ = kill(process.id, Signal::SIGKILL);
                }
                let _ = reap(0);
            }
            Err(_) => return,
        }
    }
}

/// Which of `sources` can be read, once one can or `limit` has passed.
pub fn wait_for_any<const COUNT: usize>(
    sources: [Option<BorrowedFd>; COUNT],
    limit: Option<Duration>,
) -> io::Result<[bool; COUNT]> {
    let mut polled: Vec<PollFd> = sources
        .iter()
        .flatten()
        .map(|&source| PollFd::new(source, PollFlags::POLLIN))
        .collect();
    let limit = limit.and_then(|limit| PollTimeout::try_from(limit).ok());
    match poll(&mut polled, limit.unwrap_or(PollTimeout::NONE)) {
        Ok(_) | Err(Errno::EINTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready = polled.iter().map(|source| source.any() != Some(false));
    Ok(sources.map(|source| source.is_some() && ready.next() == Some(true)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_spaces_and_parentheses_does_not_shift_the_fields() {
        let stat = b"9 (a) R 1 \xff) S 7 8 8 0 -1 4194304 90 0 0 0 1 2 0 0 20 0 1 0 55 8192 321 0";

        let process = Process::parse(Pid::from_raw(9), stat).unwrap();

        assert_eq!((process.parent.as_raw(), process.group.as_raw()), (7, 8));
        assert_eq!(process.resident_pages, 321);
    }
}
