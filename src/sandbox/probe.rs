//! Which protection works on this machine, and what each leaves open.

use std::collections::BTreeMap;
use std::fs::File;
use std::time::Duration;

use super::handle::own_executable;
use super::{Launch, SandboxError, SandboxFault, SandboxSpec, spawn};
use crate::model::{Protection, SandboxChoice};

/// Generous, because a loaded machine is not a broken one.
const PATIENCE: Duration = Duration::from_secs(60);

/// The protection that the choice comes to on this machine.
pub fn choose(choice: SandboxChoice) -> Result<Protection, SandboxError> {
    let chosen = match choice {
        SandboxChoice::Auto => return detect(),
        SandboxChoice::Bubblewrap => Protection::Bubblewrap,
        SandboxChoice::Landlock => Protection::Landlock,
        SandboxChoice::None => Protection::None,
    };
    check(chosen).map(|()| chosen)
}

/// The best protection that works here. It is never [`Protection::None`].
pub fn detect() -> Result<Protection, SandboxError> {
    let Err(bubblewrap) = check(Protection::Bubblewrap) else {
        return Ok(Protection::Bubblewrap);
    };
    let Err(landlock) = check(Protection::Landlock) else {
        return Ok(Protection::Landlock);
    };
    Err(SandboxError::NoneWorks {
        bubblewrap: bubblewrap.into(),
        landlock: landlock.into(),
    })
}

/// Runs a program under `protection`. Being installed is not enough: many machines forbid the
/// namespaces that bubblewrap needs.
fn check(protection: Protection) -> Result<(), SandboxError> {
    let folder = tempfile::tempdir()?;
    let spec = SandboxSpec {
        protection,
        hidden: Vec::new(),
    };
    let launch = Launch {
        command: vec![own_executable()?.into(), "--version".into()],
        environment: BTreeMap::new(),
        preload: None,
        directory: folder.path().to_owned(),
        writable: folder.path().to_owned(),
        readable: Vec::new(),
        output: File::create(folder.path().join("output"))?.into(),
    };
    let failure = match spawn(&spec, launch)?.wait_timeout(PATIENCE)? {
        Some(status) if status.success() => return Ok(()),
        Some(status) => SandboxFault::ProbeFailed(status),
        None => SandboxFault::ProbeHung,
    };
    Err(SandboxError::DidNotStart(failure))
}

impl Protection {
    /// What a target can still do, in sentences for the user.
    pub fn leaves_open(self) -> &'static [&'static str] {
        const READS: &str = "The target can read the files that you can, except the data directory \
             and the dot-files in your home.";
        match self {
            Self::Bubblewrap => &[READS],
            Self::Landlock => &[
                READS,
                "It can list the names in hidden folders, and see your other processes.",
                "It can change the priority and limits of your other processes, and use your \
                 terminals and System V IPC objects.",
                "The checks on modes, owners and times stop accidents, not a program written to \
                 race them.",
                "If all of kleetune's processes get SIGKILL at once, the target's may live on.",
            ],
            Self::None => &[
                "The target can read, change and delete all that you can, kleetune's data and \
                 access token included.",
                "It can use the network and kill your other processes.",
            ],
        }
    }
}
