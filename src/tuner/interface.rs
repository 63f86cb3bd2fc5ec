//! What the planner asks of a tuner.

use std::error::Error;
use std::future::ready;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use rand_pcg::Pcg64;

use super::Corpus;
use crate::model::{FinishedOther, FinishedTrial, Proposal, TrialId};
use crate::space::Space;

pub(super) trait Tuner: Send + Sync {
    /// Learns from a trial, which may be of an earlier iteration and lie outside the space.
    fn observe(&mut self, trial: &Arc<FinishedTrial>);

    /// Learns from a run that was no trial.
    fn observe_other(&mut self, _run: &FinishedOther) {}

    /// Chooses a trial, without waiting for those that still run.
    fn propose(&mut self, request: &ProposalRequest<'_>, rng: &mut Pcg64) -> Proposing;

    /// How long the baseline explores, if the tuner times its trials from their first fork.
    fn baseline_exploring(&self, _trial_time: Duration) -> Option<Duration> {
        None
    }

    /// Lets go of whatever it holds outside this process.
    fn close(self: Box<Self>, _corpus: &Corpus) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }
}

/// What a tuner may look at when it proposes.
pub(super) struct ProposalRequest<'a> {
    pub id: TrialId,
    pub space: &'a Space,
    pub corpus: &'a Corpus,
    /// The trials that were proposed and have not finished.
    pub unfinished: &'a [&'a Proposal],
    pub trial_time: Duration,
}

/// A proposal under way. The campaign goes on meanwhile, and drops it if it is no longer wanted.
pub type Proposing = Pin<Box<dyn Future<Output = Result<Proposal, TunerError>> + Send + Sync>>;

/// The answer of a tuner that need not wait.
pub(super) fn at_once(proposal: Proposal) -> Proposing {
    Box::pin(ready(Ok(proposal)))
}

/// Why a tuner cannot propose until the user has had a look.
#[derive(Debug, thiserror::Error)]
pub enum TunerError {
    #[error("this kleetune has no tuner {kind}; use the one that started the campaign")]
    Unknown { kind: String },
    #[error("cannot read the stored options of the tuner {kind}: {cause}")]
    UnreadableOptions {
        kind: String,
        cause: serde_json::Error,
    },
    /// Each tuner has its own type of error.
    #[error(transparent)]
    Failed(Box<dyn Error + Send + Sync>),
}
