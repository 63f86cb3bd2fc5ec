//! The replayer: the process inside the sandbox that runs each test and reads its counters.
//!
//! The counters are read in here because they lie in the sandbox's private memory, and because a
//! target can leave anything in their place.

use std::env;
use std::fs::{self, File};
use std::io::ErrorKind::{AlreadyExists, NotADirectory};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use super::files::{self, OpenFiles};
use super::harness::harness_ktest;
use super::klee_replay::{self, TargetCommand};
use super::preload::{BACKTRACE, FIXTURES};
use super::protocol::{ReplayJob, ReplayPurpose, ReplayerMessage, read_test, write_line};
use super::run::{self, TargetRun, TargetRunner};
use super::test_file::{TestFileError, input_of};
use super::{Replay, ReplayCounters, ReplayEnding};
use crate::coverage::{CounterError, Meter};
use crate::model::TestInput;
use crate::model::ktest::fits_klee_replay;
use crate::sandbox::{PreloadLibrary, free_disk_bytes, furnish, remove_folder, target_environment};

/// The hidden verb that runs [`run_replayer`].
pub const REPLAYER_VERB: &str = "replayer";

/// With less room than this, missing counters are blamed on the disk and not on the test.
const LEAST_FREE_BYTES: u64 = 8 << 20;
/// A sanitizer must accept the preloaded library, and its findings must look like crashes.
pub const ASAN_OPTIONS: &str = "verify_asan_link_order=0:detect_leaks=0:abort_on_error=1";

/// Does the job that arrives on standard output, which is a socket.
pub fn run_replayer() -> io::Result<()> {
    let socket = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    serve(&socket).or_else(|error| write_line(&socket, &ReplayerMessage::Failed(error.to_string())))
}

fn serve(socket: &UnixStream) -> io::Result<()> {
    let mut line = String::new();
    let mut requests = BufReader::new(socket);
    requests.read_line(&mut line)?;
    let job: ReplayJob = serde_json::from_str(&line)?;
    let replayer = Replayer::new(&job)?;
    write_line(socket, &ReplayerMessage::Ready)?;
    while let Some(ktest) = read_test(&mut requests)? {
        let replay = replayer.replay(&ktest)?.into();
        write_line(socket, &ReplayerMessage::Replayed(replay))?;
    }
    Ok(())
}

struct Replayer<'a> {
    job: &'a ReplayJob,
    meter: Meter,
    runner: TargetRunner,
    target: TargetCommand,
    /// Emptied before each run, but for `counters`.
    private: PathBuf,
    counters: PathBuf,
    backtrace: PreloadLibrary,
    _fixtures: PreloadLibrary,
}

impl<'a> Replayer<'a> {
    fn new(job: &'a ReplayJob) -> io::Result<Self> {
        let meter = Meter::load(&job.spec.meter).map_err(io::Error::other)?;
        let private = env::temp_dir();
        let counters = private.join("counters");
        let fixtures = PreloadLibrary::holding(FIXTURES)?;

        let mut environment = target_environment(&job.spec.world);
        environment
            .entry("LD_PRELOAD".into())
            .or_insert(fixtures.path());
        environment
            .entry("ASAN_OPTIONS".into())
            .or_insert(ASAN_OPTIONS.into());
        for (name, value) in meter.environment(&counters) {
            environment.insert(name.display().to_string(), value.display().to_string());
        }
        Ok(Self {
            job,
            meter,
            runner: TargetRunner::new(&private)?,
            target: TargetCommand {
                binary: job.spec.binary.clone(),
                environment,
                world: job.spec.world.clone(),
            },
            private,
            counters,
            backtrace: PreloadLibrary::holding(BACKTRACE)?,
            _fixtures: fixtures,
        })
    }

    fn replay(&self, ktest: &[u8]) -> io::Result<Replay> {
        let input = input_of(ktest);
        let run = self.run(ktest, &input, self.target.clone())?;

        let last_line = run.last_line();
        let mut replay = Replay {
            last_line,
            ..Replay::ended(run.ending)
        };
        if self.job.purpose == ReplayPurpose::CrossCheck {
            replay.by_gcov = self
                .meter
                .collect_with_gcov(&self.counters)
                .or_else(blame_test)?;
        }
        replay.counters = self.collect()?;
        match (self.job.purpose, &replay.ending) {
            (ReplayPurpose::Show, _) => replay.output = run.output,
            (ReplayPurpose::Measure, &ReplayEnding::Crashed(signal)) => {
                match self.trace(ktest, &input)?.split_first() {
                    Some((0, stack)) => replay.stack = stack.to_vec(),
                    // `kill -SEGV 0` is doing its job.
                    Some(_) => replay.ending = ReplayEnding::Signalled(signal),
                    None => {}
                }
            }
            _ => {}
        }
        Ok(replay)
    }

