//! A place at which KLEE ends paths through no fault of the target.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const THREAD_STARTS: [&str; 3] = ["pthread_create", "thrd_create", "clone"];

/// Where KLEE could not go on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeadEnd {
    pub cause: DeadEndCause,
    /// The first frame in the target's own source. Empty if it is not known.
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum DeadEndCause {
    /// The target starts a thread.
    Threads { function: String },
    /// A function that is not in the bitcode is missing from KLEE's process too, or crashed there.
    FailedCall { function: String },
    /// `external-calls` does not allow the call.
    RefusedCall { function: String },
    /// Anything else, in KLEE's words.
    Unsupported { message: String },
}

impl DeadEndCause {
    /// Of a call that leaves the bitcode, and that KLEE tried if `was_made`.
    pub fn of_call(function: &str, was_made: bool) -> Self {
        let function = function.to_owned();
        if THREAD_STARTS.contains(&function.as_str()) {
            Self::Threads { function }
        } else if was_made {
            Self::FailedCall { function }
        } else {
            Self::RefusedCall { function }
        }
    }
}

/// A sentence, with a remedy where there is one.
impl fmt::Display for DeadEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.file.rsplit('/').next() {
            Some("") | None => String::new(),
            Some(file) => format!(" ({file}:{})", self.line),
        };
        match &self.cause {
            DeadEndCause::Threads { function } => write!(
                f,
                "KLEE ends each path at {function}{place}, because it cannot run threads. Build the \
                 target without them, or give it arguments with which it starts none."
            ),
            DeadEndCause::FailedCall { function } => write!(
                f,
                "KLEE ends each path at {function}{place}, because that function is not in the \
                 bitcode and its call outside failed. Build the code that defines it into the bitcode."
            ),
            DeadEndCause::RefusedCall { function } => write!(
                f,
                "KLEE ends each path at {function}{place}, because that function is not in the \
                 bitcode and `external-calls` forbids its call. Set that option to \"all\"."
            ),
            DeadEndCause::Unsupported { message } => write!(
                f,
                "KLEE ends each path at code that it cannot run{place}: {message}"
            ),
        }
    }
}
