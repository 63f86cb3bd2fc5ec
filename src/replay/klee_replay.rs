//! Handing a test to klee-replay.
//!
//! klee-replay works in a folder of its own choosing, and names the target by its path. So that the
//! target still gets its fixed name, its environment and the user's files, klee-replay is given a
//! *launcher* to run: a script, with kleetune as its interpreter, that turns into the target.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;

use memchr::memmem;
use nix::sys::signal::{SigHandler, Signal, signal};
use serde::{Deserialize, Serialize};

use super::run::TargetRun;
use super::{ReplayCap, ReplayEnding};
use crate::model::{InputFile, InputFileKind, TestInput, World};
use crate::sandbox::{PreloadLibrary, furnish, remove_folder, target_environment};

/// The hidden verb that runs [`run_launcher`].
pub const LAUNCHER_VERB: &str = "replay-launcher";

/// The target, ready for a test's arguments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TargetCommand {
    pub binary: PathBuf,
    pub world: World,
    /// The world's variables, and those by which the run is measured.
    pub environment: BTreeMap<String, String>,
}

impl TargetCommand {
    pub fn preload(&mut self, library: &PreloadLibrary) {
        let preloaded = self.environment.entry("LD_PRELOAD".into()).or_default();
        *preloaded = format!("{} {preloaded}", library.path());
    }

    pub fn command(&self, arguments: &[OsString]) -> Command {
        let name = argument_zero(&self.world, &self.binary);
        let mut command = Command::new(&self.binary);
        command.arg0(name).args(arguments);
        command.env_clear().envs(&self.environment);
        command
    }
}

/// Programs branch on their own name. This one is absolute, like the path that users give
/// klee-replay, but the same wherever the build is.
pub fn argument_zero(world: &World, binary: &Path) -> PathBuf {
    Path::new("/kleetune/bin").join(world.name_of(binary))
}

/// The command that has klee-replay run `test`, through a launcher that it writes in `scratch`.
pub(super) fn command(
    klee_replay: &[String],
    target: &TargetCommand,
    test: &Path,
    scratch: &Path,
) -> io::Result<Command> {
    let launcher = scratch.join("launcher");
    remove_folder(&launcher)?;
    // Unlike kleetune's real path, this one is short and free of spaces, as `#!` demands.
    let script = format!(
        "#!/proc/{}/exe {LAUNCHER_VERB}\n{}",
        process::id(),
        serde_json::to_string(target)?
    );
    let mut options = File::options();
    options.write(true).create_new(true).mode(0o700);
    options.open(&launcher)?.write_all(script.as_bytes())?;

    let (program, words) = klee_replay.split_first().ok_or(io::ErrorKind::NotFound)?;
    let mut command = Command::new(program);
    command.args(words).arg(launcher).arg(test);
    command
        .env_clear()
        .envs(target_environment(&World::default()));
    // klee-replay may write to a test's pipe after it has closed the other end, and would die of that.
    // The launcher gives the target the default again.
    let ignore_sigpipe = || {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { signal(Signal::SIGPIPE, SigHandler::SigIgn) }?;
        Ok(())
    };
    // SAFETY: the closure makes one async-signal-safe call, and allocates nothing.
    unsafe { command.pre_exec(ignore_sigpipe) };
    Ok(command)
}

/// klee-replay keeps a pipe or a terminal open for half of its own time-out. So that a target which
/// reads to the end still ends before ours, that is set just past ours. It also sets an alarm on
/// the wall clock, so a test without such a file gets none.
pub(super) fn end_devices_in_time(
    command: &mut Command,
    input: Option<&TestInput>,
    timeout: Duration,
) {
    let is_device =
        |file: &InputFile| matches!(file.kind, InputFileKind::Pipe | InputFileKind::Terminal);
    if input.is_none_or(|input| input.all_files().any(is_device)) {
        command.env("KLEE_REPLAY_TIMEOUT", (timeout.as_secs() + 1).to_string());
    }
}

