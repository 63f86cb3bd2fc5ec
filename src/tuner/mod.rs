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
mod paradyse;
mod planner;
mod random;
mod slots;
mod symtuner;

#[cfg(test)]
mod tests;

pub use corpus::Corpus;
use definition::Registration;
pub use external::{TunerCheck, TunerProgram, check_tuner};
pub use interface::{Proposing, TunerError};
pub use kind::{TunerKind, can_continue, read_tuner};
pub use planner::Planner;

/// Every kind of tuner. The first is the default.
const TUNERS: &[Registration] = &[
    Registration::of::<frontier::FrontierOptions>(),
    Registration::of::<random::RandomSearch>(),
    Registration::of::<symtuner::SymtunerOptions>(),
    Registration::of::<paradyse::ParadyseOptions>(),
    Registration::of::<TunerProgram>(),
];
