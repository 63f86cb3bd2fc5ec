//! A tuner's process, and the lines that go to and from it.

use std::collections::VecDeque;
use std::io;
use std::process::Stdio;
use std::time::Duration;

use nix::sys::prctl::set_pdeathsig;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use super::protocol::{Answer, Message};
use crate::settings::{ExternalTuner, Span};

const LONGEST_ANSWER: u64 = 1 << 20;
/// How much of a line that is no answer is quoted.
const QUOTED_CHARACTERS: usize = 200;
/// How much of the end of its standard error is kept.
const STDERR_BYTES: usize = 4096;
/// How long a tuner may take to exit once its input has ended.
const EXIT_GRACE: Duration = Duration::from_secs(5);

/// How a tuner broke the protocol.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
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
    OutsideSpace(String),
}

/// Dropping it kills the tuner and its children.
pub struct Process {
    group: Group,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    stderr: watch::Receiver<VecDeque<u8>>,
    patience: Span,
}

struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // The leader is never waited for before this, so its number is still the group's.
        if let Some(id) = self.0.id() {
            let _ = killpg(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
        }
    }
}

impl Process {
    pub fn start(tuner: &ExternalTuner) -> Result<Self, Fault> {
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
        unsafe { command.pre_exec(|| Ok(set_pdeathsig(Signal::SIGKILL)?)) };
        let mut child = command.spawn().map_err(Fault::NotStarted)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped");
        };
        let stdout = BufReader::new(stdout);
        Ok(Self {
            group: Group(child),
            stdin,
            stdout,
            stderr: keep_the_end(stderr),
            patience: tuner.timeout,
        })
    }

    pub async fn send(&mut self, message: &Message<'_>) -> Result<(), Fault> {
        let mut line = serde_json::to_vec(message).expect("a message has only text keys");
        line.push(b'\n');
        let written = timeout(self.patience.0, self.stdin.write_all(&line)).await;
        written
            .map_err(|_| Fault::Silent(self.patience))?
            .map_err(|_| Fault::Ended)
    }

    pub async fn receive(&mut self) -> Result<Answer, Fault> {
        let mut line = Vec::new();
        let mut bounded = (&mut self.stdout).take(LONGEST_ANSWER);
        match timeout(self.patience.0, bounded.read_until(b'\n', &mut line)).await {
            Err(_) => Err(Fault::Silent(self.patience)),
            Ok(Err(_) | Ok(0)) => Err(Fault::Ended),
            Ok(Ok(_)) => serde_json::from_slice(&line).map_err(|cause| Fault::Noise {
                line: String::from_utf8_lossy(&line)
                    .trim_end()
                    .chars()
                    .take(QUOTED_CHARACTERS)
                    .collect(),
                cause: cause.to_string(),
            }),
        }
    }

    /// Ends its input, and gives it a moment to save its work. Returns the end of its standard error.
    pub async fn end(self) -> String {
        let Self {
            group,
            stdin,
            mut stderr,
            ..
        } = self;
        drop(stdin);
        let _ = timeout(EXIT_GRACE, stderr.wait_for(|_| false)).await;
        drop(group);
        let bytes: Vec<u8> = stderr.borrow().iter().copied().collect();
        String::from_utf8_lossy(&bytes).trim().to_owned()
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
