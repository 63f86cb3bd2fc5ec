//! One run of the target, under caps, with nothing left running afterwards.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::personality::{self, Persona};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::sys::stat::{Mode, umask};
use nix::unistd::Pid;

use super::devices::{Devices, waits_for_terminal};
use super::files::OpenFiles;
use super::time_used::{Activity, TimeUsed};
use super::{ReplayCap, ReplayEnding};
use crate::sandbox::Stopwatch;
use crate::sandbox::processes::{self, ProcessEntry};

const MOST_MEMORY_BYTES: u64 = 1 << 30;
const MOST_OUTPUT_BYTES: usize = 16 << 20;
const MOST_FILE_BYTES: u64 = 64 << 20;
const MOST_FOLDER_BYTES: u64 = 256 << 20;
const MOST_PROCESSES: usize = 512;
pub(super) const KEPT_OUTPUT_BYTES: usize = 64 << 10;
const LONGEST_LAST_LINE: usize = 300;
/// Most replays are over before the first look at their time, memory, files and processes.
pub(super) const INSPECTION_INTERVAL: Duration = Duration::from_millis(50);

/// Up to half of KLEE's tests have a terminal, so one that waits for its end must be seen sooner.
const SHORTEST_DEVICE_WAIT: Duration = Duration::from_millis(1);

/// Runs targets, one at a time, as children of this process.
pub(super) struct TargetRunner {
    /// The folder whose size is capped.
    folder: PathBuf,
    child_ended: SignalFd,
}

/// How a run ended, and the end of what it printed.
pub(super) struct TargetRun {
    pub ending: ReplayEnding,
    pub output: Vec<u8>,
}

impl TargetRun {
    /// The target's, and not one of klee-replay's notes after it.
    pub fn last_line(&self) -> String {
        let lines = self.output.rsplit(|byte| *byte == b'\n');
        let mut lines = lines.map(<[u8]>::trim_ascii);
        let line = lines.find(|line| !line.is_empty() && !line.starts_with(b"KLEE-REPLAY: "));
        let line = String::from_utf8_lossy(line.unwrap_or_default());
        let letters = line.chars().filter(|letter| !letter.is_control());
        letters.take(LONGEST_LAST_LINE).collect()
    }

    pub fn refused(reason: impl ToString) -> Self {
        Self {
            ending: ReplayEnding::NotRun(reason.to_string()),
            output: Vec::new(),
        }
    }
}

impl TargetRunner {
    /// Also fixes the state that a target inherits. Setting it here, once, lets each run start
    /// with `posix_spawn`, which copies no memory.
    pub fn new(folder: &Path) -> io::Result<Self> {
        prctl::set_child_subreaper(true)?;
        // As under klee-replay.
        umask(Mode::empty());
        // Some containers forbid it. Only a target whose path depends on addresses will notice.
        let _ = personality::set(Persona::ADDR_NO_RANDOMIZE);
        for (resource, limit) in [
            (Resource::RLIMIT_FSIZE, MOST_FILE_BYTES),
            (Resource::RLIMIT_STACK, 8 << 20),
            (Resource::RLIMIT_NOFILE, 1024),
        ] {
            let limit = getrlimit(resource)?.1.min(limit);
            setrlimit(resource, limit, limit)?;
        }
        Ok(Self {
            folder: folder.to_owned(),
            child_ended: SignalFd::with_flags(&Signal::SIGCHLD.into(), SfdFlags::SFD_CLOEXEC)?,
        })
    }

    pub fn run(
        &self,
        mut command: Command,
        files: OpenFiles,
        timeout: Duration,
    ) -> io::Result<TargetRun> {
        // Not /dev/null: grep, for one, notices that and takes a short cut.
        let (reader, writer) = io::pipe()?;
        let stdout = match files.stdout {
            Some(file) => Stdio::from(file),
            None => writer.try_clone()?.into(),
        };
        let spawned = command
            .stdin(files.stdin.map_or_else(Stdio::null, Stdio::from))
            .stdout(stdout)
            .stderr(writer)
            .process_group(0)
            .spawn();
        let target = match spawned {
            Ok(child) => Pid::from_raw(child.id().cast_signed()),
            Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
                return Ok(TargetRun::refused("its arguments are too long for Linux"));
            }
            Err(error) => {
                let program = command.get_program().display();
                return Err(io::Error::other(format!("cannot run {program}: {error}")));
            }
        };
        drop(command);

        // Blocked only now, since the target would inherit the mask.
        let sigchld = SigSet::from(Signal::SIGCHLD);
        sigchld.thread_block()?;
        let mut output = CapturedOutput::of(reader);
        let ending = self.watch(target, &mut output, files.devices, timeout);
        processes::kill_descendants();
        sigchld.thread_unblock()?;

