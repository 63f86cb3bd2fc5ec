//! Running KLEE and the target where they can do no harm.
//!
//! Under every [`Protection`] the program is the child of a *warden*, a second kleetune process
//! that holds one end of a socket. The warden passes on a SIGINT, reports the program's own exit
//! status, and kills everything below it when the program ends or the socket closes. So nothing
//! outlives the process that called [`spawn`], however that one dies.

mod bubblewrap;
mod environment;
mod folder;
mod handle;
mod landlock;
mod probe;
pub(super) mod processes;
mod referee;
mod seccomp;
mod warden;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

pub use environment::{find_program, target_environment};
pub use folder::{copy_into, remove_folder};
pub use handle::{Sandboxed, own_executable, spawn};
pub use probe::{choose, detect};
pub use warden::{WARDEN_VERB, run_warden};

#[cfg(doc)]
use super::Protection;

/// A program to run, and what it may touch.
#[derive(Debug)]
pub struct Launch {
    /// The program, looked up on this process's `PATH`, and its arguments.
    pub command: Vec<OsString>,
    /// All of its variables. Unless they set `TMPDIR`, it names a private folder, in memory where
    /// there is room, that goes when the sandbox does.
    pub environment: BTreeMap<String, String>,
    /// Where it starts.
    pub directory: PathBuf,
    /// The one folder of this machine that it may change.
    pub writable: PathBuf,
    /// What it must be able to read even under `/tmp` or in a hidden folder. The program itself
    /// need not be listed, and a path that does not exist is passed over.
    pub readable: Vec<PathBuf>,
    /// Its standard output and standard error. Its standard input is empty.
    pub output: OwnedFd,
}

/// A failure of the sandbox or the machine, never of the program inside.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "no sandbox works on this machine (bubblewrap: {bubblewrap}; Landlock: {landlock}); \
         install bubblewrap, or set sandbox = \"none\" to let generated tests act on your files"
    )]
    NoneWorks {
        bubblewrap: String,
        landlock: String,
    },
    #[error("{} is not a program on PATH or an executable file", .0.display())]
    NoSuchProgram(PathBuf),
    #[error("the sandbox did not start: {0}")]
    DidNotStart(String),
    #[error("the sandbox ended before its program did: {0}")]
    Lost(String),
    #[error("cannot use {} in the sandbox: {cause}", path.display())]
    Path { path: PathBuf, cause: io::Error },
    #[error("cannot control the sandbox: {0}")]
    Control(#[from] io::Error),
}
