//! The demo's generator: it plays back what real KLEE did for a configuration.

mod archive;

use std::fs;
use std::thread;
use std::time::Duration;

pub use archive::{Recording, RecordingError};
use serde::{Deserialize, Serialize};

use super::{Generated, Generator, Interruption, StopRequests, Surroundings};
use crate::klee::{KleeArguments, KleeEnding, KleeExit, KleeLog, KleeStart, reports};
use crate::model::{Outcome, TimeSplit};
use crate::sandbox::Stopwatch;

const NOT_RECORDED: &str =
    "the demo has no recording of this configuration; install KLEE to run it";

/// One run to play back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordingSpec {
    pub arguments: KleeArguments,
    /// How long to take over it, so that someone can watch the campaign.
    pub time: Duration,
}

impl Generator for RecordingSpec {
    fn generate(&self, surroundings: &Surroundings) -> Result<Generated, Interruption> {
        let (stopwatch, tests) = (Stopwatch::start(), &surroundings.folders.tests);
        let mut log = KleeLog::default();
        fs::create_dir_all(tests)?;
        let outcome = match Recording::of_demo()?.find(&self.arguments) {
            Some(run) => {
                wait(stopwatch, self.time, surroundings.stop)?;
                run.write_output(tests)?;
                log.append(run.log());
                let exit = KleeExit::ByItself(run.status()?);
                KleeEnding::read(exit, KleeStart::InTime, &log, tests)?.outcome()?
            }
            None => Outcome::Error {
                message: NOT_RECORDED.to_owned(),
            },
        };
        Ok(Generated {
            mutation: None,
            reach: None,
            klee: None,
            outcome,
            command: Recording::command_line(&self.arguments),
            times: TimeSplit {
                exploring: stopwatch.elapsed().as_secs_f64(),
                ..TimeSplit::default()
            },
            log_tail: log.last_lines(),
            stats: None,
            reports: reports::error_reports(tests, surroundings.sources),
        })
    }

    fn time_limit(&self) -> Duration {
        self.time
    }

    fn memory_limit(&self) -> u64 {
        0
    }
}

fn wait(stopwatch: Stopwatch, time: Duration, stop: &StopRequests) -> Result<(), Interruption> {
    while stopwatch.elapsed() < time {
        stop.check()?;
        thread::sleep(StopRequests::CHECK_INTERVAL);
    }
    Ok(())
}
