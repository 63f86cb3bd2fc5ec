//! The phases of a KLEE run, and the deadlines that follow from them.
//!
//! KLEE's `--max-time` starts after linking and optimising, and is checked only between
//! instructions, so kleetune keeps a deadline of its own that starts at the same moment.

use std::time::Duration;

use crate::klee::{KleeSpec, LogSigns};
use crate::model::TimeSplit;

/// KLEE looks at its timers once a second, and deserves the chance to halt by itself.
const TIMER_SLACK: Duration = Duration::from_secs(2);

/// Every moment here is a time since KLEE's launch.
#[derive(Debug)]
pub(super) struct Deadlines {
    startup_limit: Duration,
    /// How long KLEE may explore before it is asked to halt.
    exploring_limit: Duration,
    grace: Duration,
    is_cut_short: bool,
    started: Option<Duration>,
    halting: Option<Duration>,
}

/// What is to be done to KLEE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DueAction {
    Nothing,
    /// Send the signal that asks it to halt, which is SIGTERM or SIGINT.
    Halt,
    Kill,
}

impl Deadlines {
    pub fn new(spec: &KleeSpec) -> Self {
        Self {
            startup_limit: spec.startup_limit,
            exploring_limit: spec.time.saturating_add(TIMER_SLACK.min(spec.grace / 2)),
            grace: spec.grace,
            is_cut_short: false,
            started: None,
            halting: None,
        }
    }

    pub fn note_start(&mut self, now: Duration) {
        self.started = Some(now);
    }

    /// Has KLEE halt now, with at most this grace.
    pub fn cut_short(&mut self, now: Duration, grace: Duration, signs: &LogSigns) {
        let grace = grace.min(self.grace);
        // The watchdog counts from the launch, and its signal would be the second.
        let meets_watchdog =
            signs.watchdog.is_some() && now + grace + TIMER_SLACK > self.exploring_limit;
        if let Some(started) = self
            .started
            .filter(|_| !self.is_cut_short && !meets_watchdog)
        {
            self.exploring_limit = self.exploring_limit.min(now - started);
            (self.grace, self.is_cut_short) = (grace, true);
        }
    }

    pub fn advance(&mut self, now: Duration, signs: &LogSigns) -> DueAction {
        let Some(started) = self.started else {
            // KLEE has nothing to write yet, so there is nothing to ask for.
            return if now > self.startup_limit {
                DueAction::Kill
            } else {
                DueAction::Nothing
            };
        };
        if signs.halting {
            self.halting.get_or_insert(now);
        }
        match (now - started).checked_sub(self.exploring_limit) {
            Some(late) if late > self.grace => DueAction::Kill,
            // A second signal of either kind makes KLEE drop its remaining tests, and the watchdog sends its own.
            Some(_)
                if self.halting.is_none() && (self.is_cut_short || signs.watchdog.is_none()) =>
            {
                self.halting = Some(now);
                DueAction::Halt
            }
            _ => DueAction::Nothing,
        }
    }

    pub fn split(&self, end: Duration) -> TimeSplit {
        let started = self.started.unwrap_or(end);
        let halting = self.halting.unwrap_or(end);
        TimeSplit {
            startup: started.as_secs_f64(),
            exploring: (halting - started).as_secs_f64(),
            halting: (end - halting).as_secs_f64(),
            measuring: 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::klee::Watchdog;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    /// Steps a run with 60 s to start, 30 s to explore and 20 s of grace, until it is killed.
    fn actions(
        start: u64,
        signs_at: impl Fn(u64) -> LogSigns,
    ) -> (Vec<(u64, DueAction)>, [f64; 3]) {
        let mut deadlines = Deadlines {
            startup_limit: seconds(60),
            exploring_limit: seconds(30),
            grace: seconds(20),
            is_cut_short: false,
            started: None,
            halting: None,
        };
        let mut actions = Vec::new();
        for now in 0..1000 {
            if now == start {
                deadlines.note_start(seconds(now));
            }
            let due = deadlines.advance(seconds(now), &signs_at(now));
            if due != DueAction::Nothing {
                actions.push((now, due));
            }
            if due == DueAction::Kill {
                let split = deadlines.split(seconds(now));
                return (actions, [split.startup, split.exploring, split.halting]);
            }
        }
        panic!("never killed");
    }

    #[test]
    fn a_slow_start_takes_nothing_from_exploring_and_klee_is_signalled_once() {
        let (actions, split) = actions(45, |_| LogSigns::default());
        assert_eq!(actions, [(75, DueAction::Halt), (96, DueAction::Kill)]);
        assert_eq!(split, [45.0, 30.0, 21.0]);
    }

    #[test]
    fn a_klee_that_is_halting_gets_its_grace_and_no_signal() {
        let (actions, split) = actions(5, |now| LogSigns {
            halting: now >= 33,
            ..LogSigns::default()
        });
        assert_eq!(actions, [(56, DueAction::Kill)]);
        assert_eq!(split, [5.0, 28.0, 23.0]);
    }

    #[test]
    fn a_klee_with_a_watchdog_gets_no_signal() {
        let watchdog = Some(Watchdog::Watching);
        let (actions, _) = actions(5, |_| LogSigns {
            watchdog,
            ..LogSigns::default()
        });
        assert_eq!(actions, [(56, DueAction::Kill)]);
    }

    #[test]
    fn a_klee_that_never_starts_is_killed_at_the_startup_limit() {
        let (actions, split) = actions(500, |_| LogSigns::default());
        assert_eq!(actions, [(61, DueAction::Kill)]);
        assert_eq!(split, [61.0, 0.0, 0.0]);
    }
}
