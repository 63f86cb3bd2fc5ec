//! What a campaign's tests were run on.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::World;

/// All that is needed beside a test to run it again as it was measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplayedTarget {
    pub binary: PathBuf,
    pub world: World,
    /// The cap on the time that one run computes or sleeps.
    pub timeout: Duration,
}

impl ReplayedTarget {
    pub fn name(&self) -> String {
        self.world.name_of(&self.binary).display().to_string()
    }
}
