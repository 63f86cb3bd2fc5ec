//! Running KLEE and the target where they can do no harm.
//!
//! Under every [`Protection`] the program is the child of a *reaper*, a second kleetune process
//! that holds one end of a socket. The reaper passes on signals, reports the program's own exit
//! status, and kills everything below it when the program ends or the socket closes. So nothing
//! outlives the process that called [`spawn`], however that one dies.

mod access;
mod bubblewrap;
mod dependencies;
mod disk;
mod error;
mod folder;
mod handle;
mod home;
mod landlock;
mod launch;
mod library;
mod mounts;
mod probe;
pub mod processes;
mod program;
mod reaper;
mod seccomp;
mod stopwatch;
mod syscall_policy;
mod world;

pub use dependencies::libraries_of;
pub use disk::free_disk_bytes;
pub use error::{SandboxError, SandboxFault};
pub use folder::remove_folder;
pub use handle::{Sandboxed, own_executable, spawn};
pub use launch::{Launch, SandboxSpec};
pub use library::PreloadLibrary;
pub use probe::{choose, detect};
pub use program::find_program;
pub use reaper::{REAPER_VERB, run_reaper};
pub use stopwatch::Stopwatch;
pub use world::{
    INHERITED_VARIABLES, WorldFilesError, check_files, check_files_apart, entries_of, furnish,
    link_program, target_environment,
};
