//! Watching a running KLEE: its log, its phases, its deadline and its memory.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::Signal;

use super::clock::{Clock, Due};
use super::output;
use super::pace::Pace;
use super::tree::{self, MemoryCap};
use crate::generator::{Interruption, StopRequests};
use crate::klee::log::{Log, Watchdog};
use crate::klee::{KleeSpec, stats};
use crate::model::TimeSplit;
use crate::sandbox::Sandboxed;

/// The longest wait between two looks. Output and KLEE's end cut it short.
const TICK_MILLISECONDS: u16 = 50;
/// What a pipe holds.
const READ_BYTES: usize = 64 << 10;

/// How KLEE's process ended.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exit {
    ByItself(ExitStatus),
    KilledAtDeadline,
    KilledForMemory,
}

/// Whether KLEE got as far as running the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Never,
    /// The watchdog counts from launch, and had already told KLEE to halt.
    TooLate,
    InTime,
}

/// A run that is over, with none of its processes left.
pub(super) struct Supervised {
    pub exit: Exit,
    pub log: Log,
    pub start: Start,
    pub times: TimeSplit,
}

pub(super) fn supervise(
    mut klee: Sandboxed,
    mut printed: PipeReader,
    spec: &KleeSpec,
    output_dir: &Path,
    stop: &StopRequests,
) -> Result<Supervised, Interruption> {
    let launched = Instant::now();
    let mut clock = Clock::new(spec);
    let mut pace = spec.exploring.map(Pace::new);
    let mut memory = MemoryCap::new(spec.memory_bytes);
    let mut log = Log::default();
    // A KLEE that overruns `--max-time` is in a query, which only this one ends.
    let mut halt_signal = Signal::SIGINT;
    let mut own_pid = None;
    let mut start = Start::Never;
    let exit = loop {
        read_some(&mut printed, TICK_MILLISECONDS, &mut log)?;
        stop.check()?;
        let status = klee.wait_timeout(Duration::ZERO)?;
        if own_pid.is_none() {
            own_pid = output::started_as(output_dir);
            if own_pid.is_some() {
                clock.note_start(launched.elapsed());
                start = match log.signs.watchdog {
                    Some(Watchdog::Interrupted) => Start::TooLate,
                    _ => Start::InTime,
                };
            }
        }
        if let Some(status) = status {
            break Exit::ByItself(status);
        }
        let now = launched.elapsed();
        if let Some(pace) = pace
            .take_if(|pace| own_pid.is_some() && pace.is_over(now, || stats::activity(output_dir)))
        {
            clock.cut_short(now, pace.grace(), &log.signs);
            halt_signal = pace.halt_signal(now);
        }
        match clock.advance(now, &log.signs) {
            Due::Nothing => {}
            Due::Interrupt => {
                if !own_pid.is_some_and(|pid| tree::interrupt(pid, halt_signal)) {
                    klee.interrupt();
                }
            }
            Due::Kill => break Exit::KilledAtDeadline,
        }
        if memory.is_exceeded() {
            break Exit::KilledForMemory;
        }
    };
    drop(klee);
    while read_some(&mut printed, 0, &mut log)? > 0 {}
    Ok(Supervised {
        exit,
        log,
        start,
        times: clock.split(launched.elapsed()),
    })
}

/// Moves what is waiting in the pipe to the log, and says how many bytes that was.
fn read_some(pipe: &mut PipeReader, wait_milliseconds: u16, log: &mut Log) -> io::Result<usize> {
    match poll(
        &mut [PollFd::new(pipe.as_fd(), PollFlags::POLLIN)],
        wait_milliseconds,
    ) {
        Ok(0) | Err(Errno::EINTR) => return Ok(0),
        ready => ready?,
    };
    let mut buffer = [0; READ_BYTES];
    let length = pipe.read(&mut buffer)?;
    log.append(&buffer[..length]);
    Ok(length)
}
