//! The phases of a KLEE run, and the deadlines that follow from them.
//!
//! KLEE's `--max-time` starts after linking and optimising, and is checked only between
//! instructions, so kleetune keeps a deadline of its own that starts at the same moment.

use std::process::ExitStatus;
use std::time::Duration;

use crate::klee::{KleeSpec, LogSigns};
use crate::model::TimeSplit;

/// KLEE looks at its timers once a second, and deserves the chance to halt by itself.
const TIMER_SLACK: Duration = Duration::from_secs(2);

/// Nearly all trials halt in less time than they explored. The others have thousands of like states.
const HALTING_PER_EXPLORING: u32 = 2;
const LEAST_HALTING_LIMIT: Duration = Duration::from_secs(8);

/// Every moment here is a time since KLEE's launch.
#[derive(Debug)]
pub(super) struct Deadlines {
    startup_limit: Duration,
    /// How long KLEE may explore before it is asked to halt.
    exploring_limit: Duration,
    grace: Duration,
    watchdog_limit: Duration,
    /// Twice its `--max-tests`, which only makes it halt. It then writes a test for every state.
    test_limit: usize,
    started: Option<Duration>,
    halting: Option<Duration>,
    cut_short: Option<EarlyHalt>,
}

/// A halt before `--max-time`. A short trial is not worth a long wait for nothing, so KLEE keeps
/// its grace only for as long as it writes tests, and for a time in proportion to the trial.
#[derive(Debug)]
struct EarlyHalt {
    /// How long KLEE may go without writing one.
    patience: Duration,
    asked: Duration,
    last_test: Option<Duration>,
    /// When the tests that it has written are enough.
    enough: Duration,
}

/// What is to be done to KLEE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DueAction {
    Nothing,
    /// Send the signal that asks it to halt, which is SIGTERM or SIGINT.
    Halt,
    /// Kill it, though it is halting in order.
    StopHalting,
    Kill,
}

impl Deadlines {
    pub fn new(spec: &KleeSpec) -> Self {
        Self {
            startup_limit: spec.startup_limit,
            exploring_limit: spec.time.saturating_add(TIMER_SLACK.min(spec.grace / 2)),
            grace: spec.grace,
            watchdog_limit: spec.watchdog_limit(),
            test_limit: spec.test_limit().map_or(usize::MAX, |it| 2 * it),
            started: None,
            halting: None,
            cut_short: None,
        }
    }

    pub fn note_start(&mut self, now: Duration) {
        self.started = Some(now);
    }

    /// Has KLEE halt now, which should take about `expected`, once any query under way has ended.
    ///
    /// Killing it wastes all the time since its launch, so it may stand still for that long again.
    pub fn cut_short(
        &mut self,
        now: Duration,
        expected: Duration,
        query_limit: Duration,
        signs: &LogSigns,
    ) {
        // The watchdog counts from the launch, and its signal would be the second.
        let meets_watchdog = signs.has_watchdog
            && now + expected.min(self.grace) + TIMER_SLACK > self.exploring_limit;
        if let Some(started) = self.started.filter(|_| !meets_watchdog) {
            self.exploring_limit = self.exploring_limit.min(now - started);
            self.cut_short = Some(EarlyHalt {
                patience: expected.max(now).saturating_add(query_limit),
                asked: now,
                last_test: None,
                enough: now + LEAST_HALTING_LIMIT.max(HALTING_PER_EXPLORING * (now - started)),
            });
        }
    }

    /// Whether [`Self::note_new_test`] makes a difference.
    pub fn depends_on_tests(&self) -> bool {
        self.cut_short.is_some()
    }

