//! Waiting for another kleetune, without ever seeming to hang.

use std::time::Duration;

use itertools::Itertools;
use procfs::process::{ProcState, Process};

use super::{Result, output};
use crate::api::Failure;
use crate::sandbox::Stopwatch;
use crate::service::{DataDir, DataDirError};

/// How long to wait for another process to get through starting, finishing or an import.
const PATIENCE: Duration = Duration::from_mins(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(25);
/// After this long, the user is told what the wait is for.
const QUIET_TIME: Duration = Duration::from_secs(3);
const SLOW_ANSWER: Duration = Duration::from_secs(8);
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
/// When a whole job thaws, this process may wake a moment before the other.
const LOOKS_TO_BE_SURE: u32 = 3;

/// Tries to take the data directory until that works, or gives up on whoever holds it.
pub async fn for_data_dir<T>(
    data_dir: &DataDir,
    attempt: impl Fn(&DataDir) -> std::result::Result<Option<T>, DataDirError>,
) -> Result<T> {
    let (began, path) = (Stopwatch::start(), data_dir.path().display());
    let mut has_told = false;
    while began.elapsed() < PATIENCE {
        if let Some(taken) = attempt(data_dir)? {
            return Ok(taken);
        }
        if began.elapsed() > QUIET_TIME && !std::mem::replace(&mut has_told, true) {
            let holders = data_dir.holders();
            if let Some(pid) = holders.iter().find(|pid| is_suspended(**pid)) {
                return Err(suspended(&format!("the kleetune that holds {path}"), *pid));
            }
            let which = holders
                .iter()
                .map(|pid| format!(" (process {pid})"))
                .join("");
            output::note(format_args!(
                "waiting for the kleetune that holds {path}{which}"
            ));
        }
        tokio::time::sleep(RETRY_INTERVAL).await;
    }
    Err(Failure::conflict(format!(
        "another kleetune holds {path} and does not answer"
    )))
}

/// Does work that needs the daemon, and fails if that is or becomes suspended.
pub async fn on_daemon<T>(pid: Option<i32>, work: impl Future<Output = Result<T>>) -> Result<T> {
    let Some(pid) = pid else {
        return work.await;
    };
    let suspension = async {
        let mut looks = 0;
        while looks < LOOKS_TO_BE_SURE {
            tokio::time::sleep(LOOK_INTERVAL).await;
            looks = if is_suspended(pid) { looks + 1 } else { 0 };
        }
    };
    tokio::select! {
        done = work => done,
        () = suspension => Err(suspended("the daemon", pid)),
    }
}

/// Like [`on_daemon`], and says so if the answer is slow, as from a daemon that a cgroup has frozen.
pub async fn for_answer<T>(
    pid: Option<i32>,
    request: impl Future<Output = Result<T>>,
) -> Result<T> {
    let mut request = std::pin::pin!(on_daemon(pid, request));
    if let Ok(answer) = tokio::time::timeout(SLOW_ANSWER, &mut request).await {
        return answer;
    }
    if let Some(pid) = pid {
        output::note(format_args!("waiting for the daemon (process {pid})"));
    }
    request.await
}

fn is_suspended(pid: i32) -> bool {
    let state = Process::new(pid).and_then(|process| process.stat()?.state());
    matches!(state, Ok(ProcState::Stopped | ProcState::Tracing))
}

fn suspended(who: &str, pid: i32) -> Failure {
    Failure::failed(format!(
        "{who} (process {pid}) is suspended; `fg` in its shell or `kill -CONT {pid}` wakes it"
    ))
}
