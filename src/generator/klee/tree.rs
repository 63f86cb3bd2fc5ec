//! KLEE's processes, which are all that is below the trial process while KLEE runs.

use std::fs;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::sandbox::processes::{descendants, resident_bytes};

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
        let processes = descendants(Pid::this());
        // A forked solver shares nearly all of KLEE's pages, and the quick sum counts them twice.
        let exceeded = resident_bytes(&processes) > self.bytes && {
            let shares = processes.iter().map(|&process| {
                proportional_bytes(process.id).unwrap_or_else(|| resident_bytes(&[process]))
            });
            shares.sum::<u64>() > self.bytes
        };
        let pause = began.elapsed() * PAUSE_PER_COST;
        self.next_look = Instant::now() + pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        exceeded
    }
}

/// A process's memory, with each shared page divided among its sharers.
fn proportional_bytes(process: Pid) -> Option<u64> {
    let Ok(summary) = fs::read_to_string(format!("/proc/{process}/smaps_rollup")) else {
        // A solver that has just ended holds nothing. An old kernel has no such file.
        return kill(process, None).is_err().then_some(0);
    };
    let kibibytes: u64 = field(&summary, "Pss:")?.next()?.parse().ok()?;
    Some(kibibytes << 10)
}

/// Sends the signal to the process that calls itself `own_pid`, and says whether there was one.
///
/// A wrapper script would not pass the signal on, and might die of it and take KLEE along.
pub(super) fn interrupt(own_pid: i32, signal: Signal) -> bool {
    let pid_in_own_namespace = |process: Pid| {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        field(&status, "NSpid:")?.last()?.parse().ok()
    };
    descendants(Pid::this())
        .into_iter()
        .rfind(|process| pid_in_own_namespace(process.id) == Some(own_pid))
        .is_some_and(|klee| kill(klee.id, signal).is_ok())
}

fn field<'a>(table: &'a str, name: &str) -> Option<impl Iterator<Item = &'a str>> {
    let values = table.lines().find_map(|line| line.strip_prefix(name))?;
    Some(values.split_whitespace())
}
