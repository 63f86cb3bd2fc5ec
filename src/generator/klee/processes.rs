//! KLEE's processes, which are all that is below the run's process while KLEE runs.

use std::io;

use flate2::CrcReader;
use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};

use crate::model::RunningExecutable;
use crate::sandbox::processes::descendants;

/// Sends the signal to the process that calls itself `own_pid`, and says whether there was one.
///
/// A wrapper script would not pass the signal on, and might die of it and take KLEE along.
pub(super) fn signal_klee(own_pid: i32, signal: Signal) -> bool {
    find_klee(own_pid)
        .and_then(Pid::from_raw)
        .is_some_and(|klee| kill_process(klee, signal).is_ok())
}

/// What the process that calls itself `own_pid` is running, even inside a container.
pub(super) fn executable_of(own_pid: i32) -> Option<RunningExecutable> {
    let process = Process::new(find_klee(own_pid)?).ok()?;
    let path = process.exe().ok()?.display().to_string();
    let mut file = CrcReader::new(process.open_relative("exe").ok()?);
    io::copy(&mut file, &mut io::sink()).ok()?;
    Some(RunningExecutable {
        path,
        checksum: file.crc().sum(),
    })
}

fn find_klee(own_pid: i32) -> Option<i32> {
    let pid_in_own_namespace = |id: i32| Process::new(id).ok()?.status().ok()?.nspid?.pop();
    descendants(nix::unistd::Pid::this())
        .into_iter()
        .map(|process| process.id.as_raw())
        .rfind(|&id| pid_in_own_namespace(id) == Some(own_pid))
}
