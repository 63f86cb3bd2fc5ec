//! The folders and the log of one of the two builds.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use itertools::Itertools;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::error::{BuildError, FailedStep, Result, StepFailure, disk};
use crate::sandbox::processes::descendants;
use crate::toolchain::shell_words;

const LOG_LINES_SHOWN: usize = 15;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(super) struct BuildFolder {
    pub path: PathBuf,
    /// For what kleetune adds to the build.
    pub tools: PathBuf,
    log: PathBuf,
    is_cancelled: AtomicBool,
}

impl BuildFolder {
    pub fn new(out: &Path, form: &str) -> Result<Self> {
        let [path, tools] = ["obj", "tools"].map(|kind| out.join(format!("{kind}-{form}")));
        for folder in [&path, &tools] {
            fs::create_dir_all(folder).map_err(disk(folder))?;
        }
        Ok(Self {
            log: path.with_extension("log"),
            path,
            tools,
            is_cancelled: AtomicBool::new(false),
        })
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.path);
        command
    }

    /// Ends the command that is running, and every later one.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Times are kept, or `make` would generate again what a release ships ready made.
    pub fn copy(&self, entries: &[PathBuf], into: &Path) -> Result {
        self.run(self.command("cp").arg("-RPp").args(entries).arg(into))?;
        self.run(self.command("chmod").args(["-R", "u+w"]).arg(into))
    }

    pub fn run(&self, command: &mut Command) -> Result {
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let spelled = shell_words(&words.map(OsStr::to_string_lossy).collect_vec());
        let mut log = File::options()
            .create(true)
            .append(true)
            .open(&self.log)
            .map_err(disk(&self.log))?;
        writeln!(log, "$ {spelled}").map_err(disk(&self.log))?;
        let start = log.metadata().map_err(disk(&self.log))?.len();
        let status = log.try_clone().and_then(|copy| {
            command.stdin(Stdio::null()).stdout(copy).stderr(log);
            self.wait_for(command.spawn()?)
        });
        let cause = match status {
            _ if self.is_cancelled.load(Ordering::Relaxed) => return Err(BuildError::Cancelled),
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => StepFailure::Status(status),
            Err(error) => StepFailure::NotStarted(error.kind()),
        };
        let printed = fs::read(&self.log).unwrap_or_default();
        let printed = String::from_utf8_lossy(printed.get(start as usize..).unwrap_or_default());
        Err(BuildError::Step(FailedStep {
            command: spelled,
            cause,
            log: self.log.clone(),
            tail: printed.lines().tail(LOG_LINES_SHOWN).join("\n"),
        }))
    }

    /// The child stays in our process group, so that Ctrl-C reaches the whole build.
    fn wait_for(&self, mut child: Child) -> io::Result<ExitStatus> {
        while !self.is_cancelled.load(Ordering::Relaxed) {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            thread::sleep(POLL_INTERVAL);
        }
        let root = Pid::from_raw(child.id().cast_signed());
        // Stopped, it starts nothing more while the others are listed.
        kill(root, Signal::SIGSTOP)?;
        for process in descendants(root) {
            // It may have ended by itself.
            let _ = kill(process.id, Signal::SIGKILL);
        }
        child.kill()?;
        child.wait()
    }
}
