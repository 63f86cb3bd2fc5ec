//! The program that an external tuner is.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::settings::Span;

/// A program that speaks the tuner protocol.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TunerProgram {
    pub command: Vec<String>,
    /// Where it runs: the folder of the campaign file.
    pub directory: PathBuf,
    /// How long it may take to read a message or to answer.
    pub timeout: Span,
    /// How long the baseline explores from its first fork on, in place of the whole `trial_time`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_exploring: Option<Span>,
}

impl TunerProgram {
    pub const USUAL_TIMEOUT: Span = Span(Duration::from_mins(1));
}
