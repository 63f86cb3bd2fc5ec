//! What an attempt is an attempt at.

use crate::model::TrialId;
use crate::store::RunId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub enum RunSubject {
    /// For a repeat, one that has finished.
    #[display("trial {_0}")]
    Trial(TrialId),
    #[display("a mutation run")]
    Mutation(RunId),
}
