//! The outside of a replayer: starting it in a sandbox, and starting another if a test spoils it.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, iter};

use walkdir::DirEntry;

use super::protocol::{ReplayJob, ReplayPurpose, ReplayerMessage, write_line, write_test};
use super::test_file::read_whole_ktest;
use super::time_used::GREATEST_SLOWDOWN;
use super::{NativeRoute, Probe, REPLAYER_VERB, Replay, ReplayEnding, ReplayError, ReplaySpec};
use crate::coverage::Meter;
use crate::model::{ReplayMode, World};
use crate::sandbox::{self, Launch, SandboxError, SandboxSpec, Sandboxed, Stopwatch};

/// What a replayer may take for one test, beyond running it, before it counts as hung.
const PATIENCE: Duration = Duration::from_secs(60);

/// A test that is sent ahead must fit in the socket, or both sides could wait to write.
const MOST_BYTES_AHEAD: usize = 16 << 10;

/// Replays one test file, and keeps what the target printed. `scratch` is a folder to work under.
pub fn replay_one(
    spec: &ReplaySpec,
    sandbox: &SandboxSpec,
    test: &Path,
    scratch: &Path,
) -> Result<Replay, ReplayError> {
    ReplaySession::new(spec, sandbox, ReplayPurpose::Show, scratch)?.replay(test)
}

/// Replays tests one after another, in one sandbox.
pub struct ReplaySession<'a> {
    spec: &'a ReplaySpec,
    sandbox: &'a SandboxSpec,
    purpose: ReplayPurpose,
    routes: Vec<NativeRoute>,
    meter: Meter,
    scratch: PathBuf,
    replayer: Option<ReplayerProcess>,
}

impl<'a> ReplaySession<'a> {
    /// It works in a folder of its own under `scratch`, and removes that when dropped.
    pub fn new(
        spec: &'a ReplaySpec,
        sandbox: &'a SandboxSpec,
        purpose: ReplayPurpose,
        scratch: &Path,
    ) -> Result<Self, ReplayError> {
        if spec.mode == ReplayMode::KleeReplay && spec.klee_replay.is_none() {
            return Err(ReplayError::NoKleeReplay);
        }
        let meter = Meter::load(&spec.meter)?;
        let own = std::fs::create_dir_all(scratch)
            .and_then(|()| tempfile::TempDir::with_prefix_in("replay-", scratch))
            .and_then(|folder| folder.keep().canonicalize());
        Ok(Self {
            spec,
            sandbox,
            purpose,
            routes: Vec::new(),
            meter,
            scratch: own.map_err(ReplayError::at(scratch))?,
            replayer: None,
        })
    }

