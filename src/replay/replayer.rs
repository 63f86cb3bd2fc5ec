//! The replayer: the process inside the sandbox that runs each test and reads its counters.
//!
//! The counters are read in here because they lie in the sandbox's private memory, and because a
//! target can leave anything in their place.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::files::OpenFiles;
use super::klee_replay::{self, TargetCommand};
use super::preload::BACKTRACE;
use super::prober::Prober;
use super::protocol::{ReplayJob, ReplayPurpose, ReplayerMessage, read_test, write_line};
use super::routes::RouteWatch;
use super::run::TargetRun;
use super::stage::{Stage, blame_test};
use super::test_file::{TestFileError, input_of};
use super::{Replay, ReplayEnding};
use crate::model::TestInput;
use crate::model::ktest::fits_klee_replay;
use crate::sandbox::{PreloadLibrary, remove_folder};

/// The hidden verb that runs [`run_replayer`].
pub const REPLAYER_VERB: &str = "replayer";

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
    let stage = Stage::new(&job)?;
    let replayer = Replayer {
        stage: &stage,
        backtrace: PreloadLibrary::holding(BACKTRACE)?,
        routes: (!job.routes.is_empty())
            .then(|| RouteWatch::new(&job.routes, &stage.private))
            .transpose()?,
    };
    let prober = (job.purpose == ReplayPurpose::Probe).then(|| Prober::new(&stage));
    let mut prober = prober.transpose()?;
    write_line(socket, &ReplayerMessage::Ready)?;
    while let Some((ktest, limit)) = read_test(&mut requests)? {
        let message = match &mut prober {
            Some(prober) => {
                let input = input_of(&ktest).map_err(io::Error::other)?;
                ReplayerMessage::Probed(prober.probe(&input, limit)?)
            }
            None => ReplayerMessage::Replayed(replayer.replay(&ktest, limit)?.into()),
        };
        write_line(socket, &message)?;
    }
    Ok(())
}

struct Replayer<'a> {
    stage: &'a Stage<'a>,
    backtrace: PreloadLibrary,
    routes: Option<RouteWatch>,
}

impl Replayer<'_> {
    fn replay(&self, ktest: &[u8], limit: Duration) -> io::Result<Replay> {
        let input = input_of(ktest);
        let mut target = self.stage.target.clone();
        self.routes.iter().for_each(|it| it.attach_to(&mut target));
        let run = self.run(ktest, &input, target, limit)?;

        let last_line = run.last_line();
        let mut replay = Replay {
            last_line,
            steps: self
                .routes
                .as_ref()
                .map(RouteWatch::take_steps)
                .unwrap_or_default(),
            ..Replay::ended(run.ending)
        };
        if self.stage.job.purpose == ReplayPurpose::CrossCheck {
            replay.by_gcov = self
                .stage
                .meter
                .collect_with_gcov(&self.stage.counters)
                .or_else(blame_test)?;
        }
        replay.counters = self.stage.collect()?;
        match (self.stage.job.purpose, &replay.ending) {
            (ReplayPurpose::Show, _) => replay.output = run.output,
            (ReplayPurpose::Measure, &ReplayEnding::Crashed(signal)) => {
                match self.trace(ktest, &input, limit)?.split_first() {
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
        limit: Duration,
    ) -> io::Result<TargetRun> {
        match (&self.stage.job.spec.klee_replay, input) {
            // klee-replay would run it without the parts that only kleetune reads.
            (_, Ok(input)) if !fits_klee_replay(input) => {
                self.stage.run_directly(input, target, limit)
            }
            (Some(words), input) => {
                self.hand_over(words, ktest, input.as_ref().ok(), &target, limit)
            }
            (None, Ok(input)) => self.stage.run_directly(input, target, limit),
            (None, Err(reason)) => Ok(TargetRun::refused(reason)),
        }
    }

    /// `input` is absent if the test is in a format that only this klee-replay may know.
    fn hand_over(
        &self,
        words: &[String],
        ktest: &[u8],
        input: Option<&TestInput>,
        target: &TargetCommand,
        limit: Duration,
    ) -> io::Result<TargetRun> {
        let ReplayJob { scratch, .. } = self.stage.job;
        let attempt = || {
            let (folder, mut target) = (self.stage.fresh_folder()?, target.clone());
            if let Some(input) = input {
                self.stage.offer_harness_objects(input, &mut target)?;
            }
            let test = self.stage.private.join("test.ktest");
            fs::write(&test, ktest)?;
            let mut command = klee_replay::command(words, &target, &test, scratch)?;
            klee_replay::end_devices_in_time(&mut command, input, limit);
            command.current_dir(folder);
            self.stage.runner.run(command, OpenFiles::default(), limit)
        };
        let mut run = attempt()?;
        // Its alarm rings before our time-out only if the run was frozen or slowed down.
        if klee_replay::alarm_rang(&run) {
            remove_folder(&self.stage.counters)?;
            run = attempt()?;
        }
        run.ending = klee_replay::ending_of(&run)?;
        Ok(run)
    }

    /// Runs a crashing test again, and returns the words that `preload/backtrace.c` wrote.
    fn trace(
        &self,
        ktest: &[u8],
        input: &Result<TestInput, TestFileError>,
        limit: Duration,
    ) -> io::Result<Vec<u64>> {
        let path = self.stage.private.join("backtrace");
        let mut target = self.stage.target.clone();
        target
            .environment
            .insert("KLEETUNE_BACKTRACE".into(), path.display().to_string());
        target.preload(&self.backtrace);

        self.run(ktest, input, target, limit)?;
        // If it did not crash this time, its counters must not pass for the next test's.
        remove_folder(&self.stage.counters)?;
        let bytes = fs::read(path).unwrap_or_default();
        let (words, _) = bytes.as_chunks();
        Ok(words.iter().copied().map(u64::from_ne_bytes).collect())
    }
}
