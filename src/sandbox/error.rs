//! Why a sandbox failed.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

/// A failure of the sandbox or the machine, never of the program inside.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(
        "no sandbox works on this machine (bubblewrap: {bubblewrap}; Landlock: {landlock}); \
         install bubblewrap, or set sandbox = \"none\" to let generated tests act on your files"
    )]
    NoneWorks {
        bubblewrap: Box<Self>,
        landlock: Box<Self>,
    },
    #[error("{} is not a program on PATH or an executable file", .0.display())]
    NoSuchProgram(PathBuf),
    #[error("the sandbox did not start: {0}")]
    DidNotStart(SandboxFault),
    #[error("the sandbox ended before its program did: {0}")]
    Lost(SandboxFault),
    #[error("cannot use {} in the sandbox: {cause}", path.display())]
    Path { path: PathBuf, cause: io::Error },
    #[error("cannot control the sandbox: {0}")]
    Control(#[from] io::Error),
}

/// What went wrong with a sandbox's own processes.
#[derive(Debug, thiserror::Error)]
pub enum SandboxFault {
    /// What the reaper reported, or what bubblewrap printed.
    #[error("{0}")]
    Complaint(String),
    #[error("{0}")]
    EndedInSilence(ExitStatus),
    #[error("a program inside it ended with {0}")]
    ProbeFailed(ExitStatus),
    #[error("a program inside it hung")]
    ProbeHung,
}