pub(super) fn alarm_rang(run: &TargetRun) -> bool {
    memmem::find(&run.output, b"EXIT STATUS: TIMED OUT").is_some()
}

/// Becomes the target. `words` are the launcher's path and then the test's arguments.
pub fn run_launcher(words: &[OsString]) -> io::Result<Infallible> {
    let (launcher, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let script = fs::read_to_string(launcher)?;
    let target: TargetCommand = serde_json::from_str(script.lines().nth(1).unwrap_or_default())?;
    furnish(&target.world, Path::new("."))?;
    Err(target.command(arguments).exec())
}

/// How the target ended. klee-replay says so only in words.
pub(super) fn ending_of(run: &TargetRun) -> io::Result<ReplayEnding> {
    if let ReplayEnding::Stopped(_) = run.ending {
        return Ok(run.ending.clone());
    }
    if alarm_rang(run) {
        return Ok(ReplayEnding::Stopped(ReplayCap::Time));
    }
    let output = String::from_utf8_lossy(&run.output);
    let status = output
        .lines()
        .rev()
        // The helpers behind a pipe or a terminal report their own status in the same words.
        .filter(|line| !line.contains("MASTER: "))
        .find_map(|line| Some(line.rsplit_once("EXIT STATUS: ")?.1));
    let words: Vec<&str> = status.unwrap_or_default().split(' ').collect();
    let complaint = |calls: &[&str]| {
        let mut lines = output.lines();
        lines.find(|line| calls.iter().any(|call| line.starts_with(call)))
    };
    let last_line = output.lines().next_back().unwrap_or_default();

    let failure = match words[..] {
        ["ABNORMAL", "66", ..] => complaint(&["execv: ", "chdir: "]),
        [""] if matches!(run.ending, ReplayEnding::Exited(126 | 127)) => Some(last_line),
        [""] => complaint(&["mkdtemp: ", "openpty: ", "fork: "]),
        _ => None,
    };
    if let Some(failure) = failure {
        return Err(io::Error::other(format!("klee-replay failed: {failure}")));
    }
    let ending = match words[..] {
        ["NORMAL", ..] => Some(ReplayEnding::Exited(0)),
        ["ABNORMAL", code, ..] => code.parse().ok().map(ReplayEnding::Exited),
        ["CRASHED", "signal", signal, ..] => signal.parse().ok().map(ReplayEnding::by_signal),
        _ => None,
    };
    Ok(ending.unwrap_or_else(|| ReplayEnding::NotRun(format!("klee-replay gave up: {last_line}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ending(code: i32, output: &str) -> io::Result<ReplayEnding> {
        ending_of(&TargetRun {
            ending: ReplayEnding::Exited(code),
            output: output.into(),
        })
    }

    #[test]
    fn takes_the_targets_status_and_not_that_of_a_terminals_helper() {
        let output = "no newlineKLEE-REPLAY: NOTE: EXIT STATUS: CRASHED signal 11 (0 seconds)\n\
            KLEE-REPLAY: NOTE: PTY MASTER: KLEE-REPLAY: NOTE: EXIT STATUS: NORMAL (0 seconds)\n";

        assert_eq!(ending(0, output).unwrap(), ReplayEnding::Crashed(11));
    }

    #[test]
    fn a_refused_test_is_no_error_but_a_broken_klee_replay_is() {
        let refused = "KLEE-REPLAY: ERROR: input file t.ktest not valid.\n";
        let no_library = "klee-replay: error while loading shared libraries: libcap.so.2\n";
        let no_exec = "execv: Permission denied\n\
            KLEE-REPLAY: NOTE: EXIT STATUS: ABNORMAL 66 (0 seconds)\n";

        assert!(matches!(ending(1, refused), Ok(ReplayEnding::NotRun(_))));
        assert!(ending(127, no_library).is_err());
        assert!(ending(0, no_exec).is_err());
    }
}
