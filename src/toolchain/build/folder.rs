//! The folder and the log of one of the two builds.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;

use super::error::{BuildError, Result, StepFailure, disk};
use crate::toolchain::shell_words;

const LOG_LINES_SHOWN: usize = 15;

pub(super) struct BuildFolder {
    pub path: PathBuf,
    log: PathBuf,
}

impl BuildFolder {
    pub fn new(out: &Path, name: &str) -> Result<Self> {
        let folder = out.join(name);
        fs::create_dir_all(&folder).map_err(disk(&folder))?;
        let log = folder.with_extension("log");
        Ok(Self { path: folder, log })
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.path);
        command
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
        let status = writeln!(log, "$ {spelled}")
            .and_then(|()| log.try_clone())
            .and_then(|copy| {
                command
                    .stdin(Stdio::null())
                    .stdout(copy)
                    .stderr(log)
                    .status()
            });
        let cause = match status {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => StepFailure::Status(status),
            Err(error) => StepFailure::NotStarted(error),
        };
        let printed = fs::read(&self.log).unwrap_or_default();
        Err(BuildError::Step {
            command: spelled,
            cause,
            log: self.log.clone(),
            tail: String::from_utf8_lossy(&printed)
                .lines()
                .tail(LOG_LINES_SHOWN)
                .join("\n"),
        })
    }
}
