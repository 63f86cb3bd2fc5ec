//! A run's process: from the spec in a folder to the result file beside it.

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use super::RunFolder;
use super::confirm::confirm;
use super::machine::this_machine;
use super::measure::measure;
use super::timeline::measure_in_order;
use crate::coverage::Meter;
use crate::generator::{Interruption, StopRequests, Surroundings};
use crate::model::reach::ReachFinding;
use crate::model::{RunEnd, RunResult, TimeSplit};
use crate::sandbox::{Stopwatch, remove_folder};

/// Carries out the run in `folder` and publishes its end. It fails only if it cannot do the latter.
///
/// The process must do nothing else, and exit afterwards: this takes over its signals, counts all
/// its children as the generator's, and leaves interrupted replays to die with it.
pub fn carry_out(folder: &RunFolder) -> io::Result<()> {
    let end = match attempt(folder) {
        Ok(result) => RunEnd::Finished(Box::new(result)),
        Err(interruption) => {
            // This makes room for the result file. Otherwise the tests stay, since they count if
            // the signal came from a cluster's limit on memory.
            if matches!(interruption, Interruption::DiskFull) {
                let _ = remove_folder(&folder.generator_folders().writable);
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
    let meter = Meter::load(&spec.replay.meter)?;
    let surroundings = Surroundings {
        folders: folder.generator_folders(),
        target: &spec.replay,
        sources: meter.sources(),
        sandbox: &spec.sandbox,
        stop: &stop,
    };
    let generator = spec.generator.generator();
    let generated = match folder.out_of_memory_after() {
        Some(time) => {
            remove_folder(&folder.replay_dir())?;
            generator.salvage(&surroundings, time)?
        }
        None => {
            if spec.timed.is_some() {
                surroundings.folders.mark_start()?;
            }
            generator.generate(&surroundings)?
        }
    };

    let timing = spec
        .timed
        .map(|limit| io::Result::Ok((surroundings.folders.start()?, limit)))
        .transpose()?;
    let measuring = Stopwatch::start();
    let (tests, scratch) = (surroundings.folders.tests, folder.replay_dir());
    let (believed, doubted) = match generator.alters_target() {
        true => (BTreeMap::new(), generated.reports),
        false => (generated.reports, BTreeMap::new()),
    };
    let wanted = generated
        .reach
        .as_ref()
        .map(ReachFinding::witnesses)
        .unwrap_or_default();
    let (mut measurement, written_after) = unless_stopped(&stop, move || {
        if let Some(timing) = timing {
            return Ok(measure_in_order(&spec, timing, &tests, &scratch, believed)?);
        }
        let measured = measure(
            &spec.replay,
            &spec.sandbox,
            &tests,
            &scratch,
            believed,
            &wanted,
        )?;
        Ok((measured, BTreeMap::new()))
    })?;
    confirm(&mut measurement, &doubted);
    Ok(RunResult {
        outcome: generated.outcome,
        command: generated.command,
        times: TimeSplit {
            measuring: generated.times.measuring + measuring.elapsed().as_secs_f64(),
            ..generated.times
        },
        log_tail: generated.log_tail,
        stats: generated.stats,
        mutation: generated.mutation,
        reach: generated.reach,
        klee: generated.klee,
        measurement,
        machine: Some(this_machine()),
        written_after,
    })
}

/// Does `work` on a thread of its own, and abandons it on a request to stop.
fn unless_stopped<T: Send + 'static>(
    stop: &StopRequests,
    work: impl FnOnce() -> Result<T, Interruption> + Send + 'static,
) -> Result<T, Interruption> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    loop {
        let received = receiver.recv_timeout(StopRequests::CHECK_INTERVAL);
        // Before the result, since a signal to the whole job has hit the replays too.
        stop.check()?;
        match received {
            Ok(done) => return done,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Interruption::Panicked),
        }
    }
}
