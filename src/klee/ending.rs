//! From how KLEE's process ended and what it said, to the trial's outcome.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use rustix::process::Signal;

use super::log::KleeLog;
use super::{outcome_without_halt, output, reports};
use crate::model::Outcome;

/// Fatal errors that name no option, though an option's value is their cause.
const BAD_VALUES: [&str; 2] = ["Illegal number format", "Failed to create core solver"];
const STP_FAILURES: [&str; 2] = ["STP did not return", "for STP"];

/// How KLEE's process ended.
#[derive(Clone, Copy, Debug)]
pub enum KleeExit {
    ByItself(ExitStatus),
    /// It was writing the tests of its remaining states, and had written enough for its trial.
    StoppedWhileHalting,
    KilledAtDeadline,
    KilledForMemory,
}

/// Whether KLEE got as far as running the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KleeStart {
    Never,
    /// The watchdog counts from launch, and had already told KLEE to halt.
    TooLate,
    InTime,
}

/// An end that the machine caused, and that says nothing of the configuration.
#[derive(Debug, thiserror::Error)]
pub enum MachineFault {
    #[error("the disk is full")]
    DiskFull,
    #[error("KLEE did not start: {last_words}")]
    NotStarted { last_words: String },
}

/// What is known of a run once KLEE is gone.
pub struct KleeEnding<'a> {
    exit: KleeExit,
    log: &'a KleeLog,
    start: KleeStart,
    output_dir: &'a Path,
    /// Why the POSIX runtime refused the symbolic inputs.
    refusal: Option<String>,
}

impl<'a> KleeEnding<'a> {
    /// Looks at the output folder, and deletes the tests there that never reached the target.
    pub fn read(
        exit: KleeExit,
        start: KleeStart,
        log: &'a KleeLog,
        output_dir: &'a Path,
    ) -> io::Result<Self> {
        let refusal = reports::discard_refusals(output_dir)?;
        Ok(Self {
            exit,
            log,
            start,
            output_dir,
            refusal,
        })
    }

    pub fn outcome(self) -> Result<Outcome, MachineFault> {
        let signs = &self.log.signs;
        if signs.disk_full {
            return Err(MachineFault::DiskFull);
        }
        let status = match self.exit {
            KleeExit::StoppedWhileHalting => return Ok(Outcome::Finished),
            KleeExit::KilledAtDeadline => return Ok(Outcome::KilledAtDeadline),
            KleeExit::KilledForMemory => return Ok(Outcome::OutOfMemory),
            KleeExit::ByItself(status) => status,
        };
        // A signal to halt that arrives while KLEE is exiting finds no interpreter, and crashes it.
        Ok(if status.success() || signs.done && signs.signalled {
            let has_tests = output::test_count(self.output_dir) > 0;
            match self.refusal {
                _ if self.start == KleeStart::TooLate => stopped_by_watchdog(),
                Some(message) if !has_tests => Outcome::OptionRejected { message },
                _ if !has_tests => Outcome::NoTests,
                _ if signs.halting => Outcome::Finished,
                _ => outcome_without_halt(self.output_dir),
            }
        } else if signs.allocation_failed {
            Outcome::OutOfMemory
        } else if let Some(signal) = self.fatal_signal(status) {
            let frames = signs.backtrace.frames.clone();
            Outcome::Crashed { signal, frames }
        } else if signs.exited_on_signal && self.start == KleeStart::InTime {
            // The watchdog sent a second signal before KLEE had written all its tests.
            Outcome::KilledAtDeadline
        } else if self.start == KleeStart::InTime {
            self.error(status)
        } else {
            self.failure_to_start(status)?
        })
    }

    fn failure_to_start(&self, status: ExitStatus) -> Result<Outcome, MachineFault> {
        let signs = &self.log.signs;
        let names_an_option = |error: &String| {
            error.split(' ').any(|word| word.starts_with("--"))
                || BAD_VALUES.iter().any(|text| error.starts_with(text))
        };
        if !signs.complaints.is_empty() {
            let message = signs.complaints.join("; ");
            Ok(Outcome::OptionRejected { message })
        } else if let Some(message) = signs.error.clone().filter(names_an_option) {
            Ok(Outcome::OptionRejected { message })
        } else if signs.has_watchdog && signs.signalled {
            Ok(stopped_by_watchdog())
        } else if matches!(status.code(), Some(126 | 127)) {
            // A shell's or the loader's way to say that there was nothing to run.
            let last_words = self.last_words(status);
            Err(MachineFault::NotStarted { last_words })
        } else {
            Ok(self.error(status))
        }
    }

    fn error(&self, status: ExitStatus) -> Outcome {
        let message = self
            .fatal_error()
            .unwrap_or_else(|| self.last_words(status));
        Outcome::Error { message }
    }

    fn fatal_error(&self) -> Option<String> {
        // Before 3.2, KLEE exits after a mere warning when STP fails.
        let stp_failure = || {
            let last = output::lines(&self.output_dir.join("warnings.txt")).last()?;
            let warning = last.strip_prefix("KLEE: WARNING: ")?;
            let is_fatal = STP_FAILURES.iter().any(|words| warning.contains(words));
            is_fatal.then(|| warning.to_owned())
        };
        self.log.signs.error.clone().or_else(stp_failure)
    }

