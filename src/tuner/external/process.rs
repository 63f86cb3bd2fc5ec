//! A tuner's process, and the lines that go to and from it.

use std::collections::VecDeque;
use std::io;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, set_parent_process_death_signal};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use super::program::TunerProgram;
use super::protocol::{Rejection, TunerAnswer, TunerMessage};
use crate::settings::Span;

const LONGEST_ANSWER: u64 = 1 << 20;
/// How much of a line that is no answer is quoted.
const QUOTED_CHARACTERS: usize = 200;
/// How much of the end of its standard error is kept.
const STDERR_BYTES: usize = 4096;
/// How long a tuner may take to exit once its input has ended.
const EXIT_GRACE: Duration = Duration::from_secs(5);

/// How a tuner broke the protocol.
#[derive(Debug, thiserror::Error)]
pub enum ProtocolFault {
    #[error("cannot be started: {0}")]
    NotStarted(io::Error),
    #[error("ended")]
    Ended,
    #[error(
        "did not respond within {0}; `timeout` under [tuner] allows more, and each answer must be flushed"
    )]
    Silent(Span),
    #[error(
        "printed {line:?}, which is no answer ({cause}); other output belongs on standard error"
    )]
    Noise { line: String, cause: String },
    #[error("kept proposing what the space does not allow: {0}")]
    OutsideSpace(Rejection),
}

/// Dropping it kills the tuner and its children.
pub struct TunerProcess {
    group: ProcessGroupGuard,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    stderr: watch::Receiver<VecDeque<u8>>,
    patience: Span,
}

pub struct TunerExit {
    /// Whether it exited before it had to be killed.
    pub is_voluntary: bool,
    /// The end of it.
    pub stderr: String,
}

struct ProcessGroupGuard(Child);

impl Drop for ProcessGroupGuard {
    fn drop(&mut self) {
        // The leader is never waited for before this, so its number is still the group's.
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

impl TunerProcess {
    pub fn start(tuner: &TunerProgram) -> Result<Self, ProtocolFault> {
        let mut command = Command::new(&tuner.command[0]);
        command
            .args(&tuner.command[1..])
            .current_dir(&tuner.directory)
            .process_group(0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // A Python tuner that forgets to flush would otherwise seem to hang.
        command.env("PYTHONUNBUFFERED", "1");
        // SAFETY: `prctl` is async-signal-safe, and the closure allocates nothing.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
        let mut child = command.spawn().map_err(ProtocolFault::NotStarted)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };
        let stdout = BufReader::new(stdout);
        Ok(Self {
            group: ProcessGroupGuard(child),
            stdin,
            stdout,
            stderr: keep_the_end(stderr),
            patience: tuner.timeout,
        })
    }

    pub async fn send(&mut self, message: &TunerMessage<'_>) -> Result<(), ProtocolFault> {
        let mut line = serde_json::to_vec(message).expect("a message has only text keys");
        line.push(b'\n');
        let written = timeout(self.patience.0, self.stdin.write_all(&line)).await;
        written
            .map_err(|_| ProtocolFault::Silent(self.patience))?
            .map_err(|_| ProtocolFault::Ended)
    }

    pub async fn receive(&mut self) -> Result<TunerAnswer, ProtocolFault> {
        let mut line = Vec::new();
        let mut bounded = (&mut self.stdout).take(LONGEST_ANSWER);
        match timeout(self.patience.0, bounded.read_until(b'\n', &mut line)).await {
            Err(_) => Err(ProtocolFault::Silent(self.patience)),
            Ok(Err(_) | Ok(0)) => Err(ProtocolFault::Ended),
            Ok(Ok(_)) => serde_json::from_slice(&line).map_err(|cause| ProtocolFault::Noise {
                line: String::from_utf8_lossy(&line)
                    .trim_end()
                    .chars()
                    .take(QUOTED_CHARACTERS)
                    .collect(),
                cause: cause.to_string(),
            }),
        }
    }

    /// Ends its input, and gives it a moment to save its work.
    pub async fn end(self) -> TunerExit {
        let Self {
            group,
            stdin,
            mut stderr,
            ..
        } = self;
        drop(stdin);
        let is_voluntary = timeout(EXIT_GRACE, stderr.wait_for(|_| false))
            .await
            .is_ok();
        drop(group);
        let bytes: Vec<u8> = stderr.borrow().iter().copied().collect();
        TunerExit {
            is_voluntary,
            stderr: String::from_utf8_lossy(&bytes).trim().to_owned(),
        }
    }
}

/// Drains the stream, so that a talkative tuner never blocks. The channel closes when it ends.
fn keep_the_end(mut stream: ChildStderr) -> watch::Receiver<VecDeque<u8>> {
    let (sender, receiver) = watch::channel(VecDeque::new());
    tokio::spawn(async move {
        let mut buffer = [0; STDERR_BYTES];
        while let Ok(length @ 1..) = stream.read(&mut buffer).await {
            sender.send_modify(|end| {
                end.extend(&buffer[..length]);
                end.drain(..end.len().saturating_sub(STDERR_BYTES));
            });
        }
    });
    receiver
}
