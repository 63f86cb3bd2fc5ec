//! The program that an external tuner is.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::settings::Span;

/// A program that speaks the tuner protocol.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct TunerProgram {
    pub command: Vec<String>,
    /// Where it runs: the folder of the campaign file.
    pub directory: PathBuf,
    /// How long it may take to read a message or to answer.
    pub timeout: Span,
}
