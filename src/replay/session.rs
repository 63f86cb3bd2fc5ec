//! The outside of a replayer: starting it in a sandbox, and starting another if a test spoils it.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::hurry::Hurry;
use super::{Ending, REPLAYER_VERB, Replay, ReplayError, ReplaySpec};
use crate::model::ReplayMode;
use crate::sandbox::{self, Launch, SandboxError, SandboxSpec, Sandboxed};

/// What a replayer may take for one test, beyond running it, before it counts as frozen.
const PATIENCE: Duration = Duration::from_secs(60);

/// What the caller wants to know besides the branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// Where a crash was.
    Measure,
    /// What the target printed.
    Show,
    /// What gcov makes of the counters.
    CrossCheck,
}

/// The line that a replayer is sent.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub spec: ReplaySpec,
    pub purpose: Purpose,
    pub hurry: Hurry,
    pub scratch: PathBuf,
    pub tests: Vec<PathBuf>,
}

/// A line that it sends back: `Ready`, then one for each test.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Ready,
    Replayed(Box<Replay>, Hurry),
    Failed(String),
}

/// The replays of a list of tests, in order.
pub struct Session<'a> {
    spec: &'a ReplaySpec,
    sandbox: &'a SandboxSpec,
    purpose: Purpose,
    pending: &'a [PathBuf],
    scratch: PathBuf,
    replayer: Option<Replayer>,
    /// Handed from each replayer to the next.
    hurry: Hurry,
}

impl<'a> Session<'a> {
    /// It works in a folder of its own under `scratch`, and removes that when dropped.
    pub fn new(
        spec: &'a ReplaySpec,
        sandbox: &'a SandboxSpec,
        purpose: Purpose,
        tests: &'a [PathBuf],
        scratch: &Path,
    ) -> Result<Self, ReplayError> {
        if spec.mode == ReplayMode::KleeReplay && spec.klee_replay.is_none() {
            return Err(ReplayError::NoKleeReplay);
        }
        let own = std::fs::create_dir_all(scratch)
            .and_then(|()| tempfile::TempDir::with_prefix_in("replay-", scratch))
            .and_then(|folder| folder.keep().canonicalize());
        Ok(Self {
            spec,
            sandbox,
            purpose,
            pending: tests,
            scratch: own.map_err(ReplayError::at(scratch))?,
            replayer: None,
            hurry: Hurry::default(),
        })
    }

    /// The replay of the next test. Call it once for each.
    pub fn replay_next(&mut self) -> Result<Replay, ReplayError> {
        // A first failure may be the doing of an earlier test, or of someone outside. In a fresh
        // sandbox it can only be this test or the machine.
        let replay = match self.attempt() {
            Ok(Some(replay)) => replay,
            Ok(None) | Err(_) => self
                .attempt()?
                .unwrap_or(Replay::ended(Ending::KilledItsParent)),
        };
        self.pending = self.pending.get(1..).unwrap_or_default();
        Ok(replay)
    }

    /// `None` if the replayer was killed or frozen.
    fn attempt(&mut self) -> Result<Option<Replay>, ReplayError> {
        let mut replayer = match self.replayer.take() {
            Some(replayer) => replayer,
            None => self.start()?,
        };
        match replayer.next_message()? {
            Some(Message::Replayed(replay, hurry)) => {
                self.hurry = hurry;
                // A runaway may have filled the sandbox's /tmp.
                if !matches!(replay.ending, Ending::Stopped(_)) {
                    self.replayer = Some(replayer);
                }
                Ok(Some(*replay))
            }
            Some(Message::Failed(reason)) => Err(ReplayError::Replayer(reason)),
            Some(Message::Ready) | None => Ok(None),
        }
    }