    fn run(
        &self,
        ktest: &[u8],
        input: &Result<TestInput, TestFileError>,
        target: TargetCommand,
    ) -> io::Result<TargetRun> {
        match (&self.job.spec.klee_replay, input) {
            // klee-replay would run it without the parts that only kleetune reads.
            (_, Ok(input)) if !fits_klee_replay(input) => self.run_directly(input, target),
            (Some(words), input) => self.hand_over(words, ktest, input.as_ref().ok(), &target),
            (None, Ok(input)) => self.run_directly(input, target),
            (None, Err(reason)) => Ok(TargetRun::refused(reason)),
        }
    }

    fn run_directly(&self, input: &TestInput, mut target: TargetCommand) -> io::Result<TargetRun> {
        let folder = self.fresh_folder()?;
        self.offer_harness_objects(input, &mut target)?;
        let files = match files::create(input, &folder) {
            Err(error) if matches!(error.kind(), AlreadyExists | NotADirectory) => {
                return Ok(TargetRun::refused(
                    "one of its files has a name that a replay needs, such as fd0",
                ));
            }
            files => files?,
        };
        furnish(&target.world, &folder)?;
        let is_shown = |stdout: &&File| {
            self.job.purpose == ReplayPurpose::Show
                && stdout.metadata().is_ok_and(|it| it.is_file())
        };
        let shown = files
            .stdout
            .as_ref()
            .filter(is_shown)
            .map(File::try_clone)
            .transpose()?;

        let mut command = target.command(&input.arguments);
        command.current_dir(folder);
        let mut run = self.runner.run(command, files, self.job.spec.timeout)?;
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

    /// `input` is absent if the test is in a format that only this klee-replay may know.
    fn hand_over(
        &self,
        words: &[String],
        ktest: &[u8],
        input: Option<&TestInput>,
        target: &TargetCommand,
    ) -> io::Result<TargetRun> {
        let ReplayJob { spec, scratch, .. } = self.job;
        let attempt = || {
            let (folder, mut target) = (self.fresh_folder()?, target.clone());
            if let Some(input) = input {
                self.offer_harness_objects(input, &mut target)?;
            }
            let test = self.private.join("test.ktest");
            fs::write(&test, ktest)?;
            let mut command = klee_replay::command(words, &target, &test, scratch)?;
            klee_replay::end_devices_in_time(&mut command, input, spec.timeout);
            command.current_dir(folder);
            self.runner.run(command, OpenFiles::default(), spec.timeout)
        };
        let mut run = attempt()?;
        // Its alarm rings before our time-out only if the run was frozen or slowed down.
        if klee_replay::alarm_rang(&run) {
            remove_folder(&self.counters)?;
            run = attempt()?;
        }
        run.ending = klee_replay::ending_of(&run)?;
        Ok(run)
    }

    fn offer_harness_objects(
        &self,
        input: &TestInput,
        target: &mut TargetCommand,
    ) -> io::Result<()> {
        let Some(ktest) = harness_ktest(input) else {
            return Ok(());
        };
        let path = self.private.join("harness.ktest");
        target
            .environment
            .insert("KTEST_FILE".into(), path.display().to_string());
        fs::write(path, ktest)
    }

    /// Runs a crashing test again, and returns the words that `preload/backtrace.c` wrote.
    fn trace(
        &self,
        ktest: &[u8],
        input: &Result<TestInput, TestFileError>,
    ) -> io::Result<Vec<u64>> {
        let path = self.private.join("backtrace");
        let mut target = self.target.clone();
        target
            .environment
            .insert("KLEETUNE_BACKTRACE".into(), path.display().to_string());
        let preloaded = target.environment.entry("LD_PRELOAD".into()).or_default();
        *preloaded = format!("{} {preloaded}", self.backtrace.path());

        self.run(ktest, input, target)?;
        // If it did not crash this time, its counters must not pass for the next test's.
        remove_folder(&self.counters)?;
        let bytes = fs::read(path).unwrap_or_default();
        let (words, _) = bytes.as_chunks();
        Ok(words.iter().copied().map(u64::from_ne_bytes).collect())
    }

    fn collect(&self) -> io::Result<ReplayCounters> {
        let counters = match self.meter.collect(&self.counters) {
            Ok(Some(branches)) => return Ok(ReplayCounters::Read(branches)),
            Ok(None) => ReplayCounters::Missing,
            Err(error) => {
                let reason = error.to_string();
                blame_test::<()>(error)?;
                ReplayCounters::Corrupt(reason)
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
