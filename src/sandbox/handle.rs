//! Starting a sandbox, and steering it from outside.

use std::collections::BTreeSet;
use std::env;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use super::access::FileAccess;
use super::reaper::{REAPER_VERB, ReaperOrders, ReaperReport};
use super::{
    Launch, SandboxError, SandboxFault, SandboxSpec, Stopwatch, bubblewrap, dependencies,
    find_program, home, target_environment,
};
use crate::model::{Protection, World};

/// Starts a program under `spec`. It is running when this returns.
pub fn spawn(spec: &SandboxSpec, launch: Launch) -> Result<Sandboxed, SandboxError> {
    let kleetune = own_executable()?;
    let name = PathBuf::from(launch.command.first().cloned().unwrap_or_default());
    let program = find_program(&name).ok_or(SandboxError::NoSuchProgram(name))?;
    resolve(&launch.writable)?;
    let access = if spec.protection == Protection::None {
        FileAccess::new(&launch.writable, [], &[], BTreeSet::new())
    } else {
        let readable = dependencies::of_launch([&program, &kleetune], &launch);
        FileAccess::new(&launch.writable, readable, &spec.hidden, home::homes())
    };
    let orders = ReaperOrders {
        protection: spec.protection,
        access,
        program,
        arguments: launch.command.into_iter().skip(1).collect(),
        environment: launch.environment,
        preload: launch.preload.map(Vec::from),
        directory: resolve(&launch.directory)?,
    };

    let mut command = if spec.protection == Protection::Bubblewrap {
        let mut bwrap = bubblewrap::command(&orders.access)?;
        bwrap.arg(kleetune);
        bwrap
    } else {
        Command::new(kleetune)
    };
    let (ours, theirs) = UnixStream::pair()?;
    let wrapper = command
        .arg(REAPER_VERB)
        // The program can read the reaper's variables in /proc, and the user's may hold tokens.
        .env_clear()
        .envs(target_environment(&World::default()))
        .stdin(OwnedFd::from(theirs))
        .stdout(launch.output)
        .stderr(Stdio::piped())
        // A signal to our group must leave the reaper alive to clean up.
        .process_group(0)
        .spawn()?;
    // It holds the reaper's end of the socket, and would hide the reaper's death.
    drop(command);

    let mut sandboxed = Sandboxed {
        wrapper,
        reaper: BufReader::new(ours),
        status: None,
    };
    sandboxed.start(&orders)?;
    Ok(sandboxed)
}

/// The path of kleetune, even if an upgrade has replaced the file since it started.
pub fn own_executable() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    let replaced = path
        .to_str()
        .and_then(|path| path.strip_suffix(" (deleted)"));
    Ok(replaced.map_or_else(|| path.clone(), PathBuf::from))
}

fn resolve(path: &Path) -> Result<PathBuf, SandboxError> {
    path.canonicalize().map_err(|cause| SandboxError::Path {
        path: path.to_owned(),
        cause,
    })
}

/// A running program and all that it has started. Dropping this kills them.
#[derive(Debug)]
pub struct Sandboxed {
    /// bubblewrap, or the reaper itself.
    wrapper: Child,
    reaper: BufReader<UnixStream>,
    status: Option<ExitStatus>,
}

impl Sandboxed {
    /// Sends one signal to the program, and none to its children. After its end, does nothing.
    pub fn send(&self, signal: rustix::process::Signal) {
        // The reaper is gone only if the program is, which the next wait reports.
        let _ = self.reaper.get_ref().write_all(&[signal.as_raw() as u8]);
    }

    /// The program's own exit status, or `None` if it is still running after `limit`.
    /// Once there is a status, all of its children are dead too.
    pub fn wait_timeout(&mut self, limit: Duration) -> Result<Option<ExitStatus>, SandboxError> {
        let began = Stopwatch::start();
        while self.status.is_none() {
            // A socket takes no time-out of zero.
            let left = limit
                .saturating_sub(began.elapsed())
                .max(Duration::from_micros(1));
            self.reaper.get_ref().set_read_timeout(Some(left))?;
            match self.reaper.fill_buf().map_err(|error| error.kind()) {
                Err(ErrorKind::WouldBlock) if began.elapsed() >= limit => break,
                // The kernel restarts no read that has a time-out, and a daemon gets many a SIGCHLD.
                // The socket's time-out also runs while this process is frozen.
                Err(ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
                _ => return self.wait().map(Some),
            }
        }
        Ok(self.status)
    }

    /// Kills the program and all of its children. If it had ended by itself, that status stands.
    pub fn kill(&mut self) -> Result<ExitStatus, SandboxError> {
        self.hang_up();
        self.wait()
    }

    fn wait(&mut self) -> Result<ExitStatus, SandboxError> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        self.reaper.get_ref().set_read_timeout(None)?;
        match self.next_report() {
            Some(ReaperReport::Ended { wait_status }) => {
                Ok(*self.status.insert(ExitStatus::from_raw(wait_status)))
            }
            report => Err(SandboxError::Lost(self.explain(report))),
        }
    }

    fn start(&mut self, orders: &ReaperOrders) -> Result<(), SandboxError> {
        let mut line = serde_json::to_vec(orders).map_err(io::Error::from)?;
        line.push(b'\n');
        // If bubblewrap has already given up, its own words say more than a broken pipe.
        let _ = self.reaper.get_ref().write_all(&line);
        match self.next_report() {
            Some(ReaperReport::Started) => Ok(()),
            report => Err(SandboxError::DidNotStart(self.explain(report))),
        }
    }

    fn next_report(&mut self) -> Option<ReaperReport> {
        let mut line = String::new();
        self.reaper.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    fn explain(&mut self, report: Option<ReaperReport>) -> SandboxFault {
        if let Some(ReaperReport::Failed { reason }) = report {
            return SandboxFault::Complaint(reason);
        }
        self.hang_up();
        let mut complaint = String::new();
        if let Some(mut stderr) = self.wrapper.stderr.take() {
            let _ = stderr.read_to_string(&mut complaint);
        }
        match (complaint.trim(), self.wrapper.wait()) {
            ("", Ok(status)) => SandboxFault::EndedInSilence(status),
            (complaint, _) => SandboxFault::Complaint(complaint.to_owned()),
        }
    }

    fn hang_up(&self) {
        let _ = self.reaper.get_ref().shutdown(Shutdown::Write);
    }
}

impl Drop for Sandboxed {
    fn drop(&mut self) {
        self.hang_up();
        let _ = self.wrapper.wait();
    }
}
