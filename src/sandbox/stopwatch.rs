//! Measuring time without the periods in which this process was frozen.
//!
//! The monotonic clock runs on while a process is stopped by SIGSTOP, a cgroup's freezer or a
//! suspended job, so a deadline on it would pass though nothing had run. One thread therefore reads
//! the clock several times a second, and a long gap between two readings is a freeze.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, SigmaskHow};

const READING_INTERVAL: Duration = Duration::from_millis(100);
/// A busy machine may keep a thread waiting, but not for this long.
const SHORTEST_FREEZE: Duration = Duration::from_secs(2);

/// Absent if no thread could be started to read the clock. All time then counts as running.
static FREEZES: LazyLock<Option<Mutex<Freezes>>> = LazyLock::new(|| {
    keep_reading_the_clock().ok()?;
    Some(Mutex::new(Freezes::since(Instant::now())))
});

/// Like an [`Instant`], but it stands still while the process is frozen.
///
/// The first one starts a thread, which takes no signals and lives as long as the process.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    started: Instant,
    frozen_before: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        let (started, frozen_before) = read_clock();
        Self {
            started,
            frozen_before,
        }
    }

    /// The time since the start in which the process was able to run.
    pub fn elapsed(&self) -> Duration {
        let (now, frozen) = read_clock();
        (now - self.started).saturating_sub(frozen - self.frozen_before)
    }

    /// The rest of the time since the start.
    pub fn frozen(&self) -> Duration {
        read_clock().1 - self.frozen_before
    }
}

/// The time, and the length of all freezes up to it. Whichever thread wakes first notes a freeze.
fn read_clock() -> (Instant, Duration) {
    let Some(freezes) = &*FREEZES else {
        return (Instant::now(), Duration::ZERO);
    };
    let mut freezes = freezes.lock().unwrap_or_else(PoisonError::into_inner);
    let now = Instant::now();
    (now, freezes.total_at(now))
}

fn keep_reading_the_clock() -> std::io::Result<()> {
    // A thread inherits the mask, and a signal that others block must not be delivered to this one.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    let spawned = thread::Builder::new().name("stopwatch".into()).spawn(|| {
        loop {
            thread::sleep(READING_INTERVAL);
            read_clock();
        }
    });
    mask.thread_set_mask()?;
    spawned.map(drop)
}

struct Freezes {
    last_reading: Instant,
    total: Duration,
}

impl Freezes {
    fn since(start: Instant) -> Self {
        Self {
            last_reading: start,
            total: Duration::ZERO,
        }
    }

    fn total_at(&mut self, now: Instant) -> Duration {
        let gap = now - std::mem::replace(&mut self.last_reading, now);
        if gap >= SHORTEST_FREEZE {
            self.total += gap;
        }
        self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_gaps_between_readings_add_up_and_the_delays_of_a_busy_machine_do_not() {
        let start = Instant::now();
        let mut freezes = Freezes::since(start);

        let totals = [1, 2, 22, 23, 28]
            .map(|second| freezes.total_at(start + Duration::from_secs(second)))
            .map(|total| total.as_secs());

        assert_eq!(totals, [0, 0, 20, 20, 25]);
    }
}
