//! What the next trial waits for: a worker, and then a proposal.

use std::future::pending;
use std::pin::Pin;

use crate::campaign::workers::Worker;
use crate::model::Proposal;
use crate::tuner::{Proposing, TunerError};

/// What the next trial waits for.
pub(super) enum Intake {
    Closed,
    /// Dropping it gives up the campaign's place in the queue.
    Worker(Pin<Box<dyn Future<Output = Worker> + Send + Sync>>),
    Tuner(Worker, Proposing),
}

/// What the next trial was waiting for.
pub enum Offer {
    Worker(Worker),
    Proposal(Worker, std::result::Result<Proposal, TunerError>),
}

impl Intake {
    /// It is safe to cancel.
    pub async fn next_offer(&mut self) -> Offer {
        match self {
            Self::Closed => pending().await,
            Self::Worker(worker) => {
                let worker = worker.await;
                *self = Self::Closed;
                Offer::Worker(worker)
            }
            Self::Tuner(_, proposing) => {
                let answer = proposing.await;
                let Self::Tuner(worker, _) = std::mem::replace(self, Self::Closed) else {
                    unreachable!("it was matched above");
                };
                Offer::Proposal(worker, answer)
            }
        }
    }
}
