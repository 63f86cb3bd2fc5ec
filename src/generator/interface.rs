//! What a run asks of its generator, and what it provides.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use super::{Interruption, StopRequests};
use crate::model::reach::ReachFinding;
use crate::model::{BugReport, EngineStats, MutationStats, Outcome, RunningExecutable, TimeSplit};
use crate::replay::ReplaySpec;
use crate::sandbox::SandboxSpec;

/// A source of tests. It measures nothing, and leaves no process behind.
pub trait Generator {
    /// Writes tests into the folder for them, which exists afterwards however the generator ended.
    fn generate(&self, surroundings: &Surroundings) -> Result<Generated, Interruption>;

    /// Accounts for the tests of an earlier process, whose whole job was killed for memory `after`
    /// this long. A generator that is cheap to run just starts again.
    fn salvage(
        &self,
        surroundings: &Surroundings,
        _after: Duration,
    ) -> Result<Generated, Interruption> {
        self.generate(surroundings)
    }

    /// Whether it explores a target that behaves otherwise than the real one, so that a fault which
    /// it reports counts only if the replay shows it.
    fn alters_target(&self) -> bool {
        false
    }

    /// The longest that [`Self::generate`] can take.
    fn time_limit(&self) -> Duration;

    /// The most resident memory that it can use, in bytes.
    fn memory_limit(&self) -> u64;
}

/// What is the same for every generator of a campaign.
pub struct Surroundings<'a> {
    pub folders: GeneratorFolders,
    /// The target, and the world that its replays will have.
    pub target: &'a ReplaySpec,
    /// The target's own source files, by the names that reports should use.
    pub sources: &'a [Arc<str>],
    pub sandbox: &'a SandboxSpec,
    /// To be checked several times a second.
    pub stop: &'a StopRequests,
}

/// A generator's part of a run's folder. None of it exists at first.
pub struct GeneratorFolders {
    /// The only place where the programs that it starts may write.
    pub writable: PathBuf,
    /// Where the tests go, below `writable`.
    pub tests: PathBuf,
    /// The working folder of those programs, below `writable`.
    pub working: PathBuf,
    /// The file for what they printed, out of their reach.
    pub log: PathBuf,
}

impl GeneratorFolders {
    /// Notes the present as the file system has it, whose clock may not be this machine's.
    pub fn mark_start(&self) -> io::Result<()> {
        fs::write(self.start_mark(), "\n")
    }

    /// The moment that was last marked.
    pub fn start(&self) -> io::Result<SystemTime> {
        self.start_mark().metadata()?.modified()
    }

    fn start_mark(&self) -> PathBuf {
        self.log.with_file_name("started")
    }
}

impl Surroundings<'_> {
    /// A free path that ends in the target's name, for a tool that names a program by its path.
    pub(super) fn named_program(&self) -> PathBuf {
        let name = self.target.world.name_of(&self.target.binary);
        self.folders.writable.join("bin").join(name)
    }
}

/// How a generator ended, when nothing but its own spec brought it to that end.
pub struct Generated {
    pub outcome: Outcome,
    /// The command line that wrote the tests.
    pub command: Vec<String>,
    pub times: TimeSplit,
    pub log_tail: String,
    pub stats: Option<EngineStats>,
    pub mutation: Option<MutationStats>,
    pub reach: Option<ReachFinding>,
    pub klee: Option<RunningExecutable>,
    /// The faults that it saw in the target, by the file name of the test that shows each.
    pub reports: BTreeMap<String, BugReport>,
}

impl Generated {
    /// Of a generator that has run no KLEE.
    pub(super) fn plain(outcome: Outcome, times: TimeSplit) -> Self {
        Self {
            outcome,
            command: Vec::new(),
            times,
            log_tail: String::new(),
            stats: None,
            mutation: None,
            reach: None,
            klee: None,
            reports: BTreeMap::new(),
        }
    }
}
