//! The trial process: from the spec in a folder to the result file beside it.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::measure::measure;
use super::{RunFolder, RunSpec};
use crate::coverage::Meter;
use crate::generator::{Interruption, StopRequests, klee};
use crate::model::{EngineStats, Measurement, RunEnd, RunResult, TimeSplit};
use crate::sandbox::remove_folder;

const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Runs the trial in `folder` and publishes how it ended. It fails only if it cannot do the latter.
///
/// The process must do nothing else, and exit afterwards: this takes over its signals, counts all
/// its children as KLEE's, and leaves interrupted replays to die with it.
pub fn carry_out(folder: &RunFolder) -> io::Result<()> {
    let end = match attempt(folder) {
        Ok(result) => RunEnd::Finished(Box::new(result)),
        Err(interruption) => {
            // This makes room for the result file. Otherwise the tests stay, since they count if
            // the signal came from a cluster's limit on memory.
            if matches!(interruption, Interruption::DiskFull) {
                let _ = remove_folder(&folder.klee_dir());
            }
            let reason = interruption.to_string();
            RunEnd::Interrupted { reason }
        }
    };
    folder.write_end(&end)
}

fn attempt(folder: &RunFolder) -> Result<RunResult, Interruption> {
    let stop = StopRequests::listen()?;
    let spec = folder.read_spec().map_err(Interruption::Spec)?;
    let run = match folder.out_of_memory_after() {
        Some(time) => klee::killed_run(&spec, folder, time)?,
        None => klee::run(&spec, folder, &stop)?,
    };

    let began = Instant::now();
    let folder = folder.clone();
    let (stats, measurement) = unless_stopped(&stop, move || evaluate(&spec, &folder))?;
    let measuring = began.elapsed().as_secs_f64();
    Ok(RunResult {
        outcome: run.outcome,
        command: run.command,
        times: TimeSplit {
            measuring,
            ..run.times
        },
        log_tail: run.log_tail,
        stats,
        measurement,
    })
}

/// Reads what KLEE left, however it ended.
fn evaluate(
    spec: &RunSpec,
    folder: &RunFolder,
) -> Result<(Option<EngineStats>, Measurement), Interruption> {
    let output_dir = folder.output_dir();
    let meter = Meter::load(&spec.replay.meter)?;
    let stats = crate::klee::stats::engine_stats(&output_dir, meter.sources());
    let reports = crate::klee::reports::error_reports(&output_dir, meter.sources());
    crate::klee::output::prune(&output_dir);
    let scratch = folder.replay_dir();
    let measurement = measure(&spec.replay, &spec.sandbox, &output_dir, &scratch, reports)?;
    Ok((stats, measurement))
}

/// Does `work` on a thread of its own, and abandons it on a request to stop.
fn unless_stopped<T: Send + 'static>(
    stop: &StopRequests,
    work: impl FnOnce() -> Result<T, Interruption> + Send + 'static,
) -> Result<T, Interruption> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    loop {
        let received = receiver.recv_timeout(STOP_CHECK_INTERVAL);
        // Before the result, since a signal to the whole job has hit the replays too.
        stop.check()?;
        match received {
            Ok(done) => return done,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Interruption::Panicked),
        }
    }
}
