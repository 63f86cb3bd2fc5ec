//! When to ask the controller again.

use std::time::Duration;

use tokio::time::Instant;

const LONGEST_PAUSE: Duration = Duration::from_mins(5);

/// An interval that doubles with each failure in a row.
pub(super) struct Backoff {
    interval: Duration,
    pause: Duration,
    due: Instant,
}

impl Backoff {
    pub fn new(interval: Duration) -> Self {
        Self {
            interval,
            pause: interval,
            due: Instant::now(),
        }
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn succeeded(&mut self) {
        self.wait(self.interval);
    }

    pub fn failed(&mut self) {
        let doubled = self.pause.saturating_mul(2).min(LONGEST_PAUSE);
        self.wait(doubled.max(self.interval));
    }

    fn wait(&mut self, pause: Duration) {
        self.pause = pause;
        self.due = Instant::now() + pause;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_after_failures(backoff: &mut Backoff, failures: usize) -> Vec<u64> {
        let fail = |_| {
            backoff.failed();
            backoff.pause.as_secs()
        };
        (0..failures).map(fail).collect()
    }

    #[test]
    fn a_short_interval_doubles_up_to_five_minutes_and_starts_again_after_a_success() {
        let mut backoff = Backoff::new(Duration::from_secs(5));
        assert_eq!(
            seconds_after_failures(&mut backoff, 7),
            [10, 20, 40, 80, 160, 300, 300]
        );
        backoff.succeeded();
        assert_eq!(seconds_after_failures(&mut backoff, 1), [10]);
    }

    #[test]
    fn a_failure_never_shortens_a_long_interval() {
        let mut backoff = Backoff::new(Duration::from_mins(10));
        assert_eq!(seconds_after_failures(&mut backoff, 2), [600, 600]);
    }
}
