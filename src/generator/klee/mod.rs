//! One run of KLEE: its command line, its supervision, and what its output folder tells.

mod clock;
mod launch;
mod pace;
mod supervise;
mod tree;
mod verdict;

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::sandbox::free_disk_bytes;

use super::interruption::{Interruption, StopRequests};
use crate::klee::{command, output, reports};
use crate::model::{Outcome, TimeSplit};
use crate::run::{RunFolder, RunSpec};
use crate::sandbox;

/// With less room than this left, KLEE's last writes cannot be trusted.
const LEAST_FREE_BYTES: u64 = 1 << 20;

/// A run that its configuration, and nothing else, brought to an end.
pub struct Run {
    pub outcome: Outcome,
    pub command: Vec<String>,
    pub times: TimeSplit,
    pub log_tail: String,
}

/// Runs KLEE, and leaves its tests in the folder's `output_dir`, which then exists.
pub fn run(spec: &RunSpec, folder: &RunFolder, stop: &StopRequests) -> Result<Run, Interruption> {
    let output_dir = folder.output_dir();
    let command = command::command_line(&spec.klee, &output_dir);
    let (klee, printed) = launch::launch(&command, spec, folder)?;
    let run = supervise::supervise(klee, printed, &spec.klee, &output_dir, stop)?;

    // KLEE does not check that a test reached the disk.
    if is_full(folder.path()) {
        return Err(Interruption::DiskFull);
    }
    fs::write(folder.log_path(), run.log.kept())?;
    ensure_real_folder(&output_dir)?;
    let refusal = reports::discard_refusals(&output_dir)?;
    let evidence = verdict::Evidence {
        exit: run.exit,
        log: &run.log,
        start: run.start,
        has_tests: output::has_tests(&output_dir),
        refusal,
    };
    Ok(Run {
        outcome: evidence.outcome()?,
        command,
        times: run.times,
        log_tail: run.log.last_lines(),
    })
}

/// What is left of a run that was killed for memory, together with the process that watched it.
pub fn killed_run(spec: &RunSpec, folder: &RunFolder, time: Duration) -> io::Result<Run> {
    let output_dir = folder.output_dir();
    ensure_real_folder(&output_dir)?;
    sandbox::remove_folder(&folder.replay_dir())?;
    Ok(Run {
        outcome: Outcome::OutOfMemory,
        command: command::command_line(&spec.klee, &output_dir),
        times: TimeSplit {
            exploring: time.min(spec.klee.time).as_secs_f64(),
            ..TimeSplit::default()
        },
        log_tail: "The whole job was killed for memory, and KLEE's log with it.".to_owned(),
    })
}

fn is_full(folder: &Path) -> bool {
    free_disk_bytes(folder).is_some_and(|free| free < LEAST_FREE_BYTES)
}

/// KLEE may have given up before it made its folder, or the target may have put a link there.
fn ensure_real_folder(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    sandbox::remove_folder(path)?;
    fs::create_dir_all(path)
}