    fn fatal_signal(&self, status: ExitStatus) -> Option<i32> {
        let signs = &self.log.signs;
        // A wrapper passes a signal on as an exit code above 128.
        if !signs.has_watchdog || status.code() != Some(1) {
            let passed_on = || Signal::from_named_raw(status.code()? - 128);
            return status.signal().or_else(|| Some(passed_on()?.as_raw()));
        }
        // The watchdog exits with 1 whatever the signal was, as it does when KLEE exits with 1.
        let signal = if signs.aborted || signs.backtrace.aborted {
            Signal::ABORT
        } else if signs.backtrace.printed {
            Signal::SEGV
        } else if signs.exited_on_signal || self.fatal_error().is_some() {
            return None;
        } else {
            Signal::KILL
        };
        Some(signal.as_raw())
    }

    fn last_words(&self, status: ExitStatus) -> String {
        match self.log.last_lines().lines().last() {
            Some(line) => format!("{line:.300} ({status})"),
            None => status.to_string(),
        }
    }
}

fn stopped_by_watchdog() -> Outcome {
    let message = "the watchdog stopped KLEE while it was still linking and optimising; \
                   give trials more time, or turn `watchdog` off";
    Outcome::Error {
        message: message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WATCHING: &str = "KLEE: KLEE: WATCHDOG: watching 7\n";

    /// Checks the outcome of a KLEE that printed `text` and exited with `code`, leaving no test.
    ///
    /// It must be the same when the warnings go to their file alone.
    #[track_caller]
    fn check(start: KleeStart, code: i32, text: &str, expected: &str) {
        let text = format!("{text}\n");
        let (warnings, others): (Vec<_>, Vec<_>) = text
            .split_inclusive('\n')
            .partition(|line| line.starts_with("KLEE: WARNING"));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("warnings.txt"), warnings.concat()).unwrap();
        for printed in [&text, &others.concat()] {
            let mut log = KleeLog::default();
            log.append(printed.as_bytes());
            let exit = KleeExit::ByItself(ExitStatus::from_raw(code << 8));
            let ending = KleeEnding::read(exit, start, &log, folder.path()).unwrap();
            let verdict = match ending.outcome() {
                Ok(outcome) => outcome.to_string(),
                Err(fault) => format!("interrupted: {fault}"),
            };
            assert!(verdict.starts_with(expected), "{printed}: {verdict}");
        }
    }

    #[test]
    fn failures_before_the_start_are_told_apart() {
        for (code, text, expected) in [
            (
                1,
                "klee: for the --search option: Cannot find option named 'zz'!",
                "option rejected: for the --search option: Cannot find option named 'zz'!",
            ),
            (
                1,
                "KLEE: ERROR: To use --only-output-states-covering-new, you need to enable \
                 --output-istats.",
                "option rejected: To use --only",
            ),
            (
                1,
                "KLEE: ERROR: Illegal number format: zz",
                "option rejected: Illegal",
            ),
            (
                1,
                "KLEE: ERROR: error loading program 'a--b.bc'",
                "error: error loading",
            ),
            (
                1,
                "KLEE: KLEE: WATCHDOG: watching 7\n\
                 KLEE: WARNING: KLEE: WATCHDOG: time expired, attempting halt via INT\n\n\
                 KLEE: ctrl-c detected, exiting.",
                "error: the watchdog stopped KLEE",
            ),
            (
                127,
                "klee: error while loading shared libraries",
                "interrupted: KLEE did not start",
            ),
        ] {
            check(KleeStart::Never, code, text, expected);
        }
    }

    #[test]
    fn failures_after_the_start_are_told_apart() {
        let lost = "KLEE: WARNING: KLEE: watchdog exiting (no child)";
        let assertion =
            format!("{WATCHING}klee: Expr.cpp:9: void f(): Assertion `0' failed.\n{lost}");
        for (code, text, expected) in [
            (139, "", "crashed with signal 11"),
            (
                139,
                "KLEE: done: generated tests = 0\nKLEE: ctrl-c detected, requesting interpreter to halt.",
                "no tests",
            ),
            (1, assertion.as_str(), "crashed with signal 6"),
            (1, &format!("{WATCHING}{lost}"), "crashed with signal 9"),
            (
                1,
                &format!("{WATCHING}KLEE: ERROR: a.c:1: divide by zero\n{lost}"),
                "crashed with signal 9",
            ),
            (
                1,
                &format!("{WATCHING}KLEE: ERROR: Error writing stats data"),
                "error: Error writing",
            ),
            (
                1,
                &format!("{WATCHING}KLEE: WARNING: STP did not return successfully."),
                "error: STP did not return",
            ),
            (
                1,
                &format!("{WATCHING}KLEE: ctrl-c detected, exiting."),
                "killed at the deadline",
            ),
            (
                134,
                "terminate called after throwing an instance of 'std::bad_alloc'",
                "out of memory",
            ),
            (
                1,
                "target: for the -x option: its own words",
                "error: target: for the -x",
            ),
            (
                255,
                "KLEE: ERROR: a.c:1: divide by zero\nKLEE: NOTE: now ignoring this error\nbye",
                "error: bye (exit status: 255)",
            ),
        ] {
            check(KleeStart::InTime, code, text, expected);
        }
    }
}
