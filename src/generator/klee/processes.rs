//! KLEE's processes, which are all that is below the run's process while KLEE runs.

use std::io;
use std::time::{Duration, Instant};

use flate2::CrcReader;
use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};

use crate::model::RunningExecutable;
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

/// Sends the signal to the process that calls itself `own_pid`, and says whether there was one.
///
/// A wrapper script would not pass the signal on, and might die of it and take KLEE along.
pub(super) fn signal_klee(own_pid: i32, signal: Signal) -> bool {
    find_klee(own_pid)
        .and_then(Pid::from_raw)
        .is_some_and(|klee| kill_process(klee, signal).is_ok())
}

/// What the process that calls itself `own_pid` is running, even inside a container.
pub(super) fn executable_of(own_pid: i32) -> Option<RunningExecutable> {
    let process = Process::new(find_klee(own_pid)?).ok()?;
    let path = process.exe().ok()?.display().to_string();
    let mut file = CrcReader::new(process.open_relative("exe").ok()?);
    io::copy(&mut file, &mut io::sink()).ok()?;
    Some(RunningExecutable {
        path,
        checksum: file.crc().sum(),
    })
}

fn find_klee(own_pid: i32) -> Option<i32> {
    let pid_in_own_namespace = |id: i32| Process::new(id).ok()?.status().ok()?.nspid?.pop();
    descendants(nix::unistd::Pid::this())
        .into_iter()
        .map(|process| process.id.as_raw())
        .rfind(|&id| pid_in_own_namespace(id) == Some(own_pid))
}