    fn start(&self) -> Result<Replayer, ReplayError> {
        sandbox::remove_folder(&self.scratch)
            .and_then(|()| std::fs::create_dir(&self.scratch))
            .map_err(ReplayError::at(&self.scratch))?;
        let job = self.job()?;
        let (mut ours, theirs) = UnixStream::pair().map_err(SandboxError::from)?;
        let mut environment = sandbox::target_environment(&BTreeMap::new());
        // The replayer is to get the sandbox's private folder.
        environment.remove("TMPDIR");
        let kleetune = sandbox::own_executable().map_err(SandboxError::from)?;
        let launch = Launch {
            command: vec![kleetune.into(), REPLAYER_VERB.into()],
            environment,
            directory: self.scratch.clone(),
            writable: self.scratch.clone(),
            readable: job.readable(),
            output: theirs.into(),
        };
        let process = sandbox::spawn(self.sandbox, launch)?;

        // A crash is run twice.
        let patience = self.spec.timeout.saturating_mul(2).saturating_add(PATIENCE);
        ours.set_read_timeout(Some(patience))
            .and_then(|()| write_line(&mut ours, &job))
            .map_err(SandboxError::from)?;
        let mut replayer = Replayer {
            process,
            socket: BufReader::new(ours),
        };
        match replayer.next_message()? {
            Some(Message::Ready) => Ok(replayer),
            Some(Message::Failed(reason)) => Err(ReplayError::Replayer(reason)),
            _ => Err(ReplayError::Replayer("the replayer was killed".to_owned())),
        }
    }

    /// The links on a path may not exist inside the sandbox, so the job has none.
    fn job(&self) -> Result<Job, ReplayError> {
        let mut spec = self.spec.clone();
        for path in [&mut spec.binary, &mut spec.meter]
            .into_iter()
            .chain(&mut spec.files)
        {
            path.metadata().map_err(ReplayError::at(path))?;
            *path = in_real_folder(path);
        }
        if let Some(program) = spec.klee_replay.iter_mut().flatten().next() {
            let found = sandbox::find_program(&*program)
                .ok_or_else(|| SandboxError::NoSuchProgram(PathBuf::from(&*program)))?;
            *program = in_real_folder(&found).to_string_lossy().into_owned();
        }
        let real = |test: &PathBuf| test.canonicalize().unwrap_or_else(|_| test.clone());
        Ok(Job {
            spec,
            purpose: self.purpose,
            hurry: self.hurry,
            scratch: self.scratch.clone(),
            tests: self.pending.iter().map(real).collect(),
        })
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.replayer = None;
        let _ = sandbox::remove_folder(&self.scratch);
    }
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

impl Job {
    fn readable(&self) -> Vec<PathBuf> {
        let spec = &self.spec;
        let klee_replay = spec.klee_replay.iter().flatten().map(PathBuf::from);
        let libraries = spec.environment.get("LD_LIBRARY_PATH");
        // A whole folder of tests is one mount, but a lone test may have secrets for neighbours.
        let tests = match &self.tests[..] {
            [test] => vec![test.as_path()],
            tests => tests
                .iter()
                .filter_map(|test| test.parent())
                .unique()
                .collect(),
        };
        [&spec.binary, &spec.meter]
            .into_iter()
            .chain(&spec.files)
            .cloned()
            .chain(klee_replay.filter(|word| word.is_absolute()))
            .chain(libraries.into_iter().flat_map(env::split_paths))
            .chain(tests.into_iter().map(PathBuf::from))
            .collect()
    }
}

pub fn write_line(socket: &mut UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    socket.write_all(&line)
}

struct Replayer {
    process: Sandboxed,
    socket: BufReader<UnixStream>,
}

impl Replayer {
    /// `None` if it was killed or frozen.
    fn next_message(&mut self) -> Result<Option<Message>, ReplayError> {
        let mut line = String::new();
        match self.socket.read_line(&mut line) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(SandboxError::from(error).into()),
            Ok(_) if !line.ends_with('\n') => match self.process.kill()? {
                status if status.signal().is_some() => Ok(None),
                status => Err(ReplayError::Replayer(format!(
                    "the replayer ended with {status}"
                ))),
            },
            Ok(_) => serde_json::from_str(&line).map(Some).map_err(|_| {
                // Its standard error comes this way too, and a panic opens with an empty line.
                let _ = self.socket.read_line(&mut line);
                ReplayError::Replayer(line.trim().to_owned())
            }),
        }
    }
}
