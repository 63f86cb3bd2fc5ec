//! An example: a test input that the user brings.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{KeptTest, ReplaySample};

/// An example that has run on the target, and is ready to be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct MeasuredExample {
    /// Its name says where it came from.
    pub test: KeptTest,
    /// Of its bytes. A campaign has each example once.
    pub hash: String,
    pub facts: ExampleFacts,
}

/// What a list shows of an example.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ExampleFacts {
    /// Its arguments and the source of its standard input, shortened.
    pub command: String,
    /// The bytes in its files, its standard input and a harness's objects.
    pub size: usize,
    pub outcome: ExampleOutcome,
    #[serde(flatten)]
    pub replay: ReplaySample,
}

/// What became of an example's run. Only one that was `measured` has branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExampleOutcome {
    /// It left counters, whatever its exit status.
    Measured,
    Crashed,
    /// It hung, or passed another cap.
    Stopped,
    /// It ended in some other way without leaving counters.
    NoCounters,
}
