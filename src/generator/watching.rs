//! Keeping an eye on the program that a generator has started: its memory, and what it prints.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use procfs::process::Process;

use crate::klee::KleeLog;
use crate::sandbox::processes::{descendants, resident_bytes, wait_for_any};

/// What a pipe holds.
const READ_BYTES: usize = 64 << 10;
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Reading the process table of a crowded server is slow, so the pause grows with that cost.
const PAUSE_PER_COST: u32 = 200;

/// The cap on resident memory. `RLIMIT_AS` cannot serve: KLEE reserves over 1 TiB of addresses.
pub(super) struct MemoryCap {
    bytes: u64,
    next_look: Instant,
}

impl MemoryCap {
    pub fn new(bytes: u64) -> Self {
        let next_look = Instant::now() + SHORTEST_PAUSE;
        Self { bytes, next_look }
    }

    /// Cheap to ask often: it looks only when a look is due.
    pub fn is_exceeded(&mut self) -> bool {
        let began = Instant::now();
        if began < self.next_look {
            return false;
        }
        let processes = descendants(nix::unistd::Pid::this());
        // A forked solver shares nearly all of KLEE's pages, and the quick sum counts them twice.
        let exceeded = resident_bytes(&processes) > self.bytes && {
            let shares = processes.iter().map(|&process| {
                proportional_bytes(process.id.as_raw())
                    .unwrap_or_else(|| resident_bytes(&[process]))
            });
            shares.sum::<u64>() > self.bytes
        };
        let pause = began.elapsed() * PAUSE_PER_COST;
        self.next_look = Instant::now() + pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        exceeded
    }
}

/// A process's memory, with each shared page divided among its sharers.
fn proportional_bytes(id: i32) -> Option<u64> {
    let Ok(process) = Process::new(id) else {
        // A solver that has just ended holds nothing.
        return Some(0);
    };
    match process.smaps_rollup() {
        Ok(summary) => {
            let whole = summary.memory_map_rollup.iter().next()?;
            whole.extension.map.get("Pss").copied()
        }
        // Nor does one that waits to be reaped. An old kernel has no such summary.
        Err(_) => (!process.is_alive()).then_some(0),
    }
}

/// Moves what is waiting in the pipe to the log, and says how many bytes that was.
pub(super) fn read_some(
    pipe: &mut PipeReader,
    wait: Duration,
    log: &mut KleeLog,
) -> io::Result<usize> {
    if wait_for_any([Some(pipe.as_fd())], Some(wait))? == [false] {
        return Ok(0);
    }
    let mut buffer = [0; READ_BYTES];
    let length = pipe.read(&mut buffer)?;
    log.append(&buffer[..length]);
    Ok(length)
}
