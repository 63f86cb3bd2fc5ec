//! Runs trials as children of the daemon.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use futures_util::future::BoxFuture;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};
use tokio_util::sync::CancellationToken;

use super::{AttemptEnd, Executor, Halt, JobLimits, RunningAttempt};
use crate::model::RunEnd;
use crate::run::RunFolder;

/// How long a cancelled trial may take to kill what it started.
const CANCEL_GRACE: Duration = Duration::from_secs(10);

/// The most of a trial process's own complaints that is kept.
const COMPLAINT_BYTES: u64 = 4096;

#[derive(Clone, Default)]
pub(super) struct LocalExecutor {
    cancel: CancellationToken,
}

impl LocalExecutor {
    pub fn start(&self, folder: RunFolder) -> RunningAttempt {
        let cancel = self.cancel.clone();
        Box::pin(async move {
            match run(&folder, &cancel).await {
                Ok(RunEnd::Interrupted { .. }) if cancel.is_cancelled() => AttemptEnd::Cancelled,
                Ok(end) => end.into(),
                Err(error) => AttemptEnd::Failed(format!(
                    "cannot run the trial in {}: {error}",
                    folder.path().display()
                )),
            }
        })
    }
}

impl Executor for LocalExecutor {
    fn run(&self, folder: RunFolder, _limits: JobLimits) -> RunningAttempt {
        self.start(folder)
    }

    fn halt(&self, _how: Halt) -> BoxFuture<'_, ()> {
        Box::pin(async { self.cancel.cancel() })
    }
}

async fn run(folder: &RunFolder, cancel: &CancellationToken) -> io::Result<RunEnd> {
    // This link still leads to the running version after an upgrade has replaced the file.
    let mut child = Command::new("/proc/self/exe")
        .arg0("kleetune")
        .args(folder.arguments())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        // Ctrl-C goes to the daemon alone, which then cancels its trials in order.
        .process_group(0)
        .kill_on_drop(true)
        .spawn()?;
    let status = match cancel.run_until_cancelled(child.wait()).await {
        Some(status) => status?,
        None => terminate(&mut child).await?,
    };
    if let Some(end) = folder.read_end()? {
        return Ok(end);
    }
    let mut complaint = Vec::new();
    if let Some(stderr) = child.stderr.take() {
        // A stray grandchild could hold the pipe open.
        let _ = tokio::time::timeout(
            CANCEL_GRACE,
            stderr.take(COMPLAINT_BYTES).read_to_end(&mut complaint),
        )
        .await;
    }
    let reason = format!(
        "the trial process left no result ({status}) {}",
        String::from_utf8_lossy(&complaint)
    );
    Ok(RunEnd::Interrupted {
        reason: reason.trim().to_owned(),
    })
}

async fn terminate(child: &mut Child) -> io::Result<std::process::ExitStatus> {
    // There is an id only until the child is reaped, so it cannot be another process's.
    if let Some(id) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        kill_process(id, Signal::TERM)?;
    }
    if tokio::time::timeout(CANCEL_GRACE, child.wait())
        .await
        .is_err()
    {
        child.start_kill()?;
    }
    child.wait().await
}
