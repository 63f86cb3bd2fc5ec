//! When to ask the controller again.

use std::time::Duration;

use tokio::time::Instant;

const MOST_DOUBLINGS: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

/// An interval that doubles with each failure in a row.
pub(super) struct Backoff {
    interval: Duration,
    failures: u32,
    due: Instant,
}

impl Backoff {
    pub fn new(interval: Duration) -> Self {
        Self {
            interval,
            failures: 0,
            due: Instant::now(),
        }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn succeeded(&mut self) {
        self.failures = 0;
        self.due = Instant::now() + self.interval;
    }

    pub fn failed(&mut self) {
        self.failures = (self.failures + 1).min(MOST_DOUBLINGS);
        let pause = (self.interval * (1 << self.failures)).min(LONGEST_PAUSE);
        self.due = Instant::now() + pause.max(self.interval);
    }
}
