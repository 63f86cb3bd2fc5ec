//! What KLEE prints: kept within bounds, and read as it arrives for signs of how the run goes.
//!
//! The target's own output is mixed in, and may be endless, binary, or leave a line unfinished.

use std::collections::VecDeque;

use super::backtrace::KleeBacktrace;
use super::solver::SolverBackend;

const HEAD_BYTES: usize = 64 << 10;
const TAIL_BYTES: usize = 192 << 10;
/// The part of the tail that is stored with the trial.
const STORED_BYTES: usize = 4 << 10;
const LONGEST_LINE: usize = 4 << 10;
const MOST_COMPLAINTS: usize = 5;

const NO_SPACE: [&str; 3] = [
    "No space left on device",
    "Disk quota exceeded",
    "database or disk is full",
];

#[derive(Debug, Default)]
pub struct KleeLog {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total_bytes: usize,
    unfinished_line: Vec<u8>,
    pub signs: LogSigns,
}

/// What the log has told so far.
#[derive(Debug, Default)]
pub struct LogSigns {
    /// KLEE has stopped exploring, and writes the tests of its remaining states.
    pub halting: bool,
    /// KLEE has written all its tests, and its summary.
    pub done: bool,
    /// KLEE has had a signal to halt.
    pub signalled: bool,
    /// It exited on one, as it does on the second and on any before it has started.
    pub exited_on_signal: bool,
    /// All else that a `--watchdog` says is a warning, which `--warnings-only-to-file` discards.
    pub has_watchdog: bool,
    pub solver: SolverBackend,
    /// What LLVM's command-line parser objected to.
    pub complaints: Vec<String>,
    /// The last error that KLEE did not carry on after.
    pub error: Option<String>,
    /// KLEE failed an assertion or threw an exception.
    pub aborted: bool,
    pub allocation_failed: bool,
    pub disk_full: bool,
    pub backtrace: KleeBacktrace,
}

impl KleeLog {
    pub fn append(&mut self, bytes: &[u8]) {
        self.total_bytes += bytes.len();
        let (head, tail) = bytes.split_at(bytes.len().min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail
            .drain(..self.tail.len().saturating_sub(TAIL_BYTES));

        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = &mut self.unfinished_line;
            line.extend(piece);
            // KLEE's message is at the end of a line that the target began.
            line.drain(..line.len().saturating_sub(LONGEST_LINE));
            if line.ends_with(b"\n") {
                self.signs.read(String::from_utf8_lossy(line).trim_end());
                line.clear();
            }
        }
    }

    /// The start and the end of the log.
    pub fn kept(&self) -> Vec<u8> {
        let mut kept = self.head.clone();
        let left_out = self.total_bytes - self.head.len() - self.tail.len();
        if left_out > 0 {
            kept.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        kept.extend(&self.tail);
        kept
    }

    /// The last lines, safe to print on a terminal.
    pub fn last_lines(&self) -> String {
        let kept = self.kept();
        let text = String::from_utf8_lossy(&kept[kept.len().saturating_sub(STORED_BYTES)..]);
        let whole_lines = match text.trim_end().split_once('\n') {
            Some((_, rest)) if kept.len() > STORED_BYTES => rest,
            _ => text.trim_end(),
        };
        printable(whole_lines)
    }
}

fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

impl LogSigns {
    fn read(&mut self, line: &str) {
        if let Some((_, message)) = line.split_once("KLEE: ") {
            self.read_message(message);
        } else if let Some((_, error)) = line.split_once("LLVM ERROR: ") {
            self.read_error(error);
        } else if let Some(complaint) = complaint_in(line) {
            if self.complaints.len() < MOST_COMPLAINTS {
                self.complaints.push(printable(complaint));
            }
        } else {
            self.allocation_failed |= line.contains("instance of 'std::bad_alloc'");
            self.aborted |= line.contains("terminate called") || line.contains(": Assertion `");
            self.backtrace.read(line);
        }
    }

    fn read_message(&mut self, message: &str) {
        let says = |text| message.contains(text);
        if let Some(error) = message.strip_prefix("ERROR: ") {
            if !is_about_the_target(error) {
                self.read_error(error);
            }
        } else if says("HaltTimer invoked") || says("halting execution") {
            self.halting = true;
        } else if says("done: generated tests") {
            self.done = true;
        } else if says("ctrl-c detected") {
            self.signalled = true;
            self.halting |= !self.done;
            self.exited_on_signal |= says("exiting");
        } else if says("WATCHDOG: watching") {
            self.has_watchdog = true;
        } else if says("Using Z3 solver backend") {
            self.solver = SolverBackend::Z3;
        } else if says("Using STP solver backend") {
            self.solver = SolverBackend::Stp;
        } else if says("error opening file") {
            self.disk_full |= NO_SPACE.into_iter().any(says);
        }
    }

    fn read_error(&mut self, error: &str) {
        self.disk_full |= NO_SPACE.iter().any(|text| error.contains(text));
        self.allocation_failed |= error == "out of memory";
        self.error = Some(printable(error));
    }
}

/// Whether an error ends one path and not KLEE. Those begin with their place, as in `a.c:9: `.
fn is_about_the_target(error: &str) -> bool {
    let line = error
        .split_once(": ")
        .and_then(|(place, _)| place.rsplit_once(':'));
    line.is_some_and(|(_, line)| line.parse::<u32>().is_ok())
        || error.starts_with("(location information missing)")
}

/// Reads `klee: Unknown command line argument '--x'.  Try: ...` and `klee: for the --x option: ...`.
fn complaint_in(line: &str) -> Option<&str> {
    let (_, complaint) = line.split_once(": ")?;
    let is_complaint = complaint.starts_with("Unknown command line argument")
        || complaint.starts_with("for the -");
    complaint.split(".  Try: ").next().filter(|_| is_complaint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_log_keeps_its_start_its_end_and_the_signs_between() {
        let mut log = KleeLog::default();
        log.append(b"first\n");
        let flood = vec![b'x'; 1 << 20];
        log.append(&flood);
        log.append(b"KLEE: HaltTi");
        log.append(b"mer invoked\n");
        log.append(&flood);
        log.append(b"\nla\x1bst\n");

        let kept = log.kept();
        assert!(kept.starts_with(b"first\n") && kept.len() < 300 << 10);
        assert_eq!(log.last_lines(), "last");
        assert!(log.signs.halting);
    }

    #[test]
    fn only_klee_can_say_that_the_disk_is_full() {
        let mut log = KleeLog::default();
        log.append(b"grep: write error: No space left on device\n");
        assert!(!log.signs.disk_full);
        log.append(b"LLVM ERROR: IO failure on output stream: No space left on device\n");
        assert!(log.signs.disk_full);
    }
}
