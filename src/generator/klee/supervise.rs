//! Watching a running KLEE: its log, its phases, its deadline and its memory.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::deadline::{Deadlines, DueAction};
use super::exploring::ExploringTimer;
use super::processes::{self, MemoryCap};
use crate::generator::{Interruption, StopRequests};
use crate::klee::{KleeExit, KleeLog, KleeSpec, KleeStart, Watchdog, output, stats};
use crate::model::TimeSplit;
use crate::sandbox::Sandboxed;
use crate::sandbox::processes::wait_for_any;

/// What a pipe holds.
const READ_BYTES: usize = 64 << 10;

/// A run that is over, with none of its processes left.
pub(super) struct SupervisedRun {
    pub exit: KleeExit,
    pub log: KleeLog,
    pub start: KleeStart,
    pub times: TimeSplit,
}

pub(super) fn supervise(
    mut klee: Sandboxed,
    mut printed: PipeReader,
    spec: &KleeSpec,
    output_dir: &Path,
    stop: &StopRequests,
) -> Result<SupervisedRun, Interruption> {
    let launched = Instant::now();
    let mut deadlines = Deadlines::new(spec);
    let mut timer = spec.exploring.map(ExploringTimer::new);
    let mut memory = MemoryCap::new(spec.memory_bytes);
    let mut log = KleeLog::default();
    // A KLEE that overruns `--max-time` is in a query, which only this one ends.
    let mut halt_signal = Signal::INT;
    let mut own_pid = None;
    let mut start = KleeStart::Never;
    let exit = loop {
        read_some(&mut printed, StopRequests::CHECK_INTERVAL, &mut log)?;
        stop.check()?;
        let status = klee.wait_timeout(Duration::ZERO)?;
        if own_pid.is_none() {
            own_pid = output::started_as(output_dir);
            if own_pid.is_some() {
                deadlines.note_start(launched.elapsed());
                start = match log.signs.watchdog {
                    Some(Watchdog::Interrupted) => KleeStart::TooLate,
                    _ => KleeStart::InTime,
                };
            }
        }
        if let Some(status) = status {
            break KleeExit::ByItself(status);
        }
        let now = launched.elapsed();
        if let Some(timer) = timer.take_if(|timer| {
            own_pid.is_some() && timer.is_over(now, || stats::activity(output_dir))
        }) {
            deadlines.cut_short(now, timer.grace(), &log.signs);
            halt_signal = timer.halt_signal(now);
        }
        match deadlines.advance(now, &log.signs) {
            DueAction::Nothing => {}
            DueAction::Halt => {
                if !own_pid.is_some_and(|pid| processes::signal_klee(pid, halt_signal)) {
                    klee.interrupt();
                }
            }
            DueAction::Kill => break KleeExit::KilledAtDeadline,
        }
        if memory.is_exceeded() {
            break KleeExit::KilledForMemory;
        }
    };
    drop(klee);
    while read_some(&mut printed, Duration::ZERO, &mut log)? > 0 {}
    Ok(SupervisedRun {
        exit,
        log,
        start,
        times: deadlines.split(launched.elapsed()),
    })
}

/// Moves what is waiting in the pipe to the log, and says how many bytes that was.
fn read_some(pipe: &mut PipeReader, wait: Duration, log: &mut KleeLog) -> io::Result<usize> {
    if wait_for_any([Some(pipe.as_fd())], Some(wait))? == [false] {
        return Ok(0);
    }
    let mut buffer = [0; READ_BYTES];
    let length = pipe.read(&mut buffer)?;
    log.append(&buffer[..length]);
    Ok(length)
}
