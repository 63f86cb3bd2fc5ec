//! Building a project with its own build files.

use super::entries;
use super::error::{BuildError, BuildWarning, Result, UnfitInput};
use super::program::executables;
use super::shim::{CONFIGURING, CompilerShims};
use super::side::BuildSide;
use super::system::BuildSystem;

/// A build that fails, as on a manual, still counts if it makes an executable.
pub(super) fn build(side: &BuildSide, system: BuildSystem) -> Result {
    let BuildSide { tree, folder, .. } = side;
    let shims = CompilerShims::write(folder, &side.compiler)?;
    if system.builds_in_source() {
        folder.copy(&tree.source_entries()?, &folder.path)?;
    }
    if let Some(mut configure) = system.configure_command(side) {
        shims.offer_to(&mut configure);
        folder.run(configure.env(CONFIGURING, "1"))?;
    }
    let make = |keep_going| {
        let mut command = system.build_command(side, &shims, keep_going)?;
        shims.offer_to(&mut command);
        match folder.run(&mut command) {
            Err(BuildError::Step(step)) => Ok(Some(step)),
            other => other.map(|()| None),
        }
    };
    let failure = make(false)?;
    if let Some(step) = &failure {
        (side.warn)(BuildWarning::PartFailed(step.clone()));
        make(true)?;
    }
    entries::build(side, &shims.calls(), &system.source_root(tree))?;
    match (executables(folder)?.next(), failure) {
        (Some(_), _) => Ok(()),
        (None, Some(step)) => Err(BuildError::NothingMade {
            command: step.command,
            log: step.log,
        }),
        (None, None) => Err(UnfitInput::NoExecutable(folder.path.clone()).into()),
    }
}
