//! Random search: the yardstick for every other tuner.

use std::sync::Arc;

use rand_pcg::Pcg64;

use super::{Proposal, Proposing, Request, Tuner};
use crate::model::FinishedTrial;

pub(super) struct Random;

impl Tuner for Random {
    fn observe(&mut self, _trial: &Arc<FinishedTrial>) {}

    fn propose(&mut self, request: &Request<'_>, rng: &mut Pcg64) -> Proposing {
        Proposal::from(request.space.sample(rng)).at_once()
    }
}
