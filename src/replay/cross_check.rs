//! Holding kleetune's reading of the counters against gcov's.

use std::path::{Path, PathBuf};

use super::{ReplayError, ReplayPurpose, ReplaySession, ReplaySpec};
use crate::coverage::BranchSet;
use crate::sandbox::SandboxSpec;

/// A test on which kleetune's reader and gcov disagree.
#[derive(Debug)]
pub struct GcovDisagreement {
    pub test: PathBuf,
    pub only_kleetune: BranchSet,
    pub only_gcov: BranchSet,
}

/// The result of [`cross_check`].
#[derive(Debug, Default)]
pub struct CrossCheck {
    /// The tests that left counters. With none, nothing was checked.
    pub compared: u32,
    pub differences: Vec<GcovDisagreement>,
}

/// Replays each test once, and has both kleetune and gcov read the counters.
pub fn cross_check(
    spec: &ReplaySpec,
    sandbox: &SandboxSpec,
    tests: &[PathBuf],
    scratch: &Path,
) -> Result<CrossCheck, ReplayError> {
    let mut session = ReplaySession::new(spec, sandbox, ReplayPurpose::CrossCheck, scratch)?;
    let mut check = CrossCheck::default();
    for test in tests {
        let replay = session.replay(test)?;
        let Some(by_gcov) = replay.by_gcov else {
            continue;
        };
        let ours = replay.counters.into_branches();
        check.compared += 1;
        if ours != by_gcov {
            check.differences.push(GcovDisagreement {
                test: test.clone(),
                only_kleetune: &ours - &by_gcov,
                only_gcov: &by_gcov - &ours,
            });
        }
    }
    Ok(check)
}
