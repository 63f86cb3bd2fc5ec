//! Keeping an eye on the program that a generator has started: its memory, its cores, and what it prints.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use procfs::process::Process;
use rustix::thread::{CpuSet, Pid, sched_getaffinity, sched_getcpu, sched_setaffinity};

use crate::klee::KleeLog;
use crate::sandbox::processes::{
    ProcessEntry, descendants, processor_time, resident_bytes, wait_for_any,
};

/// What a pipe holds.
const READ_BYTES: usize = 64 << 10;
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Reading the process table of a crowded server is slow, so the pause grows with that cost.
const PAUSE_PER_COST: u32 = 200;
/// Processor time that a program may be ahead of the clock, so that a short burst goes unhindered.
const FREE_LEAD: Duration = Duration::from_secs(1);

/// Looks at the processes below this one, only so often that it costs next to nothing.
struct Lookout {
    next_look: Instant,
}

impl Lookout {
    fn new() -> Self {
        let next_look = Instant::now() + SHORTEST_PAUSE;
        Self { next_look }
    }

    /// None unless a look is due.
    fn look<T>(&mut self, judge: impl FnOnce(&[ProcessEntry]) -> T) -> Option<T> {
        let began = Instant::now();
        if began < self.next_look {
            return None;
        }
        let finding = judge(&descendants(nix::unistd::Pid::this()));
        let pause = began.elapsed() * PAUSE_PER_COST;
        self.next_look = Instant::now() + pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        Some(finding)
    }
}

/// The cap on resident memory. `RLIMIT_AS` cannot serve: KLEE reserves over 1 TiB of addresses.
pub(super) struct MemoryCap {
    bytes: u64,
    lookout: Lookout,
}

impl MemoryCap {
    pub fn new(bytes: u64) -> Self {
        let lookout = Lookout::new();
        Self { bytes, lookout }
    }

    /// Cheap to ask often.
    pub fn is_exceeded(&mut self) -> bool {
        let exceeded = self.lookout.look(|processes| {
            // A forked solver shares nearly all of KLEE's pages, and the quick sum counts them twice.
            resident_bytes(processes) > self.bytes && {
                let shares = processes.iter().map(|&process| {
                    proportional_bytes(process.id.as_raw())
                        .unwrap_or_else(|| resident_bytes(&[process]))
                });
                shares.sum::<u64>() > self.bytes
            }
        });
        exceeded == Some(true)
    }
}

/// Holds a program to the processor time of one core, by binding it to one while it is ahead of the clock.
///
/// Bound from the start, it could have to share its core with another run. This way it then falls
/// behind, and is set free to catch up.
pub(super) struct CoreCap {
    lookout: Lookout,
    binding: CoreBinding,
}

impl CoreCap {
    pub fn new() -> Self {
        Self {
            lookout: Lookout::new(),
            binding: CoreBinding::default(),
        }
    }

    /// Cheap to call often. `elapsed` is the time since the program started.
    pub fn enforce(&mut self, elapsed: Duration) {
        self.lookout.look(|processes| {
            let is_ahead = processor_time(processes) > elapsed + FREE_LEAD;
            self.binding.set(processes, is_ahead);
        });
    }
}

/// The core to which some processes are bound at present.
#[derive(Default)]
struct CoreBinding(Option<usize>);

impl CoreBinding {
    /// Processes that were never bound keep the cores that they have chosen.
    fn set(&mut self, processes: &[ProcessEntry], is_bound: bool) {
        let cores = if is_bound {
            let mut one = CpuSet::new();
            one.set(*self.0.get_or_insert_with(sched_getcpu));
            Some(one)
        } else {
            self.0.take().and_then(|_| sched_getaffinity(None).ok())
        };
        let Some(cores) = cores else { return };
        let threads = processes
            .iter()
            .filter_map(|it| Process::new(it.id.as_raw()).ok()?.tasks().ok());
        for thread in threads.flatten().flatten() {
            // It may have ended since the table was read.
            let _ = sched_setaffinity(Pid::from_raw(thread.tid), &cores);
        }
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

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_process_is_bound_to_one_core_and_then_gets_all_of_ours_again() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let id = child.id().cast_signed();
        let processes = [ProcessEntry::with_id(nix::unistd::Pid::from_raw(id)).unwrap()];
        let cores_of = |id| sched_getaffinity(id).unwrap().count();
        let mut binding = CoreBinding::default();

        let cores = [false, true, false].map(|is_bound| {
            binding.set(&processes, is_bound);
            cores_of(Pid::from_raw(id))
        });

        child.wait().unwrap();
        assert_eq!(cores, [cores_of(None), 1, cores_of(None)]);
    }
}
