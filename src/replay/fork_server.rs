//! The replayer's side of `preload/fork_server.c`.

use std::ffi::OsString;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::unistd::Pid;

use super::klee_replay::TargetCommand;
use super::run::{INSPECTION_INTERVAL, TargetRunner};
use super::{ReplayCap, ReplayEnding};
use crate::coverage::CounterLayout;
use crate::model::TestInput;
use crate::sandbox::{PreloadLibrary, processes};

const GREETING: u32 = 0x6b6c_6565;
const TIMED_OUT: i32 = -1;
const MOST_ARGUMENTS: usize = 128;
const MOST_ARGUMENT_BYTES: usize = 1 << 16;
/// Nobody reads the output during a run, so one that prints more waits until its time is over.
const OUTPUT_BYTES: i32 = 1 << 20;
/// How long the server may take beyond a run's own time.
const PATIENCE: Duration = Duration::from_secs(5);

/// A target that has been loaded, and forks a run for each input. Dropping it kills all its processes.
pub(super) struct ForkServer {
    requests: PipeWriter,
    replies: PipeReader,
    output: PipeReader,
    counts: Vec<u8>,
}

/// What a run does with its counters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CounterUse {
    Report,
    /// It starts each at its number, and writes the usual files.
    Number,
}

pub(super) struct ForkedRun {
    pub ending: ReplayEnding,
    /// Whether it has left processes behind, so that the server has to go.
    pub has_survivors: bool,
}

impl ForkServer {
    /// Runs will work in the folder `work` below `private`.
    pub fn start(
        target: &TargetCommand,
        library: &PreloadLibrary,
        layout: &CounterLayout,
        private: &Path,
    ) -> io::Result<Self> {
        let (their_requests, requests) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let (output, their_output) = io::pipe()?;
        fcntl(&output, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        // A user may have used up their share of large pipes.
        let _ = fcntl(&output, FcntlArg::F_SETPIPE_SZ(OUTPUT_BYTES));
        target
            .command(&vec![OsString::new(); MOST_ARGUMENTS])
            .env("LD_PRELOAD", library.path())
            .env("LD_BIND_NOW", "1")
            .env("KLEETUNE_FORK_SERVER", "1")
            .current_dir(private)
            .stdin(their_requests)
            .stdout(their_output)
            .stderr(their_replies)
            .process_group(0)
            .spawn()?;
        let mut server = Self {
            requests,
            replies,
            output,
            counts: Vec::new(),
        };
        if !server.has_reply(PATIENCE)? || server.words()? != [GREETING] {
            return Err(ErrorKind::InvalidData.into());
        }
        let spans = layout.spans.iter().flat_map(|&span| <[u64; 2]>::from(span));
        let plan = [
            layout.entry,
            layout.root.unwrap_or(0),
            layout.spans.len() as u64,
        ];
        let plan = plan.into_iter().chain(spans).flat_map(u64::to_ne_bytes);
        server.requests.write_all(&Vec::from_iter(plan))?;
        Ok(server)
    }

    /// Whether a run can be given this input: few enough arguments, and only plain files.
    pub fn takes(input: &TestInput) -> bool {
        let bytes: usize = input.arguments.iter().map(|word| word.len() + 1).sum();
        input.arguments.len() <= MOST_ARGUMENTS
            && bytes <= MOST_ARGUMENT_BYTES
            && input.stdout.is_none()
            && input.all_files().all(|file| file.is_regular())
    }

    /// Runs an input whose files are in place, under the caps of `runner`. After an error the server is of no more use.
    pub fn run(
        &mut self,
        input: &TestInput,
        limit: Duration,
        counters: CounterUse,
        runner: &TargetRunner,
    ) -> io::Result<ForkedRun> {
        let words = input.arguments.iter();
        let words = Vec::from_iter(words.flat_map(|word| [word.as_bytes(), b"\0"])).concat();
        let request = [
            limit.as_millis().try_into().unwrap_or(u32::MAX),
            input.stdin.is_some().into(),
            (counters == CounterUse::Number).into(),
            words.len() as u32,
        ];
        let request = request.map(u32::to_ne_bytes);
        self.requests
            .write_all(&[request.as_flattened(), &words].concat())?;

        let began = Instant::now();
        while !self.has_reply(INSPECTION_INTERVAL)? {
            if let Some(cap) = runner.exceeded_cap(&processes::descendants(Pid::this())) {
                return Ok(ForkedRun {
                    ending: ReplayEnding::Stopped(cap),
                    has_survivors: true,
                });
            }
            if began.elapsed() > limit + PATIENCE {
                return Err(ErrorKind::TimedOut.into());
            }
        }
        let [status, survivors, counts] = self.words()?;
        self.counts
            .resize(counts as usize * size_of::<[u32; 2]>(), 0);
        self.replies.read_exact(&mut self.counts)?;
        // A survivor could keep the pipe full, and the server goes with it anyway.
        let mut chunk = [0; 16 << 10];
        while survivors == 0
            && self
                .output
                .read(&mut chunk)
                .is_ok_and(|it| it == chunk.len())
        {}

        let ending = match status.cast_signed() {
            TIMED_OUT => ReplayEnding::Stopped(ReplayCap::Time),
            status => ReplayEnding::by_status(ExitStatus::from_raw(status)),
        };
        Ok(ForkedRun {
            ending,
            has_survivors: survivors != 0,
        })
    }

    /// The numbers and values of the counters that the last run raised.
    pub fn counts(&self) -> impl Iterator<Item = (u32, u32)> {
        let pairs = self.counts.as_chunks().0.as_chunks().0.iter();
        pairs.map(|&[counter, value]| (u32::from_ne_bytes(counter), u32::from_ne_bytes(value)))
    }

    fn has_reply(&self, within: Duration) -> io::Result<bool> {
        Ok(processes::wait_for_any([Some(self.replies.as_fd())], Some(within))? == [true])
    }

    fn words<const COUNT: usize>(&mut self) -> io::Result<[u32; COUNT]> {
        let mut words = [[0; 4]; COUNT];
        self.replies.read_exact(words.as_flattened_mut())?;
        Ok(words.map(u32::from_ne_bytes))
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        processes::kill_descendants();
    }
}
