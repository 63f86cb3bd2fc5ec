//! Mutation: random changes to the campaign's tests, kept where they cover something new.
//!
//! Probes guide the search. Its tests count only once the run has replayed them, like KLEE's.

mod aims;
mod bytes;
mod crashes;
mod dictionary;
mod operators;
mod parts;
mod queue;
mod search;
mod shrink;
mod spec;
#[cfg(test)]
mod tests;

use std::fs;
use std::time::Duration;

pub use dictionary::{Dictionary, Token};
pub use spec::{MutationSeed, MutationSpec};

use super::{Generated, Generator, Interruption, Surroundings};
use crate::model::{MutationStats, Outcome, TimeSplit};
use crate::sandbox::Stopwatch;

/// For reading the program before the search, and for a crash that is being minimised at its end.
const SLACK: Duration = Duration::from_secs(60);
/// The seeds twice over, and a replay at its cap.
const MEMORY_BYTES: u64 = 3 << 29;

impl Generator for MutationSpec {
    fn generate(&self, surroundings: &Surroundings) -> Result<Generated, Interruption> {
        let stopwatch = Stopwatch::start();
        let folder = &surroundings.folders.tests;
        fs::create_dir_all(folder)?;
        let (tests, stats) = search::run(self, surroundings)?;
        for (number, test) in (1..).zip(tests) {
            fs::write(folder.join(format!("mutant{number:06}.ktest")), test)?;
        }
        Ok(finished(stopwatch.elapsed(), stats))
    }

    /// Its tests were in its memory, and the same search would end in the same way.
    fn salvage(
        &self,
        surroundings: &Surroundings,
        after: Duration,
    ) -> Result<Generated, Interruption> {
        fs::create_dir_all(&surroundings.folders.tests)?;
        Ok(finished(after.min(self.time), MutationStats::default()))
    }

    fn time_limit(&self) -> Duration {
        self.time + SLACK
    }

    fn memory_limit(&self) -> u64 {
        MEMORY_BYTES
    }
}

fn finished(time: Duration, stats: MutationStats) -> Generated {
    let times = TimeSplit {
        exploring: time.as_secs_f64(),
        ..TimeSplit::default()
    };
    Generated {
        mutation: Some(stats),
        ..Generated::plain(Outcome::Finished, times)
    }
}