        let ending = ending?;
        while output.pipe.is_some() {
            output.read_some()?;
        }
        Ok(TargetRun {
            ending,
            output: output.tail.into(),
        })
    }

    fn watch(
        &self,
        target: Pid,
        output: &mut CapturedOutput,
        mut devices: Devices,
        timeout: Duration,
    ) -> io::Result<ReplayEnding> {
        let (stopwatch, mut time_used) = (Stopwatch::start(), TimeUsed::default());
        let mut next_inspection = INSPECTION_INTERVAL;
        loop {
            if let Some(status) = processes::status_of(target)? {
                return Ok(ReplayEnding::by_status(status));
            }
            if output.bytes > MOST_OUTPUT_BYTES {
                return Ok(ReplayEnding::Stopped(ReplayCap::Output));
            }
            if stopwatch.elapsed() >= next_inspection {
                let tree = processes::descendants(Pid::this());
                let activity = Activity {
                    elapsed: stopwatch.elapsed(),
                    processor_time: processes::processor_time(&tree),
                    is_asleep: !tree.iter().any(ProcessEntry::is_runnable),
                };
                let used = time_used.after(activity);
                if used >= timeout {
                    return Ok(ReplayEnding::Stopped(ReplayCap::Time));
                }
                if let Some(cap) = self.exceeded_cap(&tree) {
                    return Ok(ReplayEnding::Stopped(cap));
                }
                // As klee-replay does. It frees a target that writes more than a terminal holds.
                if used >= timeout / 2 {
                    devices.hang_up_terminals();
                } else if activity.is_asleep {
                    devices.hang_up_drained_terminals();
                }
                devices.feed();
                next_inspection = stopwatch.elapsed() + INSPECTION_INTERVAL;
            }
            let sources = [
                Some(self.child_ended.as_fd()),
                output.pipe.as_ref().map(AsFd::as_fd),
            ];
            let wait = match devices.are_open() {
                true => (stopwatch.elapsed() / 4).clamp(SHORTEST_DEVICE_WAIT, INSPECTION_INTERVAL),
                false => INSPECTION_INTERVAL,
            };
            let [child, printed] = processes::wait_for_any(sources, Some(wait))?;
            if !child && !printed && devices.are_open() {
                if waits_for_terminal(target) {
                    devices.hang_up_drained_terminals();
                }
                devices.feed();
            }
            if child {
                self.child_ended.read_signal()?;
            }
            if printed {
                output.read_some()?;
            }
        }
    }

    /// Resource limits cannot do this: sanitizers reserve terabytes of addresses, and the limit on
    /// processes counts all of the user's.
    pub fn exceeded_cap(&self, tree: &[ProcessEntry]) -> Option<ReplayCap> {
        if tree.len() > MOST_PROCESSES {
            Some(ReplayCap::Processes)
        } else if processes::resident_bytes(tree) > MOST_MEMORY_BYTES {
            Some(ReplayCap::Memory)
        } else {
            hold_more_than(vec![self.folder.clone()], MOST_FOLDER_BYTES).then_some(ReplayCap::Files)
        }
    }
}

fn hold_more_than(mut paths: Vec<PathBuf>, most_bytes: u64) -> bool {
    /// An empty file costs something too.
    const BYTES_PER_ENTRY: u64 = 4096;
    let mut bytes = 0;
    while let Some(path) = paths.pop() {
        let Ok(file) = path.symlink_metadata() else {
            continue;
        };
        bytes += BYTES_PER_ENTRY + file.blocks() * 512;
        if bytes > most_bytes {
            return true;
        }
        if file.is_dir() {
            paths.extend(
                path.read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.path()),
            );
        }
    }
    false
}

/// What a run prints: counted in full, kept only at its end.
struct CapturedOutput {
    /// `None` once every writer has closed it.
    pipe: Option<PipeReader>,
    bytes: usize,
    tail: VecDeque<u8>,
}

impl CapturedOutput {
    fn of(pipe: PipeReader) -> Self {
        Self {
            pipe: Some(pipe),
            bytes: 0,
            tail: VecDeque::new(),
        }
    }

    fn read_some(&mut self) -> io::Result<()> {
        let mut chunk = [0; 16 << 10];
        match self
            .pipe
            .as_mut()
            .map_or(Ok(0), |pipe| pipe.read(&mut chunk))?
        {
            0 => self.pipe = None,
            length => {
                self.bytes += length;
                self.tail.extend(&chunk[..length]);
                let excess = self.tail.len().saturating_sub(KEPT_OUTPUT_BYTES);
                self.tail.drain(..excess);
            }
        }
        Ok(())
    }
}
