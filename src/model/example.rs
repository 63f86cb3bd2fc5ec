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
    /// The files that came with its arguments, by their paths in the working folder.
    #[serde(default)]
    #[schema(required)]
    pub files: Vec<String>,
    /// The bytes in its files, its standard input and a harness's objects.
    pub size: usize,
    pub outcome: ExampleOutcome,
    #[serde(flatten)]
    pub replay: ReplaySample,
}

impl ExampleFacts {
    pub fn result(&self) -> String {
        let ending = &self.replay.ending;
        match self.outcome {
            ExampleOutcome::Complained => self.replay.to_string(),
            ExampleOutcome::Measured | ExampleOutcome::Crashed | ExampleOutcome::Stopped => {
                ending.clone()
            }
            ExampleOutcome::NoCounters => format!("{ending}, and left no counters"),
        }
    }
}

/// What became of an example's run. Only the first two are sure to have branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExampleOutcome {
    /// It exited with status 0.
    Measured,
    /// It exited with another status. Its branches count all the same.
    Complained,
    Crashed,
    /// It hung, or passed another cap.
    Stopped,
    /// It ended in some other way without leaving counters.
    NoCounters,
}
