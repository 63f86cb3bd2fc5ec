//! Random search: the yardstick for every other tuner.

use std::sync::Arc;

use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::definition::{TunerContext, TunerDefinition};
use super::interface::{ProposalRequest, Proposing, Tuner, at_once};
use crate::model::FinishedTrial;
use crate::settings::{SettingsError, TunerEntries};

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct RandomSearch {}

impl TunerDefinition for RandomSearch {
    const NAME: &str = "random";

    fn read(_entries: &TunerEntries<'_>) -> Result<Self, SettingsError> {
        Ok(Self {})
    }

    fn build(self, _context: &TunerContext<'_>) -> Box<dyn Tuner> {
        Box::new(self)
    }
}

impl Tuner for RandomSearch {
    fn observe(&mut self, _trial: &Arc<FinishedTrial>) {}

    fn propose(&mut self, request: &ProposalRequest<'_>, rng: &mut Pcg64) -> Proposing {
        at_once(request.space.sample(rng).into())
    }
}
