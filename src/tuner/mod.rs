//! Tuners choose the configuration of the next trial.
//!
//! A tuner is built anew for each iteration and told the earlier trials, so it cannot hold state
//! that the store and the campaign's seed would not give again.

mod corpus;
mod definition;
mod external;
mod frontier;
mod interface;
mod kind;
mod planner;
mod random;
mod slots;
mod symtuner;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use corpus::Corpus;
use definition::Registration;
pub use interface::{Proposing, TunerError};
pub use kind::{TunerKind, can_continue, read_tuner};
pub use planner::Planner;

use crate::model::TestId;
use crate::space::Configuration;

/// Every kind of tuner. The first is the default.
const TUNERS: &[Registration] = &[
    Registration::of::<frontier::FrontierOptions>(),
    Registration::of::<random::RandomSearch>(),
    Registration::of::<symtuner::SymtunerOptions>(),
    Registration::of::<external::TunerProgram>(),
];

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
