//! The tree of processes below one process, as `/proc` shows it: listing, awaiting and killing it.

use std::collections::HashMap;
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
use procfs::FromRead;
use procfs::process::{Process, Stat};
use rustix::process::{WaitOptions, wait};

/// One line of the process table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessEntry {
    pub id: Pid,
    pub parent: Pid,
    pub group: Pid,
    resident_pages: u64,
    /// Its own, and those of the children that it has waited for.
    processor_ticks: u64,
    state: char,
    threads: i64,
}

impl ProcessEntry {
    pub fn with_id(id: Pid) -> Option<Self> {
        Stat::from_file(format!("/proc/{id}/stat"))
            .ok()
            .map(Self::from)
    }

    /// Whether any of its threads is running, or waiting only for a processor.
    pub fn is_runnable(&self) -> bool {
        const RUNNABLE: char = 'R';
        let any_thread = || {
            let threads = Process::new(self.id.as_raw()).and_then(|process| process.tasks());
            let mut threads = threads.into_iter().flatten().flatten();
            threads.any(|thread| thread.stat().is_ok_and(|stat| stat.state == RUNNABLE))
        };
        self.state == RUNNABLE || (self.threads > 1 && any_thread())
    }
}

impl From<Stat> for ProcessEntry {
    fn from(stat: Stat) -> Self {
        Self {
            id: Pid::from_raw(stat.pid),
            parent: Pid::from_raw(stat.ppid),
            group: Pid::from_raw(stat.pgrp),
            resident_pages: stat.rss,
            processor_ticks: (stat.utime + stat.stime)
                .saturating_add_signed(stat.cutime + stat.cstime),
            state: stat.state,
            threads: stat.num_threads,
        }
    }
}

/// Every process below `root`, parents first.
pub fn descendants(root: Pid) -> Vec<ProcessEntry> {
    let mut children: HashMap<Pid, Vec<ProcessEntry>> = HashMap::new();
    let table = procfs::process::all_processes()
        .into_iter()
        .flatten()
        .filter_map(|process| process.ok()?.stat().ok())
        .map(ProcessEntry::from);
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
pub fn resident_bytes(processes: &[ProcessEntry]) -> u64 {
    let pages: u64 = processes.iter().map(|each| each.resident_pages).sum();
    pages * procfs::page_size()
}

/// The time for which they have run on a processor.
pub fn processor_time(processes: &[ProcessEntry]) -> Duration {
    let ticks: u64 = processes.iter().map(|each| each.processor_ticks).sum();
    Duration::from_millis(ticks * 1000 / procfs::ticks_per_second())
}

/// Reaps one child that has ended, if there is one. `ECHILD` says that none is left at all.
fn reap(options: WaitOptions) -> io::Result<Option<(Pid, ExitStatus)>> {
    // nix's `waitpid` would fail on a real-time signal.
    Ok(wait(options)?.map(|(id, status)| {
        (
            Pid::from_raw(id.as_raw_pid()),
            ExitStatus::from_raw(status.as_raw()),
        )
    }))
}

/// The status of `child` if it has ended. Orphans that ended before it are reaped on the way.
pub fn status_of(child: Pid) -> io::Result<Option<ExitStatus>> {
    while let Some((id, status)) = reap(WaitOptions::NOHANG)? {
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
        match reap(WaitOptions::NOHANG) {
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
                let _ = reap(WaitOptions::empty());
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
        let stat = b"9 (a) R 1 \xff) S 7 8 8 0 -1 4194304 90 0 0 0 1 2 0 0 20 0 1 0 55 8192 321 \
            0 0 0 0 0 0 0 0 0 0 0 0 0";

        let process = ProcessEntry::from(Stat::from_read(&stat[..]).unwrap());

        assert_eq!((process.parent.as_raw(), process.group.as_raw()), (7, 8));
        assert_eq!(process.resident_pages, 321);
    }
}
