//! A folder for each call of `sbatch`, made before the call so that no job is ever unaccounted for.
//!
//! ```text
//! jobs/NAME/job.sh   the script
//! jobs/NAME/3        a link to the trial's folder for the array's task 3, until the trial has ended
//! jobs/NAME/3.log    what that job printed
//! ```
//!
//! A job whose link is gone exits at once, so one that escapes `scancel` does no harm.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use jiff::Timestamp;

use crate::run::{RUN_VERB, RunFolder};
use crate::sandbox::remove_folder;

pub(super) const SCRIPT: &str = "job.sh";
/// In a trial's folder: the node that has started it.
const CLAIM: &str = "node";
const LOG_LINES: usize = 5;

/// One job of one submission.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct JobSlot {
    pub submission: String,
    pub index: usize,
}

#[derive(Clone)]
pub(super) struct Submissions(PathBuf);

impl Submissions {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn path(&self, submission: &str) -> PathBuf {
        self.0.join(submission)
    }

    /// Returns the new submission's name.
    pub fn create<'a>(
        &self,
        setup: &[String],
        trials: impl Iterator<Item = &'a RunFolder>,
    ) -> io::Result<String> {
        let name = Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f").to_string();
        let folder = self.path(&name);
        fs::create_dir_all(&self.0)?;
        fs::create_dir(&folder)?;
        fs::write(folder.join(SCRIPT), script(setup))?;
        for (index, trial) in trials.enumerate() {
            symlink(trial.path(), folder.join(index.to_string()))?;
        }
        Ok(name)
    }

    /// Every job whose trial has not ended.
    pub fn slots(&self) -> io::Result<Vec<(JobSlot, RunFolder)>> {
        let mut slots = Vec::new();
        for submission in names_in(&self.0)? {
            let folder = self.path(&submission);
            for name in names_in(&folder)? {
                if let Ok(index) = name.parse() {
                    let trial = RunFolder::new(fs::read_link(folder.join(name))?);
                    let submission = submission.clone();
                    slots.push((JobSlot { submission, index }, trial));
                }
            }
        }
        Ok(slots)
    }

    /// The end of what the job printed. A job that never got to see the folder has no log at all.
    pub fn log(&self, slot: &JobSlot) -> Option<String> {
        let folder = self.path(&slot.submission);
        revalidate(&folder);
        let bytes = fs::read(folder.join(format!("{}.log", slot.index))).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.lines().tail(LOG_LINES).join("\n"))
    }

    // What the next three fail to remove goes with a later `remove_all`.

    pub fn release(&self, slot: &JobSlot) {
        let _ = fs::remove_file(self.path(&slot.submission).join(slot.index.to_string()));
    }

    pub fn remove(&self, submission: &str) {
        let _ = remove_folder(&self.path(submission));
    }

    pub fn remove_all(&self) {
        let _ = remove_folder(&self.0);
    }
}

/// The node that has started the trial, and when.
pub(super) fn claim_of(trial: &RunFolder) -> Option<(String, Timestamp)> {
    let path = trial.path().join(CLAIM);
    let node = fs::read_to_string(&path)
        .ok()?
        .strip_suffix('\n')?
        .to_owned();
    let time = path.metadata().ok()?.modified().ok()?;
    Some((node, time.try_into().ok()?))
}

/// NFS remembers for up to a minute that a name was missing, unless its folder is opened.
pub(super) fn revalidate(folder: &Path) {
    drop(File::open(folder));
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    match fs::read_dir(folder) {
        Ok(entries) => entries
            .map_ok(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect(),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        Err(error) => Err(error),
    }
}

/// Its arguments are the executable and the submission's folder, so no path is part of its text.
fn script(setup: &[String]) -> String {
    // Most sites define `module` only in a login shell.
    let login = if setup.is_empty() { "" } else { " -l" };
    let setup = setup.iter().format_with("", |line, write| {
        write(&format_args!("{{ {line}\n}} || exit\n"))
    });
    format!(
        r#"#!/bin/bash{login}
kleetune_program=$1
kleetune_trial=$(readlink -ev -- "$2/${{SLURM_ARRAY_TASK_ID:-0}}") || exit
shift 2
{setup}# A requeued job must not share the folder with its first run, which may not be dead.
(set -C; echo "$SLURMD_NODENAME" > "$kleetune_trial/{CLAIM}") 2> /dev/null || exit 0
exec "$kleetune_program" {RUN_VERB} "$kleetune_trial"
"#
    )
}
