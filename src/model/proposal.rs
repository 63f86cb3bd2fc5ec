//! A trial that a tuner wants run.

use std::time::Duration;

use super::TestId;
use crate::space::Configuration;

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
