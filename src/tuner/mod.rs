//! Tuners choose the configuration of the next trial.
//!
//! A tuner is built anew for each iteration and told the earlier trials, so it cannot hold state
//! that the store and the campaign's seed would not give again.

mod corpus;
mod external;
mod frontier;
mod planner;
mod random;
mod slots;
mod symtuner;
#[cfg(test)]
mod tests;

use std::future::ready;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

pub use corpus::Corpus;
use futures_util::future::BoxFuture;
pub use planner::Planner;
use rand_pcg::Pcg64;

use crate::model::{FinishedTrial, TestId, TrialId};
use crate::space::{Configuration, Space};

trait Tuner: Send + Sync {
    /// Learns from a trial, which may be of an earlier iteration and lie outside the space.
    fn observe(&mut self, trial: &Arc<FinishedTrial>);

    /// Chooses a trial, without waiting for those that still run.
    fn propose(&mut self, request: &Request<'_>, rng: &mut Pcg64) -> Proposing;

    /// How long the baseline explores, if the tuner times its trials from their first fork.
    fn baseline_exploring(&self, _trial_time: Duration) -> Option<Duration> {
        None
    }

    /// Lets go of whatever it holds outside this process.
    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(ready(()))
    }
}

/// A proposal under way. The campaign goes on meanwhile, and drops it if it is no longer wanted.
pub type Proposing = Pin<Box<dyn Future<Output = Result<Proposal, TunerError>> + Send + Sync>>;

/// Why a tuner cannot propose until the user has had a look.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TunerError(String);

/// What a tuner may look at when it proposes.
struct Request<'a> {
    id: TrialId,
    space: &'a Space,
    corpus: &'a Corpus,
    /// The trials that were proposed and have not finished.
    unfinished: &'a [&'a Proposal],
    trial_time: Duration,
}

/// A trial to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub configuration: Configuration,
    /// The test behind the configuration's `seed-file`.
    pub seed: Option<TestId>,
    /// KLEE's time, where the tuner sets it in place of the budget's.
    pub time: Option<Duration>,
    /// Its time from the first fork on, where the tuner would have it halt sooner.
    pub exploring: Option<Duration>,
}

impl Proposal {
    fn at_once(self) -> Proposing {
        Box::pin(ready(Ok(self)))
    }
}

impl From<Configuration> for Proposal {
    fn from(configuration: Configuration) -> Self {
        Self {
            configuration,
            seed: None,
            time: None,
            exploring: None,
        }
    }
}
