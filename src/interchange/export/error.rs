//! Why a campaign cannot be exported.

/// The campaign lacks what a format is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("the campaign has no finished trial yet")]
    Trials,
    #[error("no trial has covered a branch, so there is no best configuration")]
    Coverage,
    #[error("this needs each trial's branch set; import the campaign with --coverage")]
    BranchSets,
    #[error("this needs the branches' places; import the campaign with --branches")]
    Places,
    #[error("the campaign has no tests; an import keeps them only from KLEE's output folders")]
    Tests,
}
