//! The time that counts against a replay's time-out.
//!
//! It is the time that the run would take on an idle machine: what it spends on a processor, and
//! what it spends asleep. Waiting for a processor does not count, or a campaign's coverage would
//! depend on what else the machine is doing.

use std::time::Duration;

/// Every run ends, since it is charged at least the time that passes divided by this.
pub(super) const GREATEST_SLOWDOWN: u32 = 20;

/// One look at a run's processes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Activity {
    /// Since the run began, without the time for which it was frozen.
    pub elapsed: Duration,
    pub processor_time: Duration,
    /// Whether none of them wants a processor.
    pub is_asleep: bool,
}

#[derive(Debug, Default)]
pub(super) struct TimeUsed {
    sum: Duration,
    last: Activity,
}

impl TimeUsed {
    /// The total, once the time since the last look is counted as spent in the way seen `now`.
    pub fn after(&mut self, now: Activity) -> Duration {
        let last = std::mem::replace(&mut self.last, now);
        self.sum += if now.is_asleep {
            now.elapsed.saturating_sub(last.elapsed)
        } else {
            // It falls when a process ends that none of the others waits for.
            now.processor_time.saturating_sub(last.processor_time)
        };
        self.sum.max(now.elapsed / GREATEST_SLOWDOWN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each look is the seconds elapsed, those on a processor, and whether the run is asleep.
    fn seconds_used(looks: &[(u64, u64, bool)]) -> u64 {
        let mut used = TimeUsed::default();
        let totals = looks.iter().map(|&(elapsed, processor, is_asleep)| {
            used.after(Activity {
                elapsed: Duration::from_secs(elapsed),
                processor_time: Duration::from_secs(processor),
                is_asleep,
            })
        });
        totals.max().unwrap().as_secs()
    }

    #[test]
    fn computing_and_sleeping_cost_the_same_on_an_idle_and_on_a_busy_machine() {
        let idle = [(1, 1, false), (2, 2, false), (5, 2, true)];
        let busy = [(8, 1, false), (16, 2, false), (19, 2, true)];

        assert_eq!([seconds_used(&idle), seconds_used(&busy)], [5, 5]);
    }

    #[test]
    fn a_run_whose_processes_are_too_short_to_be_seen_is_still_charged() {
        assert_eq!(seconds_used(&[(30, 0, false), (60, 0, false)]), 3);
    }
}
