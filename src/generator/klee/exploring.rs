//! When a trial that is timed from its first fork has had its time.
//!
//! A target may run for seconds before it reads its input. Counting from the first fork gives every
//! target and configuration the same time for exploring.

use std::time::Duration;

use crate::klee::stats::KleeActivity;

const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// Every moment that the first fork goes unseen is added to the trial.
const FORK_LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// KLEE writes no statistics during a solver query, so it is in a long one if it has written none for this long.
const LONG_QUERY: Duration = Duration::from_secs(2);
/// A pause shorter than this says nothing.
const SHORTEST_STALL: Duration = Duration::from_secs(6);
const SHORTEST_HALTING: Duration = Duration::from_secs(5);

/// Every moment here is a time since KLEE's launch.
#[derive(Debug)]
pub(super) struct ExploringTimer {
    exploring: Duration,
    next_look: Duration,
    first_fork: Option<Duration>,
    covered: u64,
    last_find: Duration,
    /// That of the newest sample so far.
    sample_stamp: u64,
    /// When that sample was first seen.
    last_heard_from: Duration,
}

impl ExploringTimer {
    pub fn new(exploring: Duration) -> Self {
        Self {
            exploring,
            next_look: Duration::ZERO,
            first_fork: None,
            covered: 0,
            last_find: Duration::ZERO,
            sample_stamp: 0,
            last_heard_from: Duration::ZERO,
        }
    }

    /// About how long KLEE needs to write a test for each state that it has made.
    pub fn expected_halting(&self) -> Duration {
        self.exploring.max(SHORTEST_HALTING)
    }

    pub fn is_in_long_query(&self, now: Duration) -> bool {
        now - self.last_heard_from >= LONG_QUERY
    }

    /// A run has stalled when it has found nothing for as long as it had been finding.
    pub fn is_over(&mut self, now: Duration, look: impl FnOnce() -> Option<KleeActivity>) -> bool {
        if now >= self.next_look {
            self.next_look = now
                + self
                    .first_fork
                    .map_or(FORK_LOOK_INTERVAL, |_| LOOK_INTERVAL);
            if let Some(KleeActivity {
                covered,
                sample_stamp,
                ..
            }) = look().filter(|activity| activity.has_forked)
            {
                if sample_stamp > self.sample_stamp {
                    (self.sample_stamp, self.last_heard_from) = (sample_stamp, now);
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
        let mut timer = ExploringTimer::new(Duration::from_secs(exploring));
        (0..1000).find(|&now| {
            let (has_forked, covered) = (now >= 10, now.min(last_find));
            timer.is_over(Duration::from_secs(now), || {
                Some(KleeActivity {
                    has_forked,
                    covered,
                    sample_stamp: now,
                })
            })
        })
    }

    #[test]
    fn only_a_klee_that_has_stopped_writing_samples_is_in_a_long_query() {
        let in_query_at_8 = |last_sample: u64| {
            let mut timer = ExploringTimer::new(Duration::from_secs(8));
            for now in 0..=8 {
                timer.is_over(Duration::from_secs(now), || {
                    Some(KleeActivity {
                        has_forked: true,
                        covered: now,
                        sample_stamp: now.min(last_sample),
                    })
                });
            }
            timer.is_in_long_query(Duration::from_secs(8))
        };
        assert_eq!([8, 7, 5].map(in_query_at_8), [false, false, true]);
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
