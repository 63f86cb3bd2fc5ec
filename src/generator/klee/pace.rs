//! When a trial that is timed from its first fork has had its time.
//!
//! A target may run for seconds before it reads its input. Counting from the first fork gives every
//! target and configuration the same time for exploring.

use std::time::Duration;

use nix::sys::signal::Signal;

use crate::klee::stats::Activity;

/// KLEE writes its statistics once a second.
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// And none during a solver query, so it is in a long one if it has written none for this long.
const LONG_QUERY: Duration = Duration::from_secs(2);
/// A pause shorter than this says nothing.
const SHORTEST_STALL: Duration = Duration::from_secs(6);
/// Enough to halt in, unless a solver query is stuck.
const SHORTEST_GRACE: Duration = Duration::from_secs(5);

/// Every moment here is a time since KLEE's launch.
#[derive(Debug)]
pub(super) struct Pace {
    exploring: Duration,
    next_look: Duration,
    first_fork: Option<Duration>,
    covered: u64,
    last_find: Duration,
    sampled_at: u64,
    last_sample: Duration,
}

impl Pace {
    pub fn new(exploring: Duration) -> Self {
        Self {
            exploring,
            next_look: Duration::ZERO,
            first_fork: None,
            covered: 0,
            last_find: Duration::ZERO,
            sampled_at: 0,
            last_sample: Duration::ZERO,
        }
    }

    /// How long KLEE may take to halt. A short trial is not worth a long wait.
    pub fn grace(&self) -> Duration {
        self.exploring.max(SHORTEST_GRACE)
    }

    /// What to ask KLEE to halt with. It takes both signals alike, but Z3 catches SIGINT during a
    /// query. That ends a long query, at a price: KLEE may abort on the missing answer, or never
    /// hear of the signal, and either loses the tests of all its open states.
    pub fn halt_signal(&self, now: Duration) -> Signal {
        match now - self.last_sample >= LONG_QUERY {
            true => Signal::SIGINT,
            false => Signal::SIGTERM,
        }
    }

    /// A run has stalled when it has found nothing for as long as it had been finding.
    pub fn is_over(&mut self, now: Duration, look: impl FnOnce() -> Option<Activity>) -> bool {
        if now >= self.next_look {
            self.next_look = now + LOOK_INTERVAL;
            if let Some(Activity {
                covered,
                sampled_at,
                ..
            }) = look().filter(|activity| activity.has_forked)
            {
                if sampled_at > self.sampled_at {
                    (self.sampled_at, self.last_sample) = (sampled_at, now);
                }
                if covered > self.covered || self.first_fork.is_none() {
                    (self.covered, self.last_find) = (covered, now);
                }
                self.first_fork.get_or_insert(now);
            }
        }
        self.first_fork.is_some_and(|first_fork| {
            let patience = SHORTEST_STALL.max(self.last_find - first_fork);
            now - first_fork >= self.exploring || now - self.last_find >= patience
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second at which a run ends that first forks at 10 s, and finds something until `last_find`.
    fn end(exploring: u64, last_find: u64) -> Option<u64> {
        let mut pace = Pace::new(Duration::from_secs(exploring));
        (0..1000).find(|&now| {
            let (has_forked, covered) = (now >= 10, now.min(last_find));
            pace.is_over(Duration::from_secs(now), || {
                Some(Activity {
                    has_forked,
                    covered,
                    sampled_at: now,
                })
            })
        })
    }

    #[test]
    fn only_a_klee_that_has_stopped_writing_samples_gets_sigint() {
        let signal_at_8 = |last_sample: u64| {
            let mut pace = Pace::new(Duration::from_secs(8));
            for now in 0..=8 {
                pace.is_over(Duration::from_secs(now), || {
                    Some(Activity {
                        has_forked: true,
                        covered: now,
                        sampled_at: now.min(last_sample),
                    })
                });
            }
            pace.halt_signal(Duration::from_secs(8))
        };
        assert_eq!(
            [8, 7, 5].map(signal_at_8),
            [Signal::SIGTERM, Signal::SIGTERM, Signal::SIGINT]
        );
    }

    #[test]
    fn the_time_before_the_first_fork_is_neither_counted_nor_a_stall() {
        assert_eq!(end(4, 1), Some(14));
        assert_eq!(end(60, 999), Some(70));
    }

    #[test]
    fn a_run_that_finds_nothing_more_ends_early_and_one_that_found_for_longer_is_given_longer() {
        assert_eq!(end(60, 11), Some(17));
        assert_eq!(end(60, 30), Some(50));
    }
}
