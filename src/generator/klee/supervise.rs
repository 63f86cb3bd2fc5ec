//! Watching a running KLEE: its log, its phases, its deadline and its memory.

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Signal;

use super::deadline::{Deadlines, DueAction};
use super::exploring::ExploringTimer;
use super::launch::{BitcodeKind, launch};
use super::processes;
use crate::generator::watching::{MemoryCap, read_some};
use crate::generator::{Interruption, StopRequests, Surroundings};
use crate::klee::{KleeExit, KleeLog, KleeSpec, KleeStart, output, stats};
use crate::model::{RunningExecutable, TimeSplit};
use crate::sandbox::{Sandboxed, Stopwatch};

/// KLEE says at once that it has had a signal, unless Z3 has kept a SIGINT to itself.
const ANSWER_LIMIT: Duration = Duration::from_secs(3);
const TEST_COUNT_INTERVAL: Duration = Duration::from_millis(500);
/// A freeze may take a hundredth of `--max-time`, so that a long trial survives a short one.
const TIME_PER_TOLERATED_FREEZE: u32 = 100;

/// A run that is over, with none of its processes left.
pub(super) struct SupervisedRun {
    pub exit: KleeExit,
    pub log: KleeLog,
    pub start: KleeStart,
    pub times: TimeSplit,
    /// For how long all of it stood still. The times leave that out.
    pub frozen: Duration,
    pub executable: Option<RunningExecutable>,
}

/// Starts KLEE, and watches it to its end.
pub(super) fn supervise(
    spec: &KleeSpec,
    kind: BitcodeKind,
    surroundings: &Surroundings,
) -> Result<SupervisedRun, Interruption> {
    let launched = Stopwatch::start();
    let (mut klee, mut printed) = launch(spec, kind, surroundings)?;
    let mut supervisor = KleeSupervisor::new(spec, &surroundings.folders.tests);
    let mut memory = MemoryCap::new(spec.memory_bytes);
    let exit = loop {
        read_some(
            &mut printed,
            StopRequests::CHECK_INTERVAL,
            &mut supervisor.log,
        )?;
        surroundings.stop.check()?;
        let status = klee.wait_timeout(Duration::ZERO)?;
        // KLEE's own timers have run on, so it would not get its time.
        if launched.frozen() > spec.time / TIME_PER_TOLERATED_FREEZE {
            return Err(Interruption::Frozen(launched.frozen()));
        }
        let now = launched.elapsed();
        supervisor.look_at_output(now);
        if let Some(status) = status {
            break supervisor.exit_with(status, now + launched.frozen());
        }
        if let Some(exit) = supervisor.enforce_deadlines(now, &klee) {
            break exit;
        }
        if memory.is_exceeded() {
            break KleeExit::KilledForMemory;
        }
    };
    drop(klee);
    while read_some(&mut printed, Duration::ZERO, &mut supervisor.log)? > 0 {}
    Ok(SupervisedRun {
        exit,
        times: supervisor.deadlines.split(launched.elapsed()),
        frozen: launched.frozen(),
        log: supervisor.log,
        start: supervisor.start,
        executable: supervisor.executable,
    })
}

/// What is known of a running KLEE. Every moment here is a time since its launch.
struct KleeSupervisor<'a> {
    spec: &'a KleeSpec,
    output_dir: &'a Path,
    log: KleeLog,
    deadlines: Deadlines,
    /// Present until it has cut the run short.
    timer: Option<ExploringTimer>,
    start: KleeStart,
    /// KLEE's process id as it sees it, once it has started.
    own_pid: Option<i32>,
    executable: Option<RunningExecutable>,
    /// Only a long query makes KLEE overrun its `--max-time`, but the timer halts it anywhere.
    halts_in_long_query: bool,
    sigint_sent: Option<Duration>,
    test_count: usize,
    next_test_count: Duration,
}

impl<'a> KleeSupervisor<'a> {
    fn new(spec: &'a KleeSpec, output_dir: &'a Path) -> Self {
        Self {
            spec,
            output_dir,
            log: KleeLog::default(),
            deadlines: Deadlines::new(spec),
            timer: spec.exploring.map(ExploringTimer::new),
            start: KleeStart::Never,
            own_pid: None,
            executable: None,
            halts_in_long_query: true,
            sigint_sent: None,
            test_count: 0,
            next_test_count: Duration::ZERO,
        }
    }

    fn look_at_output(&mut self, now: Duration) {
        if self.own_pid.is_none() {
            self.look_for_start(now);
        } else if self.deadlines.depends_on_tests() {
            self.look_for_new_tests(now);
        } else {
            self.look_at_statistics(now);
        }
    }

    fn look_for_start(&mut self, now: Duration) {
        self.own_pid = output::started_as(self.output_dir);
        if let Some(own_pid) = self.own_pid {
            self.executable = processes::executable_of(own_pid);
            self.deadlines.note_start(now);
            self.start = if self.log.signs.has_watchdog && self.log.signs.signalled {
                KleeStart::TooLate
            } else {
                KleeStart::InTime
            };
        }
    }

    fn look_at_statistics(&mut self, now: Duration) {
        let activity = || stats::activity(self.output_dir, self.spec.arguments.states_at_main());
        if let Some(timer) = self.timer.take_if(|timer| timer.is_over(now, activity)) {
            let signs = &self.log.signs;
            let query_limit = self.spec.query_limit(signs.solver).unwrap_or_default();
            self.deadlines
                .cut_short(now, timer.expected_halting(), query_limit, signs);
            self.test_count = output::test_count(self.output_dir);
            self.halts_in_long_query = timer.is_in_long_query(now);
        }
    }

    fn look_for_new_tests(&mut self, now: Duration) {
        if now >= self.next_test_count {
            self.next_test_count = now + TEST_COUNT_INTERVAL;
            let count = output::test_count(self.output_dir);
            if count > std::mem::replace(&mut self.test_count, count) {
                self.deadlines.note_new_test(now, count);
            }
        }
    }

    /// Signals KLEE if that is due, and says so if it is to be killed.
    fn enforce_deadlines(&mut self, now: Duration, klee: &Sandboxed) -> Option<KleeExit> {
        let signs = &self.log.signs;
        let is_unanswered = |sent: &mut Duration| !signs.halting && now - *sent > ANSWER_LIMIT;
        let signal = match self.deadlines.advance(now, signs) {
            DueAction::Kill => return Some(KleeExit::KilledAtDeadline),
            DueAction::StopHalting => return Some(KleeExit::StoppedWhileHalting),
            DueAction::Halt if self.halts_in_long_query => {
                self.spec.signal_during_query(signs.solver)
            }
            DueAction::Halt => Signal::TERM,
            DueAction::Nothing => self
                .sigint_sent
                .take_if(is_unanswered)
                .map(|_| Signal::TERM)?,
        };
        self.sigint_sent = (signal == Signal::INT).then_some(now);
        if !self
            .own_pid
            .is_some_and(|pid| processes::signal_klee(pid, signal))
        {
            klee.send(signal);
        }
        None
    }

    /// The watchdog's clock, like `wall_time`, counts freezes too.
    fn exit_with(&self, status: ExitStatus, wall_time: Duration) -> KleeExit {
        if self
            .deadlines
            .was_killed_by_watchdog(wall_time, status, &self.log.signs)
        {
            KleeExit::KilledAtDeadline
        } else {
            KleeExit::ByItself(status)
        }
    }
}
