//! Asking a tool a question that should take a moment.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

/// KLEE's `--help-hidden` is a third of a megabyte.
const MOST_OUTPUT_BYTES: u64 = 16 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Why a tool gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("cannot be run: {0}")]
    Io(#[from] io::Error),
    #[error("gave no answer within {}", humantime::format_duration(*.0))]
    TimedOut(Duration),
}

/// What a tool printed on both of its streams, and how it ended.
#[derive(Debug)]
pub(super) struct ToolAnswer {
    pub status: ExitStatus,
    pub text: String,
}

/// Runs `command` to its end, or kills it with its children after `limit`.
pub(super) fn ask(command: &mut Command, limit: Duration) -> Result<ToolAnswer, CommandError> {
    // A file, since a wrapper's background child could hold a pipe open for ever.
    let mut output: File = tempfile::tempfile()?;
    let mut child = command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .process_group(0)
        .spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > limit {
            kill_process_group(Pid::from_child(&child), Signal::KILL).map_err(io::Error::from)?;
            child.wait()?;
            return Err(CommandError::TimedOut(limit));
        }
        thread::sleep(POLL_INTERVAL);
    };
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(ToolAnswer { status, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_never_answers_is_given_up_on() {
        let answer = ask(Command::new("sleep").arg("1000"), Duration::from_millis(20));
        assert!(matches!(answer, Err(CommandError::TimedOut(_))));
    }
}
