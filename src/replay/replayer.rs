//! The replayer: the process inside the sandbox that runs each test and reads its counters.
//!
//! The counters are read in here because they lie in the sandbox's private memory, and because a
//! target can leave anything in their place.

use std::cell::Cell;
use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::files::{self, Streams};
use super::hurry::Hurry;
use super::inputs::{FileKind, Inputs};
use super::klee_replay::{self, Target};
use super::preload::Library;
use super::run::{self, Run, Runner};
use super::session::{Job, Message, Purpose, write_line};
use super::{Counters, Ending, Replay};
use crate::coverage::{CounterError, Meter};
use crate::model::ReplayMode;
use crate::model::ktest::{self, KTest};
use crate::sandbox::{free_disk_bytes, remove_folder, target_environment};

/// The hidden verb that runs [`run_replayer`].
pub const REPLAYER_VERB: &str = "replayer";

/// With less room than this, missing counters are blamed on the disk and not on the test.
const LEAST_FREE_BYTES: u64 = 8 << 20;
/// A sanitizer must accept the preloaded library, and its findings must look like crashes.
const ASAN_OPTIONS: &str = "verify_asan_link_order=0:detect_leaks=0:abort_on_error=1";

/// Does the job that arrives on standard output, which is a socket.
pub fn run_replayer() -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    serve(&mut socket).or_else(|error| write_line(&mut socket, &Message::Failed(error.to_string())))
}

fn serve(socket: &mut UnixStream) -> io::Result<()> {
    let mut line = String::new();
    BufReader::new(&*socket).read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    let replayer = Replayer::new(&job)?;
    write_line(socket, &Message::Ready)?;
    for test in &job.tests {
        let replay = replayer.replay(test)?.into();
        write_line(socket, &Message::Replayed(replay, replayer.hurry.get()))?;
    }
    Ok(())
}

struct Replayer<'a> {
    job: &'a Job,
    meter: Meter,
    runner: Runner,
    target: Target,
    /// Emptied before each run, but for `counters`.
    private: PathBuf,
    counters: PathBuf,
    hurry: Cell<Hurry>,
    backtrace: Library,
    _fixtures: Library,
}

impl<'a> Replayer<'a> {
    fn new(job: &'a Job) -> io::Result<Self> {
        let meter = Meter::load(&job.spec.meter).map_err(io::Error::other)?;
        let private = env::temp_dir();
        let counters = private.join("counters");
        let fixtures = Library::fixtures()?;

        let mut environment = target_environment(&job.spec.environment);
        environment
            .entry("LD_PRELOAD".into())
            .or_insert(fixtures.path());
        environment
            .entry("ASAN_OPTIONS".into())
            .or_insert(ASAN_OPTIONS.into());
        for (name, value) in meter.environment(&counters) {
            environment.insert(name.display().to_string(), value.display().to_string());
        }
        run::check_size(&job.spec.files)?;
        Ok(Self {
            job,
            meter,
            runner: Runner::new(&private)?,
            hurry: Cell::new(job.hurry),
            target: Target {
                binary: job.spec.binary.clone(),
                environment,
                files: job.spec.files.clone(),
            },
            private,
            counters,
            backtrace: Library::backtrace()?,
            _fixtures: fixtures,
        })
    }

    fn replay(&self, test: &Path) -> io::Result<Replay> {
        let inputs = ktest::read(test)
            .and_then(|bytes| KTest::parse(&bytes))
            .map_err(|error| error.to_string())
            .and_then(|test| Inputs::of(test).map_err(|error| error.to_string()));
        let (run, approximated) = self.run(test, &inputs, self.target.clone())?;

        let mut replay = Replay::ended(run.ending);
        replay.approximated = approximated;
        if self.job.purpose == Purpose::CrossCheck {
            replay.by_gcov = self
                .meter
                .collect_with_gcov(&self.counters)
                .or_else(blame_test)?;
        }
        replay.counters = self.collect()?;
        match (self.job.purpose, &replay.ending) {
            (Purpose::Show, _) => replay.output = run.output,
            (Purpose::Measure, &Ending::Crashed(signal)) => {
                match self.trace(test, &inputs)?.split_first() {
                    Some((0, stack)) => replay.stack = stack.to_vec(),
                    // `kill -SEGV 0` is doing its job.
                    Some(_) => replay.ending = Ending::Signalled(signal),
                    None => {}
                }
            }
            _ => {}
        }
        Ok(replay)
    }

    /// The run, and whether it was only an approximation of the test.
    fn run(
        &self,
        test: &Path,
        inputs: &Result<Inputs, String>,
        target: Target,
    ) -> io::Result<(Run, bool)> {
        use FileKind::{Directory, Pipe, Terminal};
        let always = self.job.spec.mode == ReplayMode::KleeReplay;
        let special = inputs
            .as_ref()
            .is_ok_and(|it| it.has_any(&[Terminal, Pipe, Directory]));
        if let Some(klee_replay) = &self.job.spec.klee_replay
            && (always || special)
        {
            if !always && !self.hurry.get().may_hand_over() {
                let run = Run {
                    ending: Ending::PassedOver,
                    output: Vec::new(),
                };
                return Ok((run, false));
            }
            let began = Instant::now();
            let run = self.hand_over(klee_replay, test, inputs, target.clone())?;
            self.note(|hurry| hurry.after_hand_over(began.elapsed()));
            if always || !matches!(run.ending, Ending::NotRun(_)) {
                return Ok((run, false));
            }
        }
        Ok(match inputs {
            Ok(inputs) => (
                self.run_directly(inputs, target)?,
                inputs.has_any(&[Terminal, Pipe]),
            ),
            Err(reason) => (Run::refused(reason), false),
        })
    }

