//! What to confine, and how.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::Protection;

/// The protection around KLEE and the replays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SandboxSpec {
    pub protection: Protection,
    /// Files and folders that the target must not read, besides the dot-entries of the user's
    /// home. The trial's own folder may lie in one.
    pub hidden: Vec<PathBuf>,
}

/// A program to run, and what it may touch.
#[derive(Debug)]
pub struct Launch {
    /// The program, looked up on this process's `PATH`, and its arguments.
    pub command: Vec<OsString>,
    /// All of its variables. Unless they set `TMPDIR`, it names a private folder, in memory where
    /// there is room, that goes when the sandbox does.
    pub environment: BTreeMap<String, String>,
    /// A shared library to load into it, unless its variables set `LD_PRELOAD`.
    pub preload: Option<&'static [u8]>,
    /// Where it starts.
    pub directory: PathBuf,
    /// The one folder of this machine that it may change.
    pub writable: PathBuf,
    /// What it must be able to read even under `/tmp` or in a hidden folder. The program itself
    /// and the libraries of any program need not be listed. A path that does not exist is passed over.
    pub readable: Vec<PathBuf>,
    /// Its standard output and standard error. Its standard input is empty.
    pub output: OwnedFd,
}