    /// A session whose replays tell how far they come along each route. Its breakpoints may disturb
    /// a target, so it decides nothing else.
    pub fn following(
        spec: &'a ReplaySpec,
        sandbox: &'a SandboxSpec,
        routes: Vec<NativeRoute>,
        scratch: &Path,
    ) -> Result<Self, ReplayError> {
        let mut session = Self::new(spec, sandbox, ReplayPurpose::Follow, scratch)?;
        session.routes = routes;
        Ok(session)
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// Replays the test in a `.ktest` file.
    pub fn replay(&mut self, test: &Path) -> Result<Replay, ReplayError> {
        match read_whole_ktest(test) {
            Ok(ktest) => self.replay_bytes(&ktest),
            Err(error) => Ok(not_run(&error)),
        }
    }

    /// Replays the tests in turn. The replayer has the next before it has finished one, so it never waits.
    pub fn replay_all(
        &mut self,
        tests: &[PathBuf],
    ) -> impl Iterator<Item = Result<Replay, ReplayError>> {
        let mut files = tests.iter().map(|it| read_whole_ktest(it)).peekable();
        iter::from_fn(move || {
            let file = files.next()?;
            let next = files.peek().and_then(|it| it.as_deref().ok());
            Some(match file {
                Ok(ktest) => self.replay_before(&ktest, next),
                Err(error) => Ok(not_run(&error)),
            })
        })
    }

    /// Replays a test, given the contents of its file.
    pub fn replay_bytes(&mut self, ktest: &[u8]) -> Result<Replay, ReplayError> {
        self.replay_before(ktest, None)
    }

    /// Probes a test for at most `limit`, in a session for that purpose. `None` if it kills the replayer.
    pub fn probe(&mut self, ktest: &[u8], limit: Duration) -> Result<Option<Probe>, ReplayError> {
        Ok(match self.ask(ktest, None, limit.min(self.spec.timeout))? {
            Some(ReplayerMessage::Probed(probe)) => Some(probe),
            _ => None,
        })
    }

    fn replay_before(&mut self, ktest: &[u8], next: Option<&[u8]>) -> Result<Replay, ReplayError> {
        Ok(match self.ask(ktest, next, self.spec.timeout)? {
            Some(ReplayerMessage::Replayed(replay)) => {
                // A runaway may have filled the sandbox's /tmp.
                self.replayer
                    .take_if(|_| matches!(replay.ending, ReplayEnding::Stopped(_)));
                *replay
            }
            _ => Replay::ended(ReplayEnding::KilledItsParent),
        })
    }

    /// A first failure may be the doing of an earlier test, or of someone outside. In a fresh
    /// sandbox it can only be this test or the machine.
    fn ask(
        &mut self,
        ktest: &[u8],
        next: Option<&[u8]>,
        limit: Duration,
    ) -> Result<Option<ReplayerMessage>, ReplayError> {
        match self.attempt(ktest, next, limit) {
            Ok(None) | Err(_) => self.attempt(ktest, None, limit),
            answered => answered,
        }
    }

    /// `None` if the replayer was killed, or hangs.
    fn attempt(
        &mut self,
        ktest: &[u8],
        next: Option<&[u8]>,
        limit: Duration,
    ) -> Result<Option<ReplayerMessage>, ReplayError> {
        let is_ready = |it: &ReplayerProcess| it.ahead.as_deref().is_none_or(|sent| sent == ktest);
        let mut replayer = match self.replayer.take().filter(is_ready) {
            Some(replayer) => replayer,
            None => self.start()?,
        };
        let unsent = replayer.ahead.is_none().then_some(ktest);
        replayer.ahead = next
            .filter(|it| it.len() <= MOST_BYTES_AHEAD)
            .map(Vec::from);
        for test in unsent.into_iter().chain(replayer.ahead.as_deref()) {
            // If the replayer is gone or hangs, the answer says so.
            let _ = write_test(replayer.socket.get_ref(), test, limit);
        }
        match replayer.next_message()? {
            Some(ReplayerMessage::Failed(reason)) => Err(ReplayError::ReplayerComplained(reason)),
            Some(ReplayerMessage::Ready) | None => Ok(None),
            answer => {
                self.replayer = Some(replayer);
                Ok(answer)
            }
        }
    }

    fn start(&self) -> Result<ReplayerProcess, ReplayError> {
        sandbox::remove_folder(&self.scratch)
            .and_then(|()| std::fs::create_dir(&self.scratch))
            .map_err(ReplayError::at(&self.scratch))?;
        let job = self.job()?;
        let (ours, theirs) = UnixStream::pair().map_err(SandboxError::from)?;
        let mut environment = sandbox::target_environment(&World::default());
        // The replayer is to get the sandbox's private folder.
        environment.remove("TMPDIR");
        let kleetune = sandbox::own_executable().map_err(SandboxError::from)?;
        let mut readable = readable_paths(&job.spec);
        if self.purpose == ReplayPurpose::CrossCheck || self.meter.needs_gcov() {
            readable.extend(self.meter.files_for_gcov());
        }
        let launch = Launch {
            command: vec![kleetune.into(), REPLAYER_VERB.into()],
            environment,
            preload: None,
            directory: self.scratch.clone(),
            writable: self.scratch.clone(),
            readable,
            output: theirs.into(),
        };
        let process = sandbox::spawn(self.sandbox, launch)?;

        // A crash is run twice.
        let longest_runs = self.spec.timeout.saturating_mul(2 * GREATEST_SLOWDOWN);
        let patience = longest_runs.saturating_add(PATIENCE);
        ours.set_read_timeout(Some(PATIENCE))
            .and_then(|()| ours.set_write_timeout(Some(PATIENCE)))
            .and_then(|()| write_line(&ours, &job))
            .map_err(SandboxError::from)?;
        let mut replayer = ReplayerProcess {
            process,
            socket: BufReader::new(ours),
            patience,
            ahead: None,
        };
        match replayer.next_message()? {
            Some(ReplayerMessage::Ready) => Ok(replayer),
            Some(ReplayerMessage::Failed(reason)) => Err(ReplayError::ReplayerComplained(reason)),
            _ => Err(ReplayError::ReplayerKilled),
        }
    }

    /// The links on a path may not exist inside the sandbox, so the job has none.
    fn job(&self) -> Result<ReplayJob, ReplayError> {
        let mut spec = self.spec.clone();
        for path in [&mut spec.binary, &mut spec.meter]
            .into_iter()
            .chain(spec.world.files.iter_mut().map(|file| &mut file.source))
        {
            path.metadata().map_err(ReplayError::at(path))?;
            *path = in_real_folder(path);
        }
        spec.klee_replay
            .take_if(|_| spec.mode == ReplayMode::Direct);
        if let Some(program) = spec.klee_replay.iter_mut().flatten().next() {
            let found = sandbox::find_program(&*program)
                .ok_or_else(|| SandboxError::NoSuchProgram(PathBuf::from(&*program)))?;
            *program = in_real_folder(&found).to_string_lossy().into_owned();
        }
        Ok(ReplayJob {
            spec,
            purpose: self.purpose,
            routes: self.routes.clone(),
            scratch: self.scratch.clone(),
        })
    }
}

impl Drop for ReplaySession<'_> {
    fn drop(&mut self) {
        self.replayer = None;
        let _ = sandbox::remove_folder(&self.scratch);
    }
}

