//! Running KLEE and the target where they can do no harm.
//!
//! Under every [`Protection`] the program is the child of a *reaper*, a second kleetune process
//! that holds one end of a socket. The reaper passes on a SIGINT, reports the program's own exit
//! status, and kills everything below it when the program ends or the socket closes. So nothing
//! outlives the process that called [`spawn`], however that one dies.

mod bubblewrap;
mod disk;
mod environment;
mod folder;
mod handle;
mod landlock;
mod launch;
mod probe;
pub mod processes;
mod reaper;
mod seccomp;
mod stopwatch;
mod syscall_policy;

use std::io;
use std::path::PathBuf;

pub use disk::free_disk_bytes;
pub use environment::{find_program, target_environment};
pub use folder::{copy_into, remove_folder};
pub use handle::{Sandboxed, own_executable, spawn};
pub use launch::{Launch, SandboxSpec};
pub use probe::{choose, detect};
pub use reaper::{REAPER_VERB, run_reaper};
pub use stopwatch::Stopwatch;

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
