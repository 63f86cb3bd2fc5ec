//! Why a campaign cannot be exported.

use crate::coverage::BranchSet;
use crate::interchange::Archive;
use crate::model::TestId;

/// The campaign lacks what a format is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("the campaign has no finished trial yet")]
    Trials,
    #[error("no trial has covered a branch, so there is no best configuration")]
    Coverage,
    #[error("the campaign ran an outside command, so it has no command of KLEE's")]
    Commands,
    #[error("this needs each trial's branch set; import the campaign with --coverage")]
    BranchSets,
    #[error("this needs the branches' places; import the campaign with --branches")]
    Places,
    #[error("the campaign has no tests; an import keeps them only from KLEE's output folders")]
    Tests,
    #[error("test {0} is in a format that only its own klee-replay reads; use --format tests")]
    Input(TestId),
}

pub(super) fn require_trials(archive: &Archive) -> Result<(), Unavailable> {
    archive.trials.first().map(drop).ok_or(Unavailable::Trials)
}

/// The branches of each trial and of each other run, if it is known where they are.
pub(super) fn branch_sets(archive: &Archive) -> Result<Vec<&BranchSet>, Unavailable> {
    if archive.contributions.is_empty() {
        require_trials(archive)?;
    }
    let others = archive
        .contributions
        .iter()
        .map(|it| Some(&it.run.branches));
    let sets = archive.trials.iter().map(|trial| trial.branches.as_ref());
    let sets = sets.chain(others);
    let sets = sets.collect::<Option<_>>().ok_or(Unavailable::BranchSets)?;
    if archive.branches.is_empty() {
        return Err(Unavailable::Places);
    }
    Ok(sets)
}
