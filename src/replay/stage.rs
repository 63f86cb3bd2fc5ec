//! The replayer's private folder, where it sets out a test's files, runs the target and finds the counters.

use std::env;
use std::fs::{self, File};
use std::io::ErrorKind::{AlreadyExists, NotADirectory};
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::time::Duration;

use super::ReplayCounters;
use super::files::{self, OpenFiles};
use super::harness::harness_ktest;
use super::klee_replay::TargetCommand;
use super::preload::FIXTURES;
use super::protocol::{ReplayJob, ReplayPurpose};
use super::run::{self, TargetRun, TargetRunner};
use crate::coverage::{CounterError, Meter};
use crate::model::TestInput;
use crate::sandbox::{PreloadLibrary, free_disk_bytes, furnish, remove_folder, target_environment};

/// With less room than this, missing counters are blamed on the disk and not on the test.
const LEAST_FREE_BYTES: u64 = 8 << 20;
/// A sanitizer must accept the preloaded library, and its findings must look like crashes.
pub const ASAN_OPTIONS: &str = "verify_asan_link_order=0:detect_leaks=0:abort_on_error=1";
/// The names of the target's working folder, which the fork server knows too, and of a harness's objects.
const WORK: &str = "work";
const HARNESS_FILE: &str = "harness.ktest";

pub(super) struct Stage<'a> {
    pub job: &'a ReplayJob,
    pub meter: Meter,
    pub runner: TargetRunner,
    pub target: TargetCommand,
    /// Emptied before each run, but for `counters`.
    pub private: PathBuf,
    pub counters: PathBuf,
    _fixtures: PreloadLibrary,
}

impl<'a> Stage<'a> {
    pub fn new(job: &'a ReplayJob) -> io::Result<Self> {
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
            _fixtures: fixtures,
        })
    }

    /// Makes the working folder anew, with the files of the input and of the world.
    pub fn set<'b>(&self, input: &'b TestInput) -> io::Result<OpenFiles<'b>> {
        let folder = self.fresh_folder()?;
        self.write_harness_file(input)?;
        let files = files::create(input, &folder)?;
        furnish(&self.target.world, &folder)?;
        Ok(files)
    }

    /// For a target that is run by other means than [`Self::run_directly`].
    pub fn offer_harness_objects(
        &self,
        input: &TestInput,
        target: &mut TargetCommand,
    ) -> io::Result<()> {
        if !input.objects.is_empty() {
            self.name_harness_file(target);
        }
        self.write_harness_file(input)
    }

    pub fn name_harness_file(&self, target: &mut TargetCommand) {
        let path = self.private.join(HARNESS_FILE).display().to_string();
        target.environment.insert("KTEST_FILE".into(), path);
    }

    fn write_harness_file(&self, input: &TestInput) -> io::Result<()> {
        harness_ktest(input).map_or(Ok(()), |it| fs::write(self.private.join(HARNESS_FILE), it))
    }

    pub fn run_directly(
        &self,
        input: &TestInput,
        mut target: TargetCommand,
        limit: Duration,
    ) -> io::Result<TargetRun> {
        if !input.objects.is_empty() {
            self.name_harness_file(&mut target);
        }
        let files = match self.set(input) {
            Err(error) if matches!(error.kind(), AlreadyExists | NotADirectory) => {
                return Ok(TargetRun::refused(
                    "one of its files has a name that a replay needs, such as fd0",
                ));
            }
            files => files?,
        };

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
        command.current_dir(self.private.join(WORK));
        let mut run = self.runner.run(command, files, limit)?;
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

    pub fn collect(&self) -> io::Result<ReplayCounters> {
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
    pub fn fresh_folder(&self) -> io::Result<PathBuf> {
        for entry in self.private.read_dir()? {
            let path = entry?.path();
            if path != self.counters {
                remove_folder(&path)?;
            }
        }
        let folder = self.private.join(WORK);
        fs::create_dir(&folder)?;
        Ok(folder)
    }
}

/// Nothing, if a test could have caused `error`. A gcov that will not run is the machine's fault.
pub(super) fn blame_test<T>(error: CounterError) -> io::Result<Option<T>> {
    match error {
        CounterError::Io { .. } | CounterError::Invalid { .. } | CounterError::Incomplete(_) => {
            Ok(None)
        }
        _ => Err(io::Error::other(error)),
    }
}
