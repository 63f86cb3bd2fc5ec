//! KLEE as a generator: started in the sandbox, and held to its deadline and its memory.

mod deadline;
mod exploring;
mod launch;
mod module_cache;
mod preparation;
mod processes;
mod supervise;
mod windows;

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use windows::WindowedTrial;

use super::{Generated, Generator, Interruption, Surroundings};
use crate::klee::{KleeEnding, KleeSpec, output, reports, stats};
use crate::model::{Outcome, TimeSplit};
use crate::sandbox::{Stopwatch, free_disk_bytes, remove_folder};

/// With less room than this left, KLEE's last writes cannot be trusted.
const LEAST_FREE_BYTES: u64 = 1 << 20;

impl Generator for KleeSpec {
    fn generate(&self, surroundings: &Surroundings) -> Result<Generated, Interruption> {
        let folders = &surroundings.folders;
        let run = preparation::run_klee(self, surroundings)?;

        // KLEE does not check that a test reached the disk.
        if is_full(&folders.writable) {
            return Err(Interruption::DiskFull);
        }
        fs::write(&folders.log, run.log.kept())?;
        ensure_real_folder(&folders.tests)?;
        let ending = KleeEnding::read(run.exit, run.start, &run.log, &folders.tests)?;
        let (outcome, log_tail) = (ending.outcome()?, run.log.last_lines());
        // Even a short freeze can time a query out, and KLEE may not survive that.
        if !run.frozen.is_zero() && outcome != Outcome::Finished {
            return Err(Interruption::Frozen(run.frozen));
        }
        Ok(Generated {
            klee: run.executable,
            ..read_output(self, surroundings, outcome, run.times, log_tail)?
        })
    }

    fn salvage(
        &self,
        surroundings: &Surroundings,
        after: Duration,
    ) -> Result<Generated, Interruption> {
        ensure_real_folder(&surroundings.folders.tests)?;
        let times = TimeSplit {
            exploring: after.min(self.time).as_secs_f64(),
            ..TimeSplit::default()
        };
        let log_tail = "The whole job was killed for memory, and KLEE's log with it.".to_owned();
        read_output(self, surroundings, Outcome::OutOfMemory, times, log_tail)
    }

    fn alters_target(&self) -> bool {
        self.is_altered
    }

    fn time_limit(&self) -> Duration {
        // Preparing a module may take as long as a start.
        let starts = if self.shared_modules.is_some() { 2 } else { 1 };
        starts * self.startup_limit + self.time + self.grace
    }

    fn memory_limit(&self) -> u64 {
        self.memory_bytes
    }
}

/// Reads what KLEE left, however it ended, and deletes what is of no further use.
fn read_output(
    spec: &KleeSpec,
    surroundings: &Surroundings,
    outcome: Outcome,
    times: TimeSplit,
    log_tail: String,
) -> Result<Generated, Interruption> {
    let (output_dir, sources) = (&surroundings.folders.tests, surroundings.sources);
    let reading = Stopwatch::start();
    let stats = stats::engine_stats(output_dir, sources, times.halting);
    let reports = reports::error_reports(output_dir, sources);
    output::prune(output_dir);
    let windowed = WindowedTrial::of(spec)?;
    if let Some(windowed) = &windowed {
        windowed.complete_tests(output_dir)?;
    }
    Ok(Generated {
        mutation: None,
        reach: None,
        outcome: match outcome {
            // A few bytes have few paths, which says nothing of the target.
            Outcome::ExploredEverything if windowed.is_some() => Outcome::Finished,
            outcome => outcome,
        },
        command: spec.command_line(&surroundings.named_program(), output_dir),
        times: TimeSplit {
            measuring: reading.elapsed().as_secs_f64(),
            ..times
        },
        log_tail,
        stats,
        klee: None,
        reports,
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
    remove_folder(path)?;
    fs::create_dir_all(path)
}
