//! A run's folder: all that passes between the daemon and the run's process.
//!
//! ```text
//! spec.json     what to run
//! node          on a cluster, the node whose job has taken the run
//! seed.ktest    the test to start from, if any
//! seeds         the tests that mutation starts from, or that a search looks in
//! klee.log       the start and the end of what the generator printed
//! klee/         the only place where the generator may write
//!   out/        its tests
//!   work/       its working folder
//! killed.json   how long it had run when its job was killed for memory
//! replay/       the only place where the replays may write
//! result.json   appears, whole, when the run is over
//! ```

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::RunSpec;
use crate::generator::GeneratorFolders;
use crate::model::RunEnd;
use crate::sandbox::remove_folder;

/// The hidden verb that carries out a run of any kind. Jobs in a queue name it, so it never changes.
pub const RUN_VERB: &str = "run-trial";

/// The folder of one attempt at a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// Names a folder by its absolute path, and touches nothing.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder anew, with nothing of an earlier attempt in it, and writes the spec.
    pub fn create(&self, spec: &RunSpec) -> io::Result<()> {
        self.remove()?;
        fs::create_dir_all(&self.0)?;
        fs::write(self.spec_path(), serde_json::to_vec_pretty(spec)?)
    }

    /// Where the seed's bytes go, after [`Self::create`].
    pub fn seed_path(&self) -> PathBuf {
        self.0.join("seed.ktest")
    }

    /// The same for a run that has many.
    pub fn seeds_path(&self) -> PathBuf {
        self.0.join("seeds")
    }

    /// The arguments that make the `kleetune` executable carry out this run.
    pub fn arguments(&self) -> [OsString; 2] {
        [RUN_VERB.into(), self.0.clone().into()]
    }

    /// How the run ended, or `None` while it runs and after its process was killed.
    pub fn read_end(&self) -> io::Result<Option<RunEnd>> {
        match fs::read(self.result_path()) {
            Ok(bytes) => Ok(Some(serde_json::from_slice(&bytes)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Deletes the folder, if it is there, whatever modes the target gave to its files.
    pub fn remove(&self) -> io::Result<()> {
        remove_folder(&self.0)
    }

    /// Has the next process only measure the tests that are there.
    pub fn mark_out_of_memory(&self, after: Duration) -> io::Result<()> {
        fs::write(self.killed_path(), serde_json::to_vec(&after)?)
    }

    pub fn out_of_memory_after(&self) -> Option<Duration> {
        serde_json::from_slice(&fs::read(self.killed_path()).ok()?).ok()
    }

    pub(super) fn read_spec(&self) -> io::Result<RunSpec> {
        Ok(serde_json::from_slice(&fs::read(self.spec_path())?)?)
    }

    /// Publishes the end so that a reader sees all of it or none, after a power cut too.
    pub(super) fn write_end(&self, end: &RunEnd) -> io::Result<()> {
        let draft = self.0.join("result.json.part");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec(end)?)?;
        file.sync_all()?;
        fs::rename(draft, self.result_path())?;
        File::open(&self.0)?.sync_all()
    }

    pub fn generator_folders(&self) -> GeneratorFolders {
        let writable = self.0.join("klee");
        GeneratorFolders {
            tests: writable.join("out"),
            working: writable.join("work"),
            log: self.0.join("klee.log"),
            writable,
        }
    }

    pub(super) fn replay_dir(&self) -> PathBuf {
        self.0.join("replay")
    }

    fn killed_path(&self) -> PathBuf {
        self.0.join("killed.json")
    }

    fn spec_path(&self) -> PathBuf {
        self.0.join("spec.json")
    }

    fn result_path(&self) -> PathBuf {
        self.0.join("result.json")
    }
}
