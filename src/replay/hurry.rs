//! Keeps a few slow tests from costing more than the short trial that wrote them.
//!
//! One endless loop gives hundreds of tests that each run to the cap, and klee-replay holds every
//! pipe and terminal open for seconds.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ReplayCap, ReplayEnding};

const HAND_OVER_ALLOWANCE: Duration = Duration::from_secs(1);
const SHORTEST_CAP: Duration = Duration::from_millis(150);
/// The cap after a time-out, as a multiple of the slowest replay that ended by itself.
const MARGIN: u32 = 3;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Hurry {
    handed_over: Duration,
    slowest: Option<Duration>,
    has_timed_out: bool,
}

impl Hurry {
    pub fn may_hand_over(self) -> bool {
        self.handed_over < HAND_OVER_ALLOWANCE
    }

    /// The cap on a direct replay.
    pub fn cap(self, timeout: Duration) -> Duration {
        let slowest = self.slowest.filter(|_| self.has_timed_out);
        slowest.map_or(timeout, |slowest| {
            timeout.min(SHORTEST_CAP.max(slowest * MARGIN))
        })
    }

    pub fn after_hand_over(self, took: Duration) -> Self {
        Self {
            handed_over: self.handed_over + took,
            ..self
        }
    }

    pub fn after_direct(self, took: Duration, ending: &ReplayEnding) -> Self {
        match ending {
            ReplayEnding::Stopped(ReplayCap::Time) => Self {
                has_timed_out: true,
                ..self
            },
            _ => Self {
                slowest: self.slowest.max(Some(took)),
                ..self
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_time_out_lowers_the_cap_and_never_to_what_the_target_needs() {
        let millis = Duration::from_millis;
        let slow = Hurry::default().after_direct(millis(400), &ReplayEnding::Exited(0));
        assert_eq!(slow.cap(millis(3000)), millis(3000));
        let hurried = slow.after_direct(millis(3000), &ReplayEnding::Stopped(ReplayCap::Time));
        assert_eq!(hurried.cap(millis(3000)), millis(1200));
        let unknown =
            Hurry::default().after_direct(millis(3000), &ReplayEnding::Stopped(ReplayCap::Time));
        assert_eq!(unknown.cap(millis(3000)), millis(3000));
    }
}