    /// KLEE has now written `count` in all.
    pub fn note_new_test(&mut self, now: Duration, count: usize) {
        if let Some(halt) = &mut self.cut_short {
            halt.last_test = Some(now);
            if count >= self.test_limit {
                halt.enough = halt.asked;
            }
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
        let cut_short = self.cut_short.as_ref();
        let is_stuck = cut_short
            .is_some_and(|halt| now - halt.last_test.unwrap_or(halt.asked) > halt.patience);
        let has_enough =
            cut_short.is_some_and(|halt| halt.last_test.is_some() && now > halt.enough);
        match (now - started).checked_sub(self.exploring_limit) {
            Some(_) if has_enough => DueAction::StopHalting,
            Some(late) if late > self.grace || is_stuck => DueAction::Kill,
            // A second signal makes KLEE drop its remaining tests, and the watchdog sends its own.
            Some(_) if self.halting.is_none() && (cut_short.is_some() || !signs.has_watchdog) => {
                self.halting = Some(now);
                DueAction::Halt
            }
            _ => DueAction::Nothing,
        }
    }

    /// Whether a run that ended at `now` with this status was ended by its watchdog's SIGKILL.
    pub fn was_killed_by_watchdog(
        &self,
        now: Duration,
        status: ExitStatus,
        signs: &LogSigns,
    ) -> bool {
        signs.has_watchdog && status.code() == Some(1) && now >= self.watchdog_limit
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
    use std::os::unix::process::ExitStatusExt;

    use super::DueAction::{Kill, StopHalting};
    use super::*;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    /// 60 s to start, 30 s to explore and 20 s of grace.
    fn deadlines() -> Deadlines {
        Deadlines::new(&KleeSpec {
            startup_limit: seconds(60),
            time: seconds(30) - TIMER_SLACK,
            grace: seconds(20),
            ..KleeSpec::default()
        })
    }

    /// Steps a run until it is killed.
    fn actions(
        start: u64,
        signs_at: impl Fn(u64) -> LogSigns,
    ) -> (Vec<(u64, DueAction)>, [f64; 3]) {
        let mut deadlines = deadlines();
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
        let (actions, _) = actions(5, |_| LogSigns {
            has_watchdog: true,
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

    /// The end of a run that is cut short at `cut`, and should halt within 5 s.
    fn end_after_cut(cut: u64, query_limit: u64, last_test: u64) -> Option<(u64, DueAction)> {
        let (mut deadlines, signs) = (deadlines(), LogSigns::default());
        deadlines.note_start(seconds(1));
        deadlines.cut_short(seconds(cut), seconds(5), seconds(query_limit), &signs);
        (cut..1000).find_map(|now| {
            if now <= last_test {
                deadlines.note_new_test(seconds(now), 100 * now as usize);
            }
            let due = deadlines.advance(seconds(now), &signs);
            matches!(due, Kill | StopHalting).then_some((now, due))
        })
    }

    #[test]
    fn a_klee_that_was_cut_short_may_write_tests_for_twice_as_long_as_it_explored() {
        assert_eq!(end_after_cut(3, 0, 0), Some((9, Kill)));
        assert_eq!(end_after_cut(3, 0, 5), Some((11, Kill)));
        assert_eq!(end_after_cut(3, 0, 999), Some((12, StopHalting)));
        assert_eq!(end_after_cut(10, 0, 999), Some((29, StopHalting)));
        assert_eq!(end_after_cut(20, 0, 999), Some((41, Kill)));
    }

    #[test]
    fn a_klee_that_was_cut_short_may_finish_its_query_and_stand_still_for_as_long_as_it_ran() {
        assert_eq!(end_after_cut(3, 5, 0), Some((14, Kill)));
        assert_eq!(end_after_cut(12, 0, 0), Some((25, Kill)));
    }

    #[test]
    fn a_klee_that_was_cut_short_writes_no_more_tests_than_its_limit() {
        let (mut deadlines, signs) = (
            Deadlines {
                test_limit: 300,
                ..deadlines()
            },
            LogSigns::default(),
        );
        deadlines.note_start(seconds(1));
        deadlines.cut_short(seconds(3), seconds(5), seconds(0), &signs);
        let due = [(4, 299), (5, 300)].map(|(now, count)| {
            deadlines.note_new_test(seconds(now), count);
            deadlines.advance(seconds(now), &signs)
        });
        assert_eq!(due, [DueAction::Halt, StopHalting]);
    }

    #[test]
    fn the_watchdogs_kill_is_known_by_its_time() {
        let signs = LogSigns {
            has_watchdog: true,
            ..LogSigns::default()
        };
        let was_killed = |now, code: i32| {
            let status = ExitStatus::from_raw(code << 8);
            deadlines().was_killed_by_watchdog(seconds(now), status, &signs)
        };
        // It signals after 1.1 times 28 s, and then waits twice for 15 s.
        assert_eq!(
            [was_killed(60, 1), was_killed(61, 1), was_killed(61, 0)],
            [false, true, false]
        );
    }
}