fn not_run(cause: &impl ToString) -> Replay {
    Replay::ended(ReplayEnding::NotRun(cause.to_string()))
}

/// `path` with its own name kept, since a link's name is what the target knows it by.
fn in_real_folder(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute
        .parent()
        .zip(absolute.file_name())
        .and_then(|(folder, name)| Some(folder.canonicalize().ok()?.join(name)))
        .unwrap_or(absolute)
}

fn readable_paths(spec: &ReplaySpec) -> Vec<PathBuf> {
    let klee_replay = spec.klee_replay.iter().flatten().map(PathBuf::from);
    let environment = sandbox::target_environment(&spec.world);
    let libraries = ["LD_LIBRARY_PATH", "LD_PRELOAD"]
        .into_iter()
        .filter_map(|variable| environment.get(variable))
        .flat_map(env::split_paths);
    // A declared folder is copied with whatever its links lead to.
    let entries = spec.world.files.iter().flat_map(sandbox::entries_of);
    let linked = entries.flatten().filter(DirEntry::path_is_symlink);
    [&spec.binary, &spec.meter]
        .into_iter()
        .chain(spec.world.files.iter().map(|file| &file.source))
        .cloned()
        .chain(linked.map(DirEntry::into_path))
        .chain(
            klee_replay
                .chain(libraries)
                .filter(|path| path.is_absolute()),
        )
        .collect()
}

struct ReplayerProcess {
    process: Sandboxed,
    socket: BufReader<UnixStream>,
    /// How long it may be silent.
    patience: Duration,
    /// The test that it has been sent, and has yet to be asked about.
    ahead: Option<Vec<u8>>,
}

impl ReplayerProcess {
    /// The socket's own time-out also runs while we are frozen, so it only prompts a look at the time.
    fn read_line(&mut self, line: &mut String) -> io::Result<usize> {
        let silence = Stopwatch::start();
        loop {
            match self.socket.read_line(line) {
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock
                        && silence.elapsed() < self.patience => {}
                read => return read,
            }
        }
    }

    /// `None` if it was killed, or hangs.
    fn next_message(&mut self) -> Result<Option<ReplayerMessage>, ReplayError> {
        let mut line = String::new();
        match self.read_line(&mut line) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(SandboxError::from(error).into()),
            Ok(_) if !line.ends_with('\n') => match self.process.kill()? {
                status if status.signal().is_some() => Ok(None),
                status => Err(ReplayError::ReplayerEnded(status)),
            },
            Ok(_) => serde_json::from_str(&line).map(Some).map_err(|_| {
                // Its standard error comes this way too, and a panic opens with an empty line.
                let _ = self.socket.read_line(&mut line);
                ReplayError::ReplayerComplained(line.trim().to_owned())
            }),
        }
    }
}