    fn note(&self, change: impl FnOnce(Hurry) -> Hurry) {
        if self.job.spec.hurried {
            self.hurry.update(change);
        }
    }

    fn run_directly(&self, inputs: &Inputs, mut target: Target) -> io::Result<Run> {
        let folder = self.fresh_folder()?;
        self.offer_harness_objects(inputs, &mut target)?;
        let streams = files::create(inputs, &folder)?;
        target.add_files(&folder)?;
        let shown = streams
            .stdout
            .as_ref()
            .filter(|_| self.job.purpose == Purpose::Show);
        let shown = shown.map(File::try_clone).transpose()?;

        let mut command = target.command(&inputs.arguments);
        command.current_dir(folder);
        let (began, cap) = (Instant::now(), self.hurry.get().cap(self.job.spec.timeout));
        let mut run = self.runner.run(command, streams, cap)?;
        self.note(|hurry| hurry.after_direct(began.elapsed(), &run.ending));
        if let Some(mut stdout) = shown {
            // Past what the target wrote lie the file's symbolic bytes.
            let written = stdout.stream_position()?;
            let start = stdout.seek(io::SeekFrom::Start(
                written.saturating_sub(run::KEPT_OUTPUT_BYTES as u64),
            ))?;
            stdout.take(written - start).read_to_end(&mut run.output)?;
        }
        Ok(run)
    }

    fn hand_over(
        &self,
        words: &[String],
        test: &Path,
        inputs: &Result<Inputs, String>,
        mut target: Target,
    ) -> io::Result<Run> {
        let folder = self.fresh_folder()?;
        if let Ok(inputs) = inputs {
            self.offer_harness_objects(inputs, &mut target)?;
        }
        let Job { spec, scratch, .. } = self.job;
        let mut command = klee_replay::command(words, &target, test, spec.timeout, scratch)?;
        command.current_dir(folder);
        let mut run = self.runner.run(command, Streams::default(), spec.timeout)?;
        run.ending = klee_replay::ending_of(&run)?;
        Ok(run)
    }

    /// libkleeRuntest starts at the first object, so it gets a test without the POSIX runtime's.
    fn offer_harness_objects(&self, inputs: &Inputs, target: &mut Target) -> io::Result<()> {
        if inputs.harness.is_empty() {
            return Ok(());
        }
        let path = self.private.join("harness.ktest");
        let test = KTest {
            arguments: vec![b"harness".into()],
            objects: inputs.harness.clone(),
        };
        target
            .environment
            .insert("KTEST_FILE".into(), path.display().to_string());
        fs::write(path, test.to_bytes())
    }

    /// Runs a crashing test again, and returns the words that `preload/backtrace.c` wrote.
    fn trace(&self, test: &Path, inputs: &Result<Inputs, String>) -> io::Result<Vec<u64>> {
        let path = self.private.join("backtrace");
        let mut target = self.target.clone();
        target
            .environment
            .insert("KLEETUNE_BACKTRACE".into(), path.display().to_string());
        let preloaded = target.environment.entry("LD_PRELOAD".into()).or_default();
        *preloaded = format!("{} {preloaded}", self.backtrace.path());

        self.run(test, inputs, target)?;
        // If it did not crash this time, its counters must not pass for the next test's.
        remove_folder(&self.counters)?;
        let bytes = fs::read(path).unwrap_or_default();
        let (words, _) = bytes.as_chunks();
        Ok(words.iter().copied().map(u64::from_ne_bytes).collect())
    }

    fn collect(&self) -> io::Result<Counters> {
        let counters = match self.meter.collect(&self.counters) {
            Ok(Some(branches)) => return Ok(Counters::Read(branches)),
            Ok(None) => Counters::Missing,
            Err(error) => {
                let reason = error.to_string();
                blame_test::<()>(error)?;
                Counters::Corrupt(reason)
            }
        };
        // The test may have locked the folder, or filled the disk itself.
        remove_folder(&self.counters)?;
        self.fresh_folder()?;
        if free_disk_bytes(&self.private).is_some_and(|free| free < LEAST_FREE_BYTES) {
            let message = format!("{} has no room for counters", self.private.display());
            return Err(io::Error::new(io::ErrorKind::StorageFull, message));
        }
        Ok(counters)
    }

    /// An empty working folder, with nothing of the last test around it.
    fn fresh_folder(&self) -> io::Result<PathBuf> {
        for entry in self.private.read_dir()? {
            let path = entry?.path();
            if path != self.counters {
                remove_folder(&path)?;
            }
        }
        let folder = self.private.join("work");
        fs::create_dir(&folder)?;
        Ok(folder)
    }
}

/// Nothing, if a test could have caused `error`. A gcov that will not run is the machine's fault.
fn blame_test<T>(error: CounterError) -> io::Result<Option<T>> {
    match error {
        CounterError::Io { .. } | CounterError::Invalid { .. } | CounterError::Incomplete(_) => {
            Ok(None)
        }
        _ => Err(io::Error::other(error)),
    }
}
